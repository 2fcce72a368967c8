/* The one description of each primitive, from which a plug-in handles them all. */
#include <tandem/backend.h>

static const char *const none[] = {NULL};
static const char *const out_in[] = {"out", "in", NULL};
static const char *const out_in_indices[] = {"out", "in", "indices", NULL};
static const char *const out_rng[] = {"out", "rng", NULL};
static const char *const alpha_beta[] = {"alpha", "beta", NULL};

static const tdm_primitive_info primitives[] = {
    [TDM_MAP] = {"map", none, none, .comparison = TDM_COMPARE_PROGRAM},
    [TDM_ARGMAX] = {"argmax", out_in, (const char *const[]){"sign", NULL},
                    .comparison = TDM_COMPARE_EXACT},
    [TDM_SOFTMAX] = {"softmax", out_in, none, .comparison = TDM_COMPARE_EXPONENTIAL,
                     .terms_operand = 1, .terms_axis = -1},
    [TDM_SOFTMAX_CROSS_ENTROPY] = {"softmax_cross_entropy",
                                   (const char *const[]){"loss", "gradient", "logits", "labels",
                                                         NULL},
                                   (const char *const[]){"scale", NULL},
                                   .comparison = TDM_COMPARE_EXPONENTIAL, .terms_operand = 2,
                                   .terms_axis = -1},
    [TDM_GEMM] = {"gemm", (const char *const[]){"out", "a", "b", NULL}, alpha_beta, .updates = true,
                  .comparison = TDM_COMPARE_SUM, .terms_operand = 1, .terms_axis = -1},
    [TDM_GATHER] = {"gather", out_in_indices, none, .comparison = TDM_COMPARE_EXACT},
    [TDM_SCATTER_ADD] = {"scatter_add", out_in_indices, (const char *const[]){"alpha", NULL},
                         .updates = true, .comparison = TDM_COMPARE_SUM, .terms_operand = 1,
                         .terms_axis = 0, .pairwise = true},
    [TDM_UNIFORM] = {"uniform", out_rng, (const char *const[]){"low", "high", NULL},
                     .comparison = TDM_COMPARE_EXACT},
    [TDM_NORMAL] = {"normal", out_rng, (const char *const[]){"mean", "stddev", NULL},
                    .comparison = TDM_COMPARE_ROUNDED},
    [TDM_PERMUTATION] = {"permutation", out_rng, none, .comparison = TDM_COMPARE_EXACT},
    [TDM_MASK] = {"mask", out_rng, (const char *const[]){"drop", "value", NULL},
                  .comparison = TDM_COMPARE_EXACT},
    [TDM_IOTA] = {"iota", (const char *const[]){"out", NULL}, none,
                  .comparison = TDM_COMPARE_EXACT},
    [TDM_LOG_SOFTMAX] = {"log_softmax", out_in, none, .comparison = TDM_COMPARE_LOGARITHM,
                         .terms_operand = 1, .terms_axis = -1},
    [TDM_TOP_K] = {"top_k", out_in, none, .comparison = TDM_COMPARE_EXACT},
    [TDM_SCATTER] = {"scatter", out_in_indices, none, .updates = true,
                     .comparison = TDM_COMPARE_EXACT},
    [TDM_SUM_RANGES] = {"sum_ranges", (const char *const[]){"out", "in", "starts", "stops", NULL},
                        none, .comparison = TDM_COMPARE_SUM, .terms_operand = 1, .terms_axis = 0,
                        .pairwise = true},
    [TDM_CHOLESKY] = {"cholesky", (const char *const[]){"a", NULL}, none, .updates = true,
                      .comparison = TDM_COMPARE_RESIDUAL, .terms_operand = 0, .terms_axis = -1},
    [TDM_SOLVE_TRIANGULAR] = {"solve_triangular", (const char *const[]){"x", "a", NULL}, none,
                              .updates = true, .comparison = TDM_COMPARE_RESIDUAL,
                              .terms_operand = 1, .terms_axis = -1},
    [TDM_SORT] = {"sort", (const char *const[]){"sorted", "order", "keys", NULL},
                  (const char *const[]){"bits", NULL}, .comparison = TDM_COMPARE_EXACT},
    [TDM_SEARCH] = {"search", (const char *const[]){"out", "sorted", "keys", NULL}, none,
                    .comparison = TDM_COMPARE_EXACT},
    [TDM_NONZERO] = {"nonzero", (const char *const[]){"out", "flags", NULL}, none,
                     .comparison = TDM_COMPARE_EXACT},
    [TDM_SPARSE_GEMM] = {"sparse_gemm",
                         (const char *const[]){"out", "offsets", "indices", "values", "b", NULL},
                         alpha_beta, .updates = true, .comparison = TDM_COMPARE_SUM,
                         .terms_operand = 3, .pairwise = true, .ragged = true},
    [TDM_SPARSE_ARGMAX] = {"sparse_argmax", (const char *const[]){"out", "offsets", "values", NULL},
                           none, .comparison = TDM_COMPARE_EXACT},
    [TDM_SAMPLED_GEMM] = {"sampled_gemm",
                          (const char *const[]){"out", "rows", "cols", "a", "b", NULL}, alpha_beta,
                          .updates = true, .comparison = TDM_COMPARE_SUM, .terms_operand = 3,
                          .terms_axis = -1},
    [TDM_PRODUCT_COUNT] = {"product_count",
                           (const char *const[]){"offsets", "a_offsets", "a_indices", "b_offsets",
                                                 "b_indices", NULL},
                           none, .comparison = TDM_COMPARE_EXACT},
    [TDM_PRODUCT_FILL] = {"product_fill",
                          (const char *const[]){"indices", "values", "offsets", "a_offsets",
                                                "a_indices", "a_values", "b_offsets", "b_indices",
                                                "b_values", NULL},
                          none, .comparison = TDM_COMPARE_SUM, .terms_operand = 5, .ragged = true},
};

const tdm_primitive_info *tdm_describe_primitive(tdm_primitive primitive)
{
    return (size_t)primitive < sizeof primitives / sizeof *primitives ? &primitives[primitive]
                                                                      : NULL;
}
