/* Between a tdm_sparse and the matrix that it names. A function that makes one reads:
 *
 *     request r = {.function = __func__};
 *     tdm_sparse made = {0};
 *     sparse x = take_sparse(&r, "x", &handle);
 *     if (r.status == TDM_OK)
 *         r.status = work_and_publish(&r, &made, &x);
 *     return finish_sparse(&r, &made);
 *
 * Until it is published, a new matrix is made of temporaries, so a failure has nothing to undo.
 */
#ifndef CORE_SPARSE_HANDLE_H
#define CORE_SPARSE_HANDLE_H

#include "core/sparse/pattern.h"

static inline bool is_by_columns(tdm_sparse_format format)
{
    return format == TDM_CSC || format == TDM_STORED_COLUMNS;
}

static inline bool is_whole(tdm_sparse_format format)
{
    return format == TDM_STORED_ROWS || format == TDM_STORED_COLUMNS;
}

/* The matrix whose rows a result of that format stores: s, or its transpose. */
static inline sparse oriented(sparse s, tdm_sparse_format format)
{
    return is_by_columns(format) ? flipped(s) : s;
}

tdm_sparse_format format_of(const sparse *s);

tdm_status check_format(tdm_sparse_format format);

/* The first two have one shape, and the third broadcasts to it. */
tdm_status check_sparse_shapes(const char *name, const sparse *s, const char *model_name,
                               const sparse *model);
tdm_status check_broadcasts(const char *name, const tdm_operand *x, const char *model_name,
                            const sparse *model);

sparse take_sparse(request *r, const char *name, const tdm_sparse *s);

/* A new matrix with the draft's pattern, or its transpose if `by_columns`. The values are a whole
 * temporary, which it takes over. */
tdm_status publish(request *r, tdm_sparse *made, bool by_columns, const pattern *draft,
                   tdm_operand values);

/* The same, sharing the pattern of s. */
tdm_status publish_like(request *r, tdm_sparse *made, const sparse *s, tdm_operand values);

tdm_sparse finish_sparse(request *r, const tdm_sparse *made);

#endif
