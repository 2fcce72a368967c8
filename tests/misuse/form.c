#include "tests/misuse/form.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Wrong as an extent in every row, and when added to one. */
enum { EXTRA = 7 };

form parse_form(const char *spelling)
{
    form f = {.type = TDM_F32};
    for (tdm_dtype type = TDM_F32; type <= TDM_U8; type++) {
        size_t letters = strlen(tdm_dtype_name(type));
        if (strncmp(spelling, tdm_dtype_name(type), letters) == 0) {
            f.type = type;
            spelling += letters;
        }
    }

    char *rest = NULL;
    for (; *spelling && spelling[1] != '='; spelling = rest + (*rest == '?')) {
        f.shape[f.rank] = strtoll(spelling, &rest, 10);
        f.free_axes |= *rest == '?' ? FREE_AXIS << f.rank : 0;
        f.rank++;
    }
    for (spelling += strspn(spelling, " ="); *spelling; spelling = rest)
        f.values[f.value_count++] = strtod(spelling, &rest);
    if (f.value_count == 0 && 1 << f.type & INTEGER)
        f.values[f.value_count++] = 1;
    return f;
}

/* ---- Making ---- */

/* The reference converts the values, so that a GPU compiles nothing for them. */
tdm_tensor make_tensor(tdm_context *ctx, const form *f)
{
    if (f->is_vast) {
        form one = *f;
        one.rank = 0;
        one.is_vast = false;
        tdm_tensor t = tdm_broadcast(make_tensor(ctx, &one), f->rank, f->shape);
        require(tdm_valid(t), "%s", tdm_last_error());
        return t;
    }

    tdm_tensor wide = own(tdm_zeros(reference, TDM_F64, f->rank, f->shape));
    double *values = borrow(tdm_count(wide), sizeof *values);
    for (int64_t i = 0; i < tdm_count(wide); i++)
        values[i] = f->value_count ? f->values[i % f->value_count] : 0.5 + (double)pick(64) / 64;
    require_ok(tdm_write(wide, values, tdm_count(wide) * sizeof *values));

    tdm_tensor typed = own(tdm_zeros(reference, f->type, f->rank, f->shape));
    tdm_tensor t = own(tdm_zeros(ctx, f->type, f->rank, f->shape));
    require_ok(tdm_copy(typed, wide));
    require_ok(tdm_copy(t, typed));
    return t;
}

/* A vast side can be neither compressed nor stored whole. */
static tdm_sparse_format format_for(const form *f)
{
    bool is_tall = f->shape[0] > f->shape[1];
    if (!f->is_vast)
        return TDM_CSR;
    if (f->stores_whole)
        return is_tall ? TDM_STORED_ROWS : TDM_STORED_COLUMNS;
    return is_tall ? TDM_CSC : TDM_CSR;
}

/* It has entries in its first and last places. */
tdm_sparse make_sparse(tdm_context *ctx, const form *f)
{
    int64_t rows = f->shape[0], cols = f->shape[1], count = rows && cols ? 2 : 0;
    const int64_t at[2][2] = {{0, rows - 1}, {0, cols - 1}};
    const void *values = f->type == TDM_F64 ? (void *)(double[]){1, 2} : (float[]){1, 2};
    tdm_sparse s = tdm_sparse_from_coo(
        ctx, format_for(f), rows, cols, tdm_host_array(TDM_I64, count, at[0]),
        tdm_host_array(TDM_I64, count, at[1]), tdm_host_array(f->type, count, values));
    require(tdm_sparse_valid(s), "%s", tdm_last_error());

    /* A pattern keeps its rows once it has worked them out, even for a call that then fails. */
    if (is_on_host())
        tdm_sparse_free(tdm_sparse_prune(s));
    return own_sparse(s);
}

/* ---- Other types and shapes ---- */

void offer_types(form *f, const form *valid, unsigned types)
{
    for (tdm_dtype type = TDM_F32; type <= TDM_U8; type++)
        if (type != valid->type && 1 << type & types &&
            spoils(1 << type, "%s", tdm_dtype_name(type))) {
            f->type = type;
            f->is_changed = true;
        }
}

void offer_extents(form *f, const form *valid)
{
    for (int i = 0; i < valid->rank; i++) {
        int64_t across = 1;
        for (int j = 0; j < valid->rank; j++)
            across *= j == i ? 1 : valid->shape[j];

        const int64_t extents[] = {0, valid->shape[i] + EXTRA, VAST_SIZE, INT64_MAX / across};
        for (const int64_t *e = extents; e < extents + LENGTH_OF(extents); e++) {
            unsigned as_vast = valid->free_axes & FREE_AXIS << i ? VAST | ENDLESS : 0;
            if (spoils(*e >= VAST_SIZE ? as_vast : (unsigned)FREE_AXIS << i,
                       "of extent %" PRId64 " on axis %d", *e, i)) {
                f->shape[i] = *e;
                f->is_changed = true;
                f->is_vast = *e >= VAST_SIZE;
                f->stores_whole = *e > VAST_SIZE;
            }
        }
    }
}

void offer_joint_extents(form *f, bool is_written)
{
    if (f->is_changed || !spoils_jointly(f->rank, f->shape, is_written))
        return;
    f->is_changed = true;
    for (int i = 0; i < f->rank; i++)
        f->is_vast |= f->shape[i] >= VAST_SIZE;
}

/* Drops the first axes, or adds new ones before them. */
void offer_ranks(form *f, const form *valid)
{
    for (int rank = 0; rank <= TDM_MAX_RANK; rank++) {
        int added = rank - valid->rank;
        bool is_worth_trying = rank == 0 || rank == TDM_MAX_RANK || abs(added) == 1;
        if (added == 0 || !is_worth_trying ||
            !spoils(added < 0 ? FEWER_AXES : MORE_AXES, "of rank %d", rank))
            continue;
        f->rank = rank;
        f->is_changed = true;
        for (int i = 0; i < rank; i++)
            f->shape[i] = i >= added ? valid->shape[i - added] : i == 0 ? EXTRA : 2;
    }
}
