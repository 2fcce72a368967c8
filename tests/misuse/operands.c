/* Arguments that are tensors and sparse matrices. */
#include "tests/misuse/arguments.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 8, EXTRA = 7 /* an extent that no row has, nor reaches by adding it */ };

typedef struct form {
    tdm_dtype type;
    int rank;
    int64_t shape[TDM_MAX_RANK];
    unsigned free_axes;
    int value_count;
    double values[MOST_VALUES];
    bool is_changed, is_vast;
    bool stores_whole; /* rows or columns, of a sparse matrix that is vast */
} form;

static form parse_form(const char *spelling)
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

tdm_context *spare_context(void)
{
    tdm_context *ctx = NULL;
    require_ok(tdm_open(&ctx, "reference", ""));
    return ctx;
}

/* ---- Making ---- */

/* The reference converts the values, so that a GPU compiles nothing for them. */
static tdm_tensor make_tensor(tdm_context *ctx, const form *f)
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
static tdm_sparse make_sparse(tdm_context *ctx, const form *f)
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

/* ---- Spoiling ---- */

typedef struct edit {
    const char *field;
    size_t at, size;
    int64_t value;
} edit;

#define EDIT(type, field, value)                                                                   \
    {                                                                                              \
#field, offsetof(type, field), sizeof((type){0}.field), value                              \
    }

static void offer_edits(void *handle, const edit *edits, int count)
{
    for (const edit *e = edits; e < edits + count; e++) {
        int32_t narrow = (int32_t)e->value;
        if (spoils(0, "edited to have %s = %" PRId64, e->field, e->value))
            memcpy((char *)handle + e->at,
                   e->size == sizeof narrow ? (const void *)&narrow : &e->value, e->size);
    }
}

static void offer_types(form *f, const form *valid, unsigned types)
{
    for (tdm_dtype type = TDM_F32; type <= TDM_U8; type++)
        if (type != valid->type && 1 << type & types &&
            spoils(1 << type, "%s", tdm_dtype_name(type))) {
            f->type = type;
            f->is_changed = true;
        }
}

static void offer_extents(form *f, const form *valid)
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

static void offer_joint_extents(form *f, bool is_written)
{
    if (f->is_changed || !spoils_jointly(f->rank, f->shape, is_written))
        return;
    f->is_changed = true;
    for (int i = 0; i < f->rank; i++)
        f->is_vast |= f->shape[i] >= VAST_SIZE;
}

/* Drops the first axes, or adds new ones before them. */
static void offer_ranks(form *f, const form *valid)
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

static void offer_dead_tensors(tdm_tensor *t, const form *f)
{
    if (spoils(0, "all zero"))
        *t = (tdm_tensor){0};
    if (spoils(0, "failed"))
        *t = tdm_vector(tested, f->type, -1);
    if (spoils(0, "freed"))
        tdm_free(*t = make_tensor(tested, f));
    if (spoils(0, "a view of one that was freed, whose slot is in use again")) {
        tdm_tensor viewed = make_tensor(tested, f);
        *t = tdm_reverse(viewed, 0);
        tdm_free(viewed);
        own(tdm_zeros(tested, f->type, f->rank, f->shape));
    }
    if (spoils(0, "of a closed context")) {
        tdm_context *closed = spare_context();
        *t = make_tensor(closed, f);
        tdm_close(closed);
    }
}

static void offer_other_kinds(tdm_tensor *t, const form *f)
{
    if (spoils(IMMEDIATE, "an immediate"))
        *t = tdm_scalar(1);

    int64_t count = 1;
    for (int i = 0; i < f->rank; i++)
        count *= f->shape[i];
    static const char *const states[] = {"sound", "of rank 9", "of negative length", "of no type"};
    for (int i = 0; i < LENGTH_OF(states); i++) {
        if (!spoils(i == 0 ? HOST_ARRAY : 0, "a host array, %s", states[i]))
            continue;
        size_t size = count * tdm_dtype_size(f->type);
        void *data = borrow(1, size);
        require_ok(tdm_read(data, size, make_tensor(reference, f)));
        *t = tdm_host_array(f->type, count, data);
        t->rank = i == 1 ? TDM_MAX_RANK + 1 : t->rank;
        t->shape[0] = i == 2 ? -1 : t->shape[0];
        t->type = i == 3 ? 0 : t->type;
    }

    const form matrix = {.type = TDM_F32, .shape = {f->shape[0], f->rank > 1 ? f->shape[1] : 1}};
    if (spoils(GRADIENT, "a sparse gradient"))
        *t = tdm_sparse_gradient(make_sparse(tested, &matrix));
    if (spoils(0, "a sparse gradient whose matrix was freed")) {
        tdm_sparse freed = make_sparse(tested, &matrix);
        *t = tdm_lazy_gradient(freed);
        tdm_sparse_free(freed);
    }
}

static tdm_tensor tensor_operand(parameter p, bool is_written)
{
    static const edit edits[] = {
        EDIT(tdm_tensor, type, 0),
        EDIT(tdm_tensor, type, -1),
        EDIT(tdm_tensor, rank, -1),
        EDIT(tdm_tensor, rank, TDM_MAX_RANK + 1),
        EDIT(tdm_tensor, shape[0], -1),
        EDIT(tdm_tensor, shape[0], 1000),
        EDIT(tdm_tensor, shape[0], INT64_MAX),
        EDIT(tdm_tensor, offset, -1),
        EDIT(tdm_tensor, offset, 1),
        EDIT(tdm_tensor, offset, INT64_MAX),
        EDIT(tdm_tensor, kind, -1),
        EDIT(tdm_tensor, slot, -1),
        EDIT(tdm_tensor, generation, 0),
    };
    static const edit stride_edits[] = {
        EDIT(tdm_tensor, strides[0], -1),
        EDIT(tdm_tensor, strides[0], INT64_MAX),
        EDIT(tdm_tensor, strides[0], INT64_MIN),
    };

    form f = parse_form(p.form);
    tdm_tensor *valid = kept(sizeof *valid);
    if (!valid->type) {
        watch_tensor(*valid = make_tensor(tested, &f));
        watch_resources();
    }

    tdm_tensor t = *valid;
    begin_handle(p.form, p.legal | f.free_axes);
    offer_dead_tensors(&t, &f);
    offer_other_kinds(&t, &f);
    if (spoils(FOREIGN, "of another context"))
        t = make_tensor(reference, &f);

    offer_edits(&t, edits, LENGTH_OF(edits));
    if (f.shape[0] > 1)
        offer_edits(&t, stride_edits, LENGTH_OF(stride_edits));
    if (f.shape[0] > 1 && is_written && spoils(0, "a view that overlaps itself"))
        t = tdm_broadcast(tdm_slice(t, 0, 0, 1), t.rank, t.shape);

    form other = f;
    offer_types(&other, &f, ANY_TYPE);
    offer_extents(&other, &f);
    offer_ranks(&other, &f);
    offer_joint_extents(&other, is_written);
    if (other.is_changed)
        t = make_tensor(tested, &other);
    if (other.is_changed && !other.is_vast && is_written && is_on_host())
        watch_tensor(t);

    if (is_spoilt() || other.is_changed)
        watch_resources();
    return t;
}

tdm_tensor input(parameter p)
{
    return tensor_operand(p, false);
}

tdm_tensor output(parameter p)
{
    return tensor_operand(p, true);
}

static void offer_dead_matrices(tdm_sparse *s, const form *f)
{
    if (spoils(0, "all zero"))
        *s = (tdm_sparse){0};
    if (spoils(0, "failed"))
        *s = tdm_sparse_prune((tdm_sparse){0});
    if (spoils(0, "freed"))
        tdm_sparse_free(*s = make_sparse(tested, f));
    if (spoils(0, "a view of one that was freed, whose slot is in use again")) {
        tdm_sparse viewed = make_sparse(tested, f);
        *s = tdm_sparse_transpose(tdm_sparse_transpose(viewed));
        tdm_sparse_free(viewed);
        make_sparse(tested, f);
    }
    if (spoils(0, "of a closed context")) {
        tdm_context *closed = spare_context();
        *s = make_sparse(closed, f);
        tdm_close(closed);
    }
}

tdm_sparse sparse_operand(parameter p)
{
    static const edit edits[] = {
        EDIT(tdm_sparse, type, 0),
        EDIT(tdm_sparse, type, TDM_I32),
        EDIT(tdm_sparse, format, 0),
        EDIT(tdm_sparse, format, TDM_STORED_ROWS),
        EDIT(tdm_sparse, shape[0], -1),
        EDIT(tdm_sparse, shape[1], INT64_MAX),
        EDIT(tdm_sparse, entries, 0),
        EDIT(tdm_sparse, entries, -1),
        EDIT(tdm_sparse, entries, INT64_MAX),
        EDIT(tdm_sparse, kind, -1),
        EDIT(tdm_sparse, slot, -1),
        EDIT(tdm_sparse, generation, 0),
    };

    form f = parse_form(p.form);
    tdm_sparse *valid = kept(sizeof *valid);
    if (!valid->type) {
        watch_tensor(tdm_sparse_values(*valid = make_sparse(tested, &f)));
        watch_resources();
    }

    tdm_sparse s = *valid;
    begin_handle(p.form, p.legal | f.free_axes);
    offer_dead_matrices(&s, &f);
    if (spoils(FOREIGN, "of another context"))
        s = make_sparse(reference, &f);
    offer_edits(&s, edits, LENGTH_OF(edits));

    form other = f;
    offer_types(&other, &f, REAL);
    offer_extents(&other, &f);
    offer_joint_extents(&other, false);
    if (other.is_changed)
        s = make_sparse(tested, &other);

    if (is_spoilt() || other.is_changed)
        watch_resources();
    return s;
}

tdm_tensor owner(tdm_tensor t)
{
    begin_argument("an owner", 0);
    return spoils(0, "a view") ? tdm_reverse(t, 0) : t;
}

tdm_sparse sparse_owner(tdm_sparse s)
{
    begin_argument("an owner", 0);
    return spoils(0, "a view") ? tdm_sparse_transpose(s) : s;
}
