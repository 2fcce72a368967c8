#include "core/sparse/pattern.h"

#include "core/runtime/recording.h"

#include <inttypes.h>
#include <stdlib.h>

static atomic_uint_least64_t latest_id;

/* Takes a temporary over, if there is one. */
static void keep(tdm_context *ctx, pattern *p, const tdm_operand *x)
{
    block *taken = detach_scratch(ctx, x->data);
    if (taken) {
        taken->next = p->blocks;
        p->blocks = taken;
    }
}

static void keep_order(tdm_context *ctx, pattern *p, row_order *order)
{
    order->id = ++latest_id;
    keep(ctx, p, &order->offsets);
    keep(ctx, p, &order->indices);
    keep(ctx, p, &order->order);
}

tdm_status create_pattern(tdm_context *ctx, const pattern *draft, pattern **created)
{
    pattern *p = malloc(sizeof *p);
    if (!p)
        return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
    *p = *draft;
    p->users = 1;
    if (p->whole_rows)
        keep(ctx, p, &p->row_indices);
    else
        keep_order(ctx, p, &p->orders[0]);
    *created = p;
    return TDM_OK;
}

void release_pattern(tdm_context *ctx, pattern *p)
{
    if (--p->users > 0)
        return;
    for (int i = 0; i < 2; i++)
        if (p->orders[i].id != 0)
            tdm_layer_release_pattern(ctx->top, p->orders[i].id);
    pool_give_all(&ctx->pool, &p->blocks);
    free(p);
}

tdm_operand outline_of(const sparse *s)
{
    return (tdm_operand){
        .type = s->values.type, .rank = 2, .shape = {extent_of(s, 0), extent_of(s, 1)}};
}

tdm_operand stored_rows_of(const sparse *s)
{
    return split_axis(s->values, 0, s->pattern->row_indices.shape[0], s->pattern->cols);
}

tdm_status expand_offsets(request *r, tdm_operand *made, const tdm_operand *offsets,
                          int64_t entries)
{
    /* As many rows come before entry e as end below e + 1. */
    tdm_operand counting;
    TRY(make_counting(r, &counting, entries + 1));
    const tdm_operand ends = part_of(*offsets, 0, 1, offsets->shape[0] - 1);
    const tdm_operand successors = part_of(counting, 0, 1, entries);
    return count_below(r, made, &ends, &successors);
}

tdm_status count_offsets(request *r, tdm_operand *made, const tdm_operand *keys, int64_t rows,
                         int64_t step)
{
    if (rows == INT64_MAX)
        return tdm_fail(TDM_ERR_MEMORY, "out of memory for the offsets of %" PRId64 " rows", rows);

    tdm_operand starts, factor;
    TRY(make_counting(r, &starts, rows + 1));
    TRY(make_integer(r, &factor, step));
    if (step != 1)
        TRY(DERIVE(r, &starts, TDM_I64, "a * b", starts, factor));
    return count_below(r, made, keys, &starts);
}

/* Repeats a vector to the shape of `model`, along its other axis. */
static tdm_status spread(request *r, tdm_operand *made, const tdm_operand *vector,
                         const tdm_operand *model, int axis)
{
    const tdm_operand laid = laid_along(*vector, 2, axis);
    TRY(make_temporary(r, made, model, vector->type));
    TRY(copy_operand(r, made, &laid));
    *made = as_vector(*made);
    return TDM_OK;
}

tdm_status find_coordinates(request *r, tdm_operand at[2], const sparse *s)
{
    pattern *p = s->pattern;
    tdm_operand *rows = &at[s->transposed];
    tdm_operand *cols = &at[!s->transposed];
    if (entries_of(s) == 0) {
        TRY(make_vector(r, rows, position_type(p->rows), 0));
        return make_vector(r, cols, position_type(p->cols), 0);
    }
    if (p->whole_rows) {
        const tdm_operand stored = stored_rows_of(s);
        tdm_operand counting;
        TRY(make_counting(r, &counting, p->cols));
        TRY(spread(r, rows, &p->row_indices, &stored, 0));
        return spread(r, cols, &counting, &stored, 1);
    }

    if (!p->row_indices.data) {
        recorder *paused = pause_recording(r->context);
        tdm_status status = expand_offsets(r, rows, &p->orders[0].offsets, entries_of(s));
        resume_recording(r->context, paused);
        TRY(status);
        p->row_indices = *rows;
        keep(r->context, p, rows);
    }
    *rows = p->row_indices;
    *cols = p->orders[0].indices;
    return TDM_OK;
}

tdm_status order_by_rows(request *r, row_order *made, const sparse *s)
{
    /* The sort is stable, so the columns of each row still rise. */
    tdm_operand at[2];
    *made = (row_order){0};
    TRY(find_coordinates(r, at, s));
    TRY(sort_keys(r, &at[0], &made->order, extent_of(s, 0)));
    TRY(count_offsets(r, &made->offsets, &at[0], extent_of(s, 0), 1));
    return pick(r, &made->indices, &at[1], &made->order);
}

tdm_status compress(request *r, compressed *made, const sparse *s)
{
    row_order *kept = &s->pattern->orders[s->transposed];
    if (kept->id == 0) {
        row_order order;
        recorder *paused = pause_recording(r->context);
        tdm_status status = order_by_rows(r, &order, s);
        resume_recording(r->context, paused);
        TRY(status);
        keep_order(r->context, s->pattern, &order);
        *kept = order;
    }
    *made = (compressed){kept->id, kept->offsets, kept->indices, s->values};
    return kept->order.data ? pick(r, &made->values, &s->values, &kept->order) : TDM_OK;
}

tdm_status slice_rows(request *r, compressed *matrix, int64_t start, int64_t stop)
{
    int64_t first = 0, end = 0;
    TRY(read_integer(r, &first, &matrix->offsets, start));
    TRY(read_integer(r, &end, &matrix->offsets, stop));
    matrix->id = 0;
    matrix->indices = part_of(matrix->indices, 0, first, end - first);
    matrix->values = part_of(matrix->values, 0, first, end - first);
    return DERIVE(r, &matrix->offsets, TDM_I32, "a - b",
                  part_of(matrix->offsets, 0, start, stop - start + 1), immediate((double)first));
}
