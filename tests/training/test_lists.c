/* Steps on lists of parameters, which must give the bits of one call for each. */
#include <stdlib.h>
#include <string.h>

#include "tests/training/subjects.h"

/* More than two launches on a GPU, and enough work for several threads. */
enum { COUNT = 91, LISTS = 5, ARENA = 1 << 19 };

/* Every operand is a view of `arena`, with guards between them. */
typedef struct network {
    tdm_tensor arena;
    tdm_tensor lists[LISTS][COUNT];
} network;

/* Lengths lie about those of a pack, a block and a tile, at every alignment. */
static tdm_tensor cut_operand(tdm_tensor arena, int64_t *used, int list, int place)
{
    static const int64_t shapes[][2] = {{1, 1},  {3, 1},    {0, 5},   {2, 2},  {1, 5},
                                        {4, 64}, {1, 1023}, {32, 32}, {41, 25}};
    const int64_t *shape = place == 40 ? (int64_t[]){200, 201} : shapes[place % LENGTH_OF(shapes)];
    int64_t start = (*used / 4 + 1) * 4 + place % 4 + (place % 5 == 4 ? list : 0);
    *used = start + shape[0] * shape[1];

    tdm_tensor t = tdm_reshape(tdm_slice(arena, 0, start, *used), 2, shape);
    switch (place % 7) {
    case 1: return tdm_transpose(t);
    case 2: return tdm_reverse(t, 0);
    case 3: return tdm_slice(t, 1, 1, shape[1]);
    case 4: return list == 1 ? tdm_reverse(t, 0) : t;
    default: return t;
    }
}

static network *make_network(tdm_dtype type)
{
    network *n = borrow(1, sizeof *n);
    n->arena = own(tdm_vector(tested, type, ARENA));
    require_ok(tdm_uniform(n->arena, own(tdm_rng(tested, 1)), 0.25, 1));
    int64_t used = 0;
    for (int place = 0; place < COUNT; place++)
        for (int list = 0; list < LISTS; list++)
            n->lists[list][place] = cut_operand(n->arena, &used, list, place);
    return n;
}

/* On all parameters if `place` is -1. */
static void take_step(const subject *s, const network *n, int place, tdm_tensor rate)
{
    tdm_tensor x[MOST_PARAMETERS];
    int lists = count_outputs(s) + 1;
    for (int i = 0; i < lists; i++)
        x[i] = place < 0 ? tdm_tensor_list(COUNT, n->lists[i]) : n->lists[i][place];
    x[lists] = rate;
    x[lists + 1] = tdm_scalar(3);
    require_ok(s->call(&(problem){s, .options = default_options(s)}, x));
}

/* A GPU, which must compile each, takes the first few. */
enum { GPU_ROWS = 3 };
static const struct {
    int optimizer;
    tdm_dtype type;
} rows[] = {{BY_ADAM, TDM_F32},    {BY_ADAPTIVE_RMSPROP, TDM_F32}, {BY_SGD, TDM_F64},
            {BY_ADAGRAD, TDM_F32}, {BY_FSADAGRAD, TDM_F32},        {BY_RMSPROP, TDM_F64},
            {BY_ADAMAX, TDM_F32},  {BY_ADADELTA, TDM_F32}};

START_TEST(a_list_gives_the_bits_of_separate_calls)
{
    const subject *s = &optimizers[rows[_i].optimizer];
    begin_case("%s on lists", s->name);
    const network *joint = make_network(rows[_i].type), *separate = make_network(rows[_i].type);
    tdm_tensor rate = given("0.125");
    take_step(s, joint, -1, rate);
    for (int place = 0; place < COUNT; place++)
        take_step(s, separate, place, rate);

    const double *seen = own_until_end(read_doubles(joint->arena), free);
    const double *expected = own_until_end(read_doubles(separate->arena), free);
    for (int e = 0, place = 0; e < ARENA; e++) {
        place += place + 1 < COUNT && e == joint->lists[0][place + 1].offset;
        require(seen[e] == expected[e], "element %d, near parameter %d, is %a and not %a", e, place,
                seen[e], expected[e]);
    }
    end_case();
}
END_TEST

#define LIST_OF(...) tdm_tensor_list(TDM_LIST(__VA_ARGS__))

START_TEST(a_list_reads_its_inputs_before_it_writes)
{
    begin_case("overlapping inputs");
    tdm_tensor a = given("2 3"), b = given("5 7"), of_a = given("0 0"), of_b = given("0 0");
    require_ok(
        tdm_sgd(LIST_OF(a, b), LIST_OF(of_a, of_b), LIST_OF(b, a), tdm_slice(a, 0, 0, 1), NULL));
    expect_values(a, "-8 -11");
    expect_values(b, "1 1");
    end_case();
}
END_TEST

START_TEST(a_refused_list_changes_nothing)
{
    begin_case("refused lists");
    tdm_tensor a = given("1 2"), b = given("3 4"), of_a = given("5 6"), of_b = given("7 8");
    tdm_tensor g = given("1 1"), wide = given("f64: 1 1"), one = tdm_scalar(1);
    tdm_tensor weights = LIST_OF(a, b), state = LIST_OF(of_a, of_b), gradients = LIST_OF(g, g);
    tdm_tensor sparse = tdm_lazy_gradient(sparse_from(TDM_CSR, "1; 2"));

    assert_fails(tdm_sgd(LIST_OF(a, a), state, gradients, one, NULL), TDM_ERR_SHAPE,
                 "weights[0] overlaps weights[1]");
    assert_fails(tdm_sgd(weights, LIST_OF(of_a, tdm_reverse(a, 0)), gradients, one, NULL),
                 TDM_ERR_SHAPE, "weights[0] overlaps velocity[1]");
    assert_fails(tdm_sgd(weights, state, LIST_OF(g, given("1")), one, NULL), TDM_ERR_SHAPE,
                 "in parameter 1, gradient has shape [1]");
    assert_fails(
        tdm_sgd(LIST_OF(a, wide), LIST_OF(of_a, given("f64: 0 0")), LIST_OF(g, wide), one, NULL),
        TDM_ERR_TYPE, "weights is f64, but parameter 0 is f32");
    assert_fails(tdm_sgd(weights, state, LIST_OF(g, sparse), one, NULL), TDM_ERR_TENSOR,
                 "needs a call of its own");
    assert_fails(tdm_sgd(weights, LIST_OF(of_a), gradients, one, NULL), TDM_ERR_SHAPE,
                 "velocity lists 1 tensor(s), but weights lists 2");
    assert_fails(tdm_sgd(weights, state, g, one, NULL), TDM_ERR_TENSOR, "gradient must be one too");
    assert_fails(tdm_sgd(a, state, g, one, NULL), TDM_ERR_TENSOR, "velocity is a list");
    assert_fails(tdm_sgd(weights, state, tdm_tensor_list(2, NULL), one, NULL), TDM_ERR_ARGUMENT,
                 "tensors is NULL");
    expect_values(a, "1 2");
    expect_values(of_a, "5 6");

    tdm_tensor none = tdm_tensor_list(0, NULL);
    require_ok(tdm_sgd(none, none, none, one, NULL));
    end_case();
}
END_TEST

void run_list_tests(void)
{
    bool compiles = tested && strcmp(tdm_backend_name(tested), "cuda") == 0;
    run_rows(a_list_gives_the_bits_of_separate_calls, compiles ? GPU_ROWS : LENGTH_OF(rows));
    run_test(a_list_reads_its_inputs_before_it_writes);
    run_test(a_refused_list_changes_nothing);
}
