/* The spoiler's state begins with a `spoiling`, so a test can aim it again within one context. */
#ifndef TESTS_CROSSCHECK_MODULES_SPOILER_H
#define TESTS_CROSSCHECK_MODULES_SPOILER_H

#include <tandem/backend.h>

enum {
    HARM_THOUSANDTH,
    HARM_LAST_BIT,
    HARM_SIGN,
    HARM_NAN,
    HARM_ZERO,
    HARM_SWAP,  /* with the next element that differs */
    HARM_STALE, /* the last row, or a vector's last element, keeps what it held before the call */
    HARM_NONE,
};

static const char *const harm_names[] = {"thousandth", "last_bit", "sign", "nan", "zero",
                                         "swap",       "stale",    "none", NULL};

typedef struct spoiling {
    /* As the options say. */
    const char *function;
    const char *primitive;
    int64_t calls_left;
    int64_t output;
    int64_t element;
    int harm;

    /* Set when the chosen call comes. */
    uint64_t call_number;
    int output_count;
    tdm_dtype output_type;
    int64_t changed; /* elements whose bits the harm altered */
} spoiling;

#endif
