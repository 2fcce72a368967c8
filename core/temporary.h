/* Operands that last for one request. */
#ifndef CORE_TEMPORARY_H
#define CORE_TEMPORARY_H

#include "core/request.h"

/* Packed, shaped like `model`, and not zeroed. */
tdm_status make_temporary(request *r, tdm_operand *made, const tdm_operand *model, tdm_dtype type);

tdm_status make_vector(request *r, tdm_operand *made, tdm_dtype type, int64_t length);

/* As make_temporary(), with its axes in the order in which `model` has them in memory. */
tdm_status make_temporary_like(request *r, tdm_operand *made, const tdm_operand *model,
                               tdm_dtype type);

/* Gives data to an operand that is packed in any order. */
tdm_status allocate_temporary(request *r, tdm_operand *x);

/* The positions along one axis of `model`, with extent 1 on its others. */
tdm_status make_positions(request *r, tdm_operand *made, const tdm_operand *model, int axis);

/* A vector of any length that repeats one element. */
tdm_status make_ones(request *r, tdm_operand *made, tdm_dtype type, int64_t length);

/* Ends a whole temporary early, so that the request can use its memory again. */
void end_temporary(request *r, const tdm_operand *x);

/* Replaces x by a packed copy. */
tdm_status replace_by_copy(request *r, tdm_operand *x, tdm_dtype type);

/* Replaces `in` by a copy if it overlaps `out`. */
tdm_status keep_apart(request *r, tdm_operand *in, const tdm_operand *out);

/* The same, unless `out` is the smaller. Then that is replaced, for the caller to copy back. */
tdm_status separate(request *r, tdm_operand *out, tdm_operand *in);

/* Checks that x holds indices, and widens them if a back end would not take their type. */
tdm_status prepare_indices(request *r, const char *name, tdm_operand *x);

#endif
