/* The operations of <tandem/tandem.h>. */
#include "tests/misuse/rows.h"

/* The output of elementwise work, and the input of a reduction. */
#define RESULT (ANY_TYPE | MORE_AXES)
#define TERMS (ANY_TYPE | ENDLESS)

#define TRIANGLE choice(TDM_LOWER, TDM_UPPER, 0)
#define DEFINITE "2 2 = 2 1 1 2"
#define RNG OUT("i64 2")

static void elementwise_rows(void)
{
    ROW(tdm_fill, OUT("2? 3?", ANY_TYPE | ANY_RANK), 1);
    ROW(tdm_copy, OUT("2 3", RESULT | FOREIGN), IN("2 3", VALUE | FOREIGN));
    ROW(tdm_iota, OUT("2? 3?", RESULT), axis(1, 2));
    ROW(tdm_add, OUT("2 3", RESULT), IN("2 3", VALUE), IN("2 3", VALUE));
    ROW(tdm_subtract, OUT("2 3", RESULT), IN("2 3", VALUE), IN("2 3", VALUE));
    ROW(tdm_multiply, OUT("2 3", RESULT), IN("2 3", VALUE), IN("2 3", VALUE));
    ROW(tdm_divide, OUT("2 3", RESULT), IN("2 3", VALUE), IN("2 3", VALUE));
    ROW(tdm_maximum, OUT("2 3", RESULT), IN("2 3", VALUE), IN("2 3", VALUE));
    ROW(tdm_minimum, OUT("2 3", RESULT), IN("2 3", VALUE), IN("2 3", VALUE));
    ROW(tdm_exp, OUT("2 3", RESULT), IN("2 3", VALUE));
    ROW(tdm_log, OUT("2 3", RESULT), IN("2 3", VALUE));
    ROW(tdm_sigmoid, OUT("2 3", RESULT), IN("2 3", VALUE));
    ROW(tdm_tanh, OUT("2 3", RESULT), IN("2 3", VALUE));
    ROW(tdm_axpby, OUT("2 3", RESULT), 2, IN("2 3", VALUE), 3);
    ROW(tdm_eval, OUT("2 3", RESULT), formula("a + b"), length(2, 0),
        LIST(tdm_tensor, IN("2 3", VALUE), IN("2 3", VALUE)));
    ROW(tdm_eval_many, length(2, 0), LIST(tdm_tensor, OUT("2 3", ANY_TYPE), OUT("2 3", ANY_TYPE)),
        formula("a, -a"), length(1, 0), LIST(tdm_tensor, IN("2 3", VALUE)));
    ROW(tdm_map, OUT("2 3", RESULT), 2, formula("a"), length(1, 0),
        LIST(tdm_tensor, IN("2 3", VALUE)), 3);
}

static void reduction_rows(void)
{
    const unsigned total = ANY_TYPE | FEWER_AXES;
    ROW(tdm_sum, OUT("2 1", total), IN("2 3?", TERMS));
    ROW(tdm_mean, OUT("2 1", total), IN("2 3?", TERMS));
    ROW(tdm_max, OUT("2 1", total), IN("2 3?", TERMS));
    ROW(tdm_min, OUT("2 1", total), IN("2 3?", TERMS));
    ROW(tdm_logsumexp, OUT("2 1", total), IN("2 3?", TERMS));
    ROW(tdm_dot, OUT("2 1", total), IN("2 3", VALUE), IN("2 3", VALUE));
    ROW(tdm_norm, OUT("2 1", total), IN("2 3?", TERMS), magnitude(2, GREATEST));
    ROW(tdm_all_close, OUT("2 1", total), IN("2 3", VALUE), IN("2 3", VALUE),
        magnitude(0.1, GREATEST), magnitude(0.2, GREATEST));
    ROW(tdm_max_gradient, OUT("2 3", RESULT), IN("2 3", VALUE), IN("2 1", VALUE), IN("2 1", VALUE));
    ROW(tdm_norm_gradient, OUT("2 3", RESULT), IN("2 3", VALUE), IN("2 1", VALUE), IN("2 1", VALUE),
        magnitude(2, GREATEST));

    const unsigned floating = REAL | NARROW;
    ROW(tdm_argmax, OUT("i64 2 1", POSITION), IN("2 3?", floating | ENDLESS), axis(1, 2));
    ROW(tdm_argmin, OUT("i64 2 1", POSITION), IN("2 3?", floating | ENDLESS), axis(1, 2));
    ROW(tdm_top_k, OUT("2 2"), OUT("i64 2 2", POSITION), IN("2 3?", ENDLESS), axis(1, 2));
    ROW(tdm_softmax, OUT("2 3"), IN("2 3"), axis(1, 2));
    ROW(tdm_log_softmax, OUT("2 3"), IN("2 3"), axis(1, 2));
    ROW(tdm_hardmax, OUT("2 3"), IN("2 3"), axis(1, 2));
    ROW(tdm_softmax_gradient, OUT("2 3"), IN("2 3"), IN("2 3"), axis(1, 2));
    ROW(tdm_log_softmax_gradient, OUT("2 3"), IN("2 3"), IN("2 3"), axis(1, 2));
}

static void matrix_rows(void)
{
    ROW(tdm_gemm, OUT("2 4", MORE_AXES), 2, IN("2 3"), IN("3 4"), 3);
    ROW(tdm_linear, OUT("2 4", MORE_AXES), IN("2 3"), IN("3 4"), IN("4", IMMEDIATE | FEWER_AXES),
        choice(TDM_ACTIVATION_RELU, TDM_ACTIVATION_TANH, ZERO));
    ROW(tdm_gemm_list, length(2, ZERO), LIST(tdm_tensor, OUT("2 4"), OUT("3 2")), 2,
        LIST(tdm_tensor, IN("2 3"), IN("3 4")), LIST(tdm_tensor, IN("3 4"), IN("4 2")), 3);
    ROW(tdm_gemv, OUT("2", MORE_AXES), 2, IN("2 3"), IN("3"), 3);
    ROW(tdm_ger, OUT("2 3", MORE_AXES), 2, IN("2"), IN("3"), 3);
    ROW(tdm_syrk, OUT("2 2", MORE_AXES), TRIANGLE, 2, IN("2 3?", NARROW | ENDLESS), 3);
    ROW(tdm_khatri_rao, OUT("8 3"), IN("2 3"), IN("4 3"));
    ROW(tdm_khatri_rao_gradient, OUT("2 3"), OUT("4 3"), IN("2 3"), IN("4 3"), IN("8 3"));

    ROW(tdm_cholesky, OUT("2 2"), IN(DEFINITE));
    ROW(tdm_inverse_cholesky, OUT("2 2"), IN(DEFINITE));
    ROW(tdm_invert_positive_definite, OUT("2 2"), IN(DEFINITE));
    ROW(tdm_invert_triangular, OUT("2 2"), IN("2 2"), TRIANGLE);
    ROW(tdm_solve_triangular, OUT("2 3"), IN("2 2"), TRIANGLE, IN("2 3"));

    ROW(tdm_triangular, OUT("2 3"), IN("2 3"), TRIANGLE);
    ROW(tdm_symmetrize, OUT("2 2"), IN("2 2"), TRIANGLE);
    ROW(tdm_pack, OUT("3"), IN("2 2"));
    ROW(tdm_unpack_symmetric, OUT("2 2"), IN("3"));
    ROW(tdm_unpack_triangular, OUT("2 2"), IN("3"));
    ROW(tdm_block_diagonal, OUT("5 5"), length(2, 0), LIST(tdm_tensor, IN("2 3"), IN("3 2")));
    ROW(tdm_gemm_block_diagonal, OUT("4 5"), 2, IN("4 5"), length(2, 0),
        LIST(tdm_tensor, IN("2 3"), IN("3 2")), 3);
}

static void index_rows(void)
{
    ROW(tdm_gather, OUT("2 3"), IN("4? 3", VAST), axis(0, 2), IN("i32 2", INTEGER));
    ROW(tdm_gather_add, OUT("2 3"), 2, IN("4? 3", VAST), axis(0, 2), IN("i32 2", INTEGER));

    /* These go through all of their input, to report its indices, even if the output is empty. */
    ROW(tdm_scatter, OUT("4? 3"), IN("2 3", ENDLESS), axis(0, 2), IN("i32 2", INTEGER));
    ROW(tdm_scatter_add, OUT("4? 3"), 2, IN("2 3", ENDLESS), axis(0, 2), IN("i32 2", INTEGER));

    ROW(tdm_lookup, OUT("3"), IN("4? 5?", VAST), IN("i32 3 2", INTEGER));
    ROW(tdm_add_at, OUT("4? 5?"), 2, IN("3"), IN("i32 3 2", INTEGER));
    ROW(tdm_sum_ranges, OUT("2 3"), IN("4? 3", VAST), axis(0, 2), IN("i32 2", INTEGER),
        IN("i32 2 = 3", INTEGER));
    ROW(tdm_shift, OUT("2? 3"), IN("4? 3", VAST), axis(0, 2),
        number(1, ZERO | NEGATIVE | VAST | GREATEST | LEAST),
        choice(TDM_EDGE_WRAP, TDM_EDGE_WRAP, 0));
    ROW(tdm_tile, OUT("4? 6?", RESULT), IN("2 3", ANY_TYPE | FEWER_AXES));

    ROW(tdm_uniform, OUT("2? 3?", REAL | ANY_RANK), RNG, magnitude(1, NEGATIVE), magnitude(2, 0));
    ROW(tdm_normal, OUT("2? 3?", REAL | ANY_RANK), RNG, magnitude(1, NEGATIVE), magnitude(2, 0));
    ROW(tdm_mask, OUT("2? 3?", ANY_TYPE | ANY_RANK), RNG, share(0.5), 2);
    ROW(tdm_permutation, OUT("i32 3?", POSITION), RNG);
}

void dense_rows(void)
{
    elementwise_rows();
    reduction_rows();
    matrix_rows();
    index_rows();
}
