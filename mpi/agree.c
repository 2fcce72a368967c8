/* The ranks compare their calls before any data moves, since unequal ones would hang or corrupt.
 *
 * Where they agree, that takes one all-reduce of four words. Only a disagreement is gone through
 * item by item, to name it.
 */
#include "backends/common/hash.h"
#include "mpi/group.h"

#include <inttypes.h>
#include <string.h>

/* What must be equal, with no padding. A job has one for itself, and then one for each input. */
typedef struct item {
    int64_t kind, argument, count;
    int64_t type, rank, shape[TDM_MAX_RANK];
} item;

static item item_of(const job *j, size_t position)
{
    if (position == 0)
        return (item){.kind = j->kind, .argument = j->argument, .count = (int64_t)j->count};

    const tdm_tensor *t = &j->inputs[position - 1];
    item made = {.type = t->type, .rank = t->rank};
    memcpy(made.shape, t->shape, t->rank * sizeof *t->shape);
    return made;
}

static uint64_t digest_of(const job *j)
{
    uint64_t chain[2] = {0, 0};
    for (size_t position = 0; position <= j->count; position++) {
        item next = item_of(j, position);
        chain[1] = hash_bytes(&next, sizeof next);
        chain[0] = hash_bytes(chain, sizeof chain);
    }
    return chain[0];
}

/* ---- Naming a disagreement ---- */

phrase describe_shape(int rank, const int64_t *shape)
{
    phrase p = {"["};
    int used = 1;
    for (int axis = 0; axis < rank; axis++)
        used += tdm_format(p.text + used, sizeof p.text - used, "%s%" PRId64, axis ? ", " : "",
                           shape[axis]);
    p.text[used] = ']';
    return p;
}

static phrase describe_call(const item *call)
{
    static const char *const reductions[] = {[TDM_MPI_SUM] = "sum",
                                             [TDM_MPI_MEAN] = "mean",
                                             [TDM_MPI_MAX] = "max",
                                             [TDM_MPI_MIN] = "min"};
    phrase p;
    const char *plural = call->count == 1 ? "" : "s";
    if (call->kind == ALL_REDUCE)
        tdm_format(p.text, sizeof p.text, "the %s of %" PRId64 " tensor%s",
                   reductions[call->argument], call->count, plural);
    else if (call->kind == BROADCAST)
        tdm_format(p.text, sizeof p.text, "a broadcast of %" PRId64 " tensor%s from rank %" PRId64,
                   call->count, plural, call->argument);
    else if (call->kind == ALL_GATHER)
        tdm_format(p.text, sizeof p.text, "an all-gather of %" PRId64 " tensor%s", call->count,
                   plural);
    else
        tdm_format(p.text, sizeof p.text, "a sum of stored %s",
                   call->argument == TDM_STORED_ROWS ? "rows" : "columns");
    return p;
}

static phrase describe_tensor(const item *t)
{
    phrase p;
    tdm_format(p.text, sizeof p.text, "%s %s", tdm_dtype_name((tdm_dtype)t->type),
               describe_shape((int)t->rank, t->shape).text);
    return p;
}

static tdm_status refuse_items(const job *j, size_t position, const item *first, const item *other,
                               int rank)
{
    if (position == 0)
        return tdm_fail(TDM_ERR_ARGUMENT, "rank 0 asks for %s, but rank %d for %s",
                        describe_call(first).text, rank, describe_call(other).text);

    phrase name = {"in"};
    if (j->kind != SPARSE_SUM)
        tdm_format(name.text, sizeof name.text, "%s[%zu]",
                   j->kind == ALL_GATHER ? "inputs" : "tensors", position - 1);
    return tdm_fail(first->type != other->type ? TDM_ERR_TYPE : TDM_ERR_SHAPE,
                    "%s is %s on rank 0, but %s on rank %d", name.text, describe_tensor(first).text,
                    describe_tensor(other).text, rank);
}

static tdm_status share_item(item *it, int root, const ranks *all)
{
    return check_mpi(MPI_Bcast(it, sizeof *it, MPI_BYTE, root, all->comm), "compare the calls");
}

/* The first item has the count, so the ranks stay in step. */
static tdm_status name_disagreement(const ranks *all, const job *j)
{
    for (size_t position = 0; position <= j->count; position++) {
        item own = item_of(j, position), first = own;
        int rank = 0;
        TRY(share_item(&first, 0, all));
        TRY(find_first_rank(&rank, all, memcmp(&own, &first, sizeof own) != 0));
        if (rank < all->count) {
            TRY(share_item(&own, rank, all));
            return refuse_items(j, position, &first, &own, rank);
        }
    }
    return tdm_fail(TDM_ERR_ARGUMENT, "the ranks have different versions of libtandem-mpi");
}

/* ---- The poll ---- */

tdm_status agree(tdm_mpi_group *group, const job *j, tdm_status status)
{
    /* The digests are equal if no bit is set in one of them and clear in another. */
    enum { SET_BITS, CLEAR_BITS, FAILS, CLOSES, WORDS };
    uint64_t digest = status == TDM_OK ? digest_of(j) : 0;
    uint64_t poll[WORDS] = {digest, ~digest, status != TDM_OK, j->kind == CLOSE};

    if (!group->is_deserted) {
        TRY(check_mpi(
            MPI_Allreduce(MPI_IN_PLACE, poll, WORDS, MPI_UINT64_T, MPI_BOR, group->ranks.comm),
            "compare the calls"));
        group->is_deserted = poll[CLOSES];
    }
    if (group->is_deserted)
        return j->kind == CLOSE ? TDM_OK
                                : tdm_fail(TDM_ERR_ARGUMENT, "another rank has closed the group");
    if (poll[FAILS])
        return share_status(&group->ranks, status);
    return poll[SET_BITS] & poll[CLEAR_BITS] ? name_disagreement(&group->ranks, j) : status;
}
