/* Arguments that are tensors and sparse matrices. */
#include "tests/misuse/arguments.h"
#include "tests/misuse/form.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

tdm_context *spare_context(void)
{
    tdm_context *ctx = NULL;
    require_ok(tdm_open(&ctx, "reference", ""));
    return ctx;
}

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

    if (spoils(0, "a list of negative length")) {
        *t = tdm_tensor_list(0, NULL);
        t->shape[0] = -1;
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
