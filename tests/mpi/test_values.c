/* What the dense collectives deliver. Values are small whole numbers, so every type is exact. */
#include "tests/mpi/suite.h"

#include <math.h>
#include <string.h>

static const tdm_dtype types[] = {TDM_F32, TDM_F64, TDM_F16, TDM_BF16, TDM_I32, TDM_I64, TDM_U8};
enum { FLOATING_TYPES = 4, TYPES = LENGTH_OF(types) };

/* Floats of this shape travel alone. */
enum { LARGE_ROWS = 257, LARGE_COLS = 259 };

enum { LAYOUTS = 4 };

/* Any tensor of that shape. `whole` is its storage, filled with 99. */
static tdm_tensor laid_out(tdm_tensor *whole, int layout, tdm_dtype type, int rank,
                           const int64_t *shape)
{
    int64_t count = 1, strides[TDM_MAX_RANK], offset = 1;
    for (int i = 0; i < rank; i++) {
        int axis = layout == 1 ? i : rank - 1 - i; /* column-major */
        strides[axis] = count;
        count *= shape[axis] + (layout == 2); /* with gaps */
    }
    if (layout == 3 && rank > 0 && count > 0) { /* backwards */
        offset += (shape[0] - 1) * strides[0];
        strides[0] = -strides[0];
    }
    *whole = tdm_vector(ctx, type, count + 2);
    require_ok(tdm_fill(*whole, 99));
    return tdm_strided(*whole, offset, rank, shape, strides);
}

static const struct {
    int rank;
    int64_t shape[TDM_MAX_RANK];
} shapes[] = {
    {2, {3, 5}}, {0, {0}}, {2, {0, 4}}, {2, {LARGE_ROWS, LARGE_COLS}}, {7, {2, 1, 3, 1, 2, 2, 2}},
};
enum { SHAPES = LENGTH_OF(shapes) };

/* Every shape in some types, laid out differently on each rank. */
typedef struct assortment {
    int count;
    tdm_tensor tensors[TYPES * SHAPES], wholes[TYPES * SHAPES];
} assortment;

static void assort(assortment *a, int type_count, bool by_ranks)
{
    for (a->count = 0; a->count < type_count * SHAPES; a->count++) {
        int i = a->count, rank = shapes[i % SHAPES].rank;
        int64_t shape[TDM_MAX_RANK + 1] = {ranks};
        memcpy(shape + by_ranks, shapes[i % SHAPES].shape, sizeof shapes->shape);
        a->tensors[i] = laid_out(&a->wholes[i], (i / SHAPES + own_rank) % LAYOUTS,
                                 types[i / SHAPES], rank + by_ranks, shape);
    }
}

static void fill_by_rank(const assortment *a)
{
    for (int i = 0; i < a->count; i++)
        filled(a->tensors[i], "a % 13 + b", i % 3 + 2 * own_rank);
}

static void require_no_overrun(const assortment *a)
{
    for (int i = 0; i < a->count; i++) {
        require_ok(tdm_fill(a->tensors[i], 99));
        require(holds(a->wholes[i], "99", 0));
    }
}

/* The result is scale (a % 13 + i % 3) + shift. */
static void reduce_assortment(tdm_mpi_reduction reduction, int type_count, int scale, int shift)
{
    assortment a;
    assort(&a, type_count, false);
    fill_by_rank(&a);
    size_t memory = memory_in_use();
    require_ok(tdm_mpi_all_reduce(a.count, a.tensors, group, reduction));
    require(memory_in_use() == memory);

    char formula[64];
    snprintf(formula, sizeof formula, "%d * (a %% 13 + b) + %d", scale, shift);
    for (int i = 0; i < a.count; i++)
        require(holds(a.tensors[i], formula, i % 3));
    require_no_overrun(&a);
}

static void any_views_and_types_are_reduced(void)
{
    reduce_assortment(TDM_MPI_SUM, TYPES, ranks, ranks * (ranks - 1));
    reduce_assortment(TDM_MPI_MEAN, FLOATING_TYPES, 1, ranks - 1);
    reduce_assortment(TDM_MPI_MAX, TYPES, 1, 2 * (ranks - 1));
    reduce_assortment(TDM_MPI_MIN, TYPES, 1, 0);
}

static void any_views_and_types_are_broadcast(void)
{
    assortment a;
    assort(&a, TYPES, false);
    for (int root = 0; root < ranks; root++) {
        fill_by_rank(&a);
        require_ok(tdm_mpi_broadcast(a.count, a.tensors, group, root));
        for (int i = 0; i < a.count; i++)
            require(holds(a.tensors[i], "a % 13 + b", i % 3 + 2 * root));
    }
    require_no_overrun(&a);
}

static void any_views_and_types_are_gathered(void)
{
    assortment in, out;
    assort(&in, TYPES, false);
    assort(&out, TYPES, true);
    fill_by_rank(&in);
    size_t memory = memory_in_use();
    require_ok(tdm_mpi_all_gather(in.count, out.tensors, group, in.tensors));
    require(memory_in_use() == memory);
    for (int i = 0; i < in.count; i++)
        for (int rank = 0; rank < ranks; rank++)
            require(holds(tdm_select(out.tensors[i], 0, rank), "a % 13 + b", i % 3 + 2 * rank));
    require_no_overrun(&out);
}

/* MPI takes 16 MiB at a time. */
static void a_message_may_have_several_pieces(void)
{
    enum { LENGTH = (2 << 20) + 5 };
    tdm_tensor t = tdm_vector(ctx, TDM_I64, LENGTH), all = tdm_matrix(ctx, TDM_I64, ranks, LENGTH);
    require_ok(tdm_iota(t, 0));
    require_ok(tdm_add(t, t, tdm_scalar(own_rank)));
    require_ok(tdm_mpi_all_gather(1, &all, group, &t));
    require_ok(tdm_mpi_broadcast(1, &t, group, ranks - 1));
    require_ok(tdm_mpi_all_reduce(1, &t, group, TDM_MPI_SUM));

    for (int64_t start = 0; start < LENGTH; start += LENGTH - 10) {
        tdm_tensor end = tdm_slice(t, 0, start, start + 10);
        require_ok(tdm_divide(end, end, tdm_scalar(ranks)));
        require(holds(end, "a + b", (double)(start + ranks - 1)));
        for (int rank = 0; rank < ranks; rank++)
            require(holds(tdm_slice(tdm_select(all, 0, rank), 0, start, start + 10), "a + b",
                          (double)(start + rank)));
    }
}

static void small_tensors_travel_as_one_message(void)
{
    tdm_tensor list[100];
    for (int i = 0; i < LENGTH_OF(list); i++)
        list[i] = filled(tdm_vector(ctx, TDM_F32, 1 + i), "b", i);
    int before = float_reductions;
    require_ok(tdm_mpi_all_reduce(LENGTH_OF(list), list, group, TDM_MPI_SUM));
    for (int i = 0; i < LENGTH_OF(list); i++)
        require(holds(list[i], "b", i * ranks));
    if (strcmp(tdm_mpi_transport(group), "mpi") == 0)
        require(float_reductions == before + 1);
}

static void overlaps_act_as_if_the_inputs_were_copied(void)
{
    tdm_tensor t = filled(tdm_matrix(ctx, TDM_F32, LARGE_ROWS, LARGE_COLS), "a % 7", 0);
    require_ok(tdm_mpi_all_reduce(TDM_LIST(t, t, tdm_select(t, 0, 1)), group, TDM_MPI_SUM));
    require(holds(t, "a % 7 * b", ranks));

    tdm_tensor all = tdm_matrix(ctx, TDM_I32, ranks, 9);
    tdm_tensor own = filled(tdm_select(all, 0, 0), "a + 9 * b", own_rank);
    require_ok(tdm_mpi_all_gather(1, &all, group, &own));
    require(holds(all, "a", 0));
}

static void an_input_may_repeat_its_elements(void)
{
    tdm_tensor one = filled(tdm_vector(ctx, TDM_F32, 1), "b", own_rank);
    tdm_tensor all = tdm_matrix(ctx, TDM_F32, ranks, 6), in = tdm_broadcast(one, 1, (int64_t[]){6});
    require_ok(tdm_mpi_all_gather(1, &all, group, &in));
    require(holds(all, "floor(a / 6)", 0));
}

static void nan_spreads_from_any_rank(void)
{
    for (int type = 0; type < FLOATING_TYPES; type++) {
        for (int reduction = TDM_MPI_SUM; reduction <= TDM_MPI_MIN; reduction++) {
            tdm_tensor t = tdm_vector(ctx, types[type], 64);
            require_ok(tdm_fill(tdm_slice(t, 0, own_rank, own_rank + 1), NAN));
            require_ok(tdm_fill(tdm_slice(t, 0, 63, 64), -INFINITY));
            require_ok(tdm_mpi_all_reduce(1, &t, group, (tdm_mpi_reduction)reduction));
            require(holds(t, "a < b ? 0 / 0 : a == 63 ? -1 / 0 : 0", ranks));
        }
    }
}

static void bytes_wrap_and_halves_are_summed_in_float(void)
{
    tdm_tensor bytes = filled(tdm_vector(ctx, TDM_U8, 200), "200", 0);
    tdm_tensor halves = filled(tdm_vector(ctx, TDM_F16, 3), "60000", 0);
    require_ok(tdm_mpi_all_reduce(1, &bytes, group, TDM_MPI_SUM));
    require_ok(tdm_mpi_all_reduce(1, &halves, group, TDM_MPI_MEAN));
    require(holds(bytes, "b", 200 * ranks % 256));
    require(holds(halves, "60000", 0));
}

static void every_rank_gets_the_same_bits_every_time(void)
{
    enum { LENGTH = 100003 };
    tdm_tensor sums = tdm_matrix(ctx, TDM_F32, 2, LENGTH);
    for (int round = 0; round < 2; round++) {
        tdm_tensor sum = tdm_select(sums, 0, round);
        require_ok(tdm_normal(sum, tdm_rng(ctx, own_rank), 0, 1));
        require_ok(tdm_mpi_all_reduce(1, &sum, group, TDM_MPI_SUM));
    }
    tdm_tensor first = tdm_clone(tdm_select(sums, 0, 0));
    require_ok(tdm_mpi_broadcast(1, &first, group, 0));
    require_ok(tdm_subtract(sums, sums, first));
    require(holds(sums, "0", 0));
}

static void a_group_may_be_some_of_the_ranks(void)
{
    MPI_Comm half;
    tdm_mpi_group *some = NULL;
    MPI_Comm_split(MPI_COMM_WORLD, own_rank % 2, -own_rank, &half);
    require_ok(tdm_mpi_group_open(&some, ctx, half, "mpi"));
    MPI_Comm_free(&half);

    tdm_tensor t = filled(tdm_vector(ctx, TDM_I32, 2), "b", own_rank);
    require_ok(tdm_mpi_broadcast(1, &t, some, 0));
    require(holds(t, "b", ranks - 1 - (ranks - 1 - own_rank) % 2));
    tdm_mpi_group_close(some);
}

static void an_earlier_fault_is_left_for_the_next_sync(void)
{
    tdm_tensor t = tdm_vector(ctx, TDM_F32, 1);
    tdm_tensor bad = filled(tdm_vector(ctx, TDM_I32, 1), "5", 0);
    require_ok(tdm_gather(t, tdm_zeros_like(t), 0, bad));
    require_ok(tdm_mpi_all_reduce(1, &t, group, TDM_MPI_SUM));
    require_failure(tdm_sync(ctx), TDM_ERR_DATA, "tdm_gather");
}

const test value_tests[] = {
    {"any views and types are reduced", any_views_and_types_are_reduced, 1},
    {"any views and types are broadcast", any_views_and_types_are_broadcast, 1},
    {"any views and types are gathered", any_views_and_types_are_gathered, 1},
    {"a message may have several pieces", a_message_may_have_several_pieces, 1},
    {"small tensors travel as one message", small_tensors_travel_as_one_message, 1},
    {"overlaps act as if the inputs were copied", overlaps_act_as_if_the_inputs_were_copied, 1},
    {"an input may repeat its elements", an_input_may_repeat_its_elements, 1},
    {"NaN spreads from any rank", nan_spreads_from_any_rank, 1},
    {"bytes wrap, and halves are summed in float", bytes_wrap_and_halves_are_summed_in_float, 1},
    {"every rank gets the same bits every time", every_rank_gets_the_same_bits_every_time, 1},
    {"a group may be some of the ranks", a_group_may_be_some_of_the_ranks, 2},
    {"an earlier fault is left for the next sync", an_earlier_fault_is_left_for_the_next_sync, 1},
    {NULL, NULL, 0},
};
