/* Puts calls into words, so that every report names them alike. Each function adds to a text. */
#ifndef PLUGINS_COMMON_TEXT_H
#define PLUGINS_COMMON_TEXT_H

#include <tandem/backend.h>

/* Starts zeroed. What does not fit is cut off. */
typedef struct text {
    size_t length;
    char bytes[8192];
} text;

/* Not for reals, which the next writes the same in every locale. */
void say(text *t, const char *format, ...) TDM_PRINTF(2, 3);
void say_real(text *t, double value, int digits);

/* With the digits that tell any two values of the type apart. */
void say_element(text *t, const void *data, tdm_dtype type, int64_t place);

void say_list(text *t, const int64_t *values, int count, const char *separator);

/* "f32 2 x 3" */
void say_shape(text *t, const tdm_operand *x);

/* "tdm_gemm", or "tdm_gemm in train/forward" */
void say_origin(text *t, const char *function, const char *label);

/* "call 3, tdm_gemm (gemm) in train/forward" */
void say_call(text *t, const tdm_call *call, const char *label);

/* "out", and "out[0, 1]" */
void say_operand(text *t, const tdm_call *call, int operand);
void say_position(text *t, const tdm_call *call, int operand, const int64_t *position);

/* The formula, operands, attributes and window, each as "name: value" after the separator. */
void say_details(text *t, const tdm_call *call, const char *separator);

#endif
