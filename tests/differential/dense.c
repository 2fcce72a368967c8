/* The operations of <tandem/tandem.h>.
 *
 * Each mixture of types costs a GPU several kernels, so few operations mix them, and the formulas
 * are a fixed list that holds every operator and function of the language. */
#include "tests/differential/step.h"

/* q = m k, r = m + k and s = n + l. */
static void relate_blocks(step *s)
{
    int64_t m = extent_of(s, 'm');
    int64_t n = extent_of(s, 'n');
    bind_extent(s, 'q', m * extent_of(s, 'k'));
    bind_extent(s, 'r', m + extent_of(s, 'k'));
    bind_extent(s, 's', n + extent_of(s, 'l'));
}

/* r and s are multiples of m and n. */
static void relate_tiles(step *s)
{
    int64_t down = below(s->dice, 5);
    int64_t across = 1 + below(s->dice, 4);
    bind_extent(s, 'r', down * extent_of(s, 'm'));
    bind_extent(s, 's', across * extent_of(s, 'n'));
}

/* A linear layer that cpu would fuse. */
static void suit_fusing(step *s)
{
    s->choice %= TDM_ACTIVATION_RELU + 1;
    bind_extent(s, 'n', 8 + below(s->dice, 24));
}

static const operation operations[] = {
    {"tdm_fill", FILL, "T:X = ; s"},
    {"tdm_copy", COPY, "T:X = U:X~"},
    {"tdm_copy", COPY, "T:mn = T:mn"},
    {"tdm_iota", IOTA, "T:A@nB ="},
    {"tdm_add", ADD, "T:X = T:X~ T:X~?"},
    {"tdm_subtract", SUBTRACT, "R:X = R:X R:X~"},
    {"tdm_multiply", MULTIPLY, "R:X = R:X T:X~"},
    {"tdm_divide", DIVIDE, "R:X = R:X R:X~?"},
    {"tdm_maximum", MAXIMUM, "T:X = T:X T:X~"},
    {"tdm_minimum", MINIMUM, "R:X = R:X R:X~"},
    {"tdm_exp", EXP, "F:X = F:X"},
    {"tdm_log", LOG, "R:X = R:X+"},
    {"tdm_sigmoid", SIGMOID, "R:X = R:X"},
    {"tdm_tanh", TANH, "R:X = R:X"},
    {"tdm_axpby", AXPBY, "R:X = R:X~ ; ss"},
    {"tdm_map", MAP, "R:X = R:X R:X~ ; ss", NULL, "a * b"},
    {"tdm_eval", EVAL, "R:X = R:X R:X~", NULL, "a < b ? floor(a) : a >= 1 ? ceil(b) : -a % b"},
    {"tdm_eval", EVAL, "T:X = T:X T:X", NULL, "(a <= b && a != 0 || !b) + (a == b) - (a > b)"},
    {"tdm_eval", EVAL, "R:X = R:X R:X+", NULL, "sin(a) * cos(b) + erf(a) - sqrt(b)"},
    {"tdm_eval", EVAL, "R:X = R:X R:X+", NULL, "pow(b, a) + expm1(a) / log1p(abs(b))"},
    {"tdm_eval", EVAL, "J:X = J:X J:X~", NULL, "(~a & b | a << 3) ^ a >> b ^ a * b % 7"},
    {"tdm_eval", EVAL, "R:K = R:X R:K", NULL, "b + sqrt(sum(a * a))"},
    {"tdm_eval", EVAL, "R:K = R:X", NULL, "norm(a)"},
    {"tdm_eval_many", EVAL, "R:X R:X = R:X R:X~", NULL, "s = a + b; s, s * s"},
    {"tdm_eval_many", EVAL, "R:K I:K = R:X", NULL, "m = max(a); m, m > 0"},

    {"tdm_sum", SUM, "T:K = T:X"},
    {"tdm_sum", SUM, "R:K = T:X"},
    {"tdm_mean", MEAN, "F:K = F:X"},
    {"tdm_max", MAX, "T:K = T:X"},
    {"tdm_min", MIN, "T:K = T:X"},
    {"tdm_logsumexp", LOGSUMEXP, "F:K = F:X"},
    {"tdm_dot", DOT, "R:K = R:X R:X~"},
    {"tdm_norm", NORM, "R:K = R:X ; p"},
    {"tdm_all_close", ALL_CLOSE, "R:K = R:X R:X ; uu"},
    {"tdm_max_gradient", MAX_GRADIENT, "R:X = R:X R:K R:K"},
    {"tdm_norm_gradient", NORM_GRADIENT, "R:X = R:X R:K+ R:K ; p"},

    {"tdm_argmax", ARGMAX, "I:A1B = F:A@nB"},
    {"tdm_argmin", ARGMIN, "I:A1B = F:A@nB"},
    {"tdm_top_k", TOP_K, "F:AtB I:AtB = F:A@nB"},
    {"tdm_softmax", SOFTMAX, "F:AnB = F:A@nB"},
    {"tdm_softmax", SOFTMAX, "R:mn = R:m@n"},
    {"tdm_log_softmax", LOG_SOFTMAX, "F:AnB = F:A@nB"},
    {"tdm_hardmax", HARDMAX, "R:AnB = R:A@nB"},
    {"tdm_softmax_gradient", SOFTMAX_GRADIENT, "R:AnB = R:A@nB R:AnB"},
    {"tdm_log_softmax_gradient", LOG_SOFTMAX_GRADIENT, "R:AnB = R:A@nB R:AnB"},

    {"tdm_gemm", GEMM, "R:mn = R:mk R:kn ; ss"},
    {"tdm_gemm", GEMM, "R:Amn = R:Amk R:Akn ; ss"},
    {"tdm_gemm", GEMM, "R:Amn = R:Amk R:kn ; ss"},
    {"tdm_gemm", GEMM, "F:Amn = F:Amk F:Akn ; ss"},
    {"tdm_linear", LINEAR, "F:Amn = F:Amk F:kn F:n"},
    {"tdm_linear", LINEAR, "F:mn = F:mk F:kn F:n", suit_fusing},
    {"tdm_gemm_list", GEMM_LIST, "R:mn R:ln = R:mk R:lm R:kn R:mn ; ss"},
    {"tdm_gemv", GEMV, "R:Am = R:Amk R:Ak ; ss"},
    {"tdm_ger", GER, "R:Amn = R:Am R:An ; ss"},
    {"tdm_syrk", SYRK, "R:Ann = R:Ank ; ss"},
    {"tdm_khatri_rao", KHATRI_RAO, "R:qn = R:mn R:kn", relate_blocks},
    {"tdm_khatri_rao_gradient", KHATRI_RAO_GRADIENT, "R:mn R:kn = R:mn R:kn R:qn", relate_blocks},

    {"tdm_cholesky", CHOLESKY, "R:Ann = R:Ann!"},
    {"tdm_inverse_cholesky", INVERSE_CHOLESKY, "R:Ann = R:Ann!"},
    {"tdm_invert_positive_definite", INVERT_POSITIVE_DEFINITE, "R:Ann = R:Ann!"},
    {"tdm_invert_triangular", INVERT_TRIANGULAR, "R:Ann = R:Ann!"},
    {"tdm_solve_triangular", SOLVE_TRIANGULAR, "R:Anm = R:Ann! R:Anm"},
    {"tdm_triangular", TRIANGULAR, "T:Amn = T:Amn"},
    {"tdm_symmetrize", SYMMETRIZE, "R:Ann = R:Ann"},
    {"tdm_pack", PACK, "T:Ap = T:Ann"},
    {"tdm_unpack_symmetric", UNPACK_SYMMETRIC, "T:Ann = T:Ap"},
    {"tdm_unpack_triangular", UNPACK_TRIANGULAR, "R:Ann = R:Ap"},
    {"tdm_block_diagonal", BLOCK_DIAGONAL, "T:rs = T:mn T:kl", relate_blocks},
    {"tdm_gemm_block_diagonal", GEMM_BLOCK_DIAGONAL, "R:hs = R:hr R:mn R:kl ; ss", relate_blocks},

    {"tdm_gather", GATHER, "T:AmB = T:A@nB J:m<n"},
    {"tdm_gather", GATHER, "T:AmB = T:A@nB J:AmB<n"},
    {"tdm_gather_add", GATHER_ADD, "R:AmB = R:A@nB J:m<n ; s"},
    {"tdm_scatter", SCATTER, "T:A@nB = T:AmB J:m<n"},
    {"tdm_scatter", SCATTER, "T:A@nB = T:AmB J:AmB<n"},
    {"tdm_scatter_add", SCATTER_ADD, "R:A@nB = R:AmB J:m<n ; s"},
    {"tdm_scatter_add", SCATTER_ADD, "R:A@nB = R:AmB J:AmB<n ; s"},
    {"tdm_lookup", LOOKUP, "T:m = T:nn J:m2<n"},
    {"tdm_add_at", ADD_AT, "R:nn = R:m J:m2<n ; s"},
    {"tdm_sum_ranges", SUM_RANGES, "R:AmB = R:A@nB J:m[n J:m[n"},
    {"tdm_shift", SHIFT, "T:AmB = T:A@nB ; s"},
    {"tdm_tile", TILE, "T:rs = T:mn", relate_tiles},

    {"tdm_uniform", UNIFORM, "R:X G:2 = ; sp"},
    {"tdm_normal", NORMAL, "R:X G:2 = ; su"},
    {"tdm_mask", MASK, "T:X G:2 = ; us"},
    {"tdm_permutation", PERMUTATION, "I:n G:2 ="},
};

static tdm_status call_dense(const step *s, operands *o)
{
    const operation *op = s->operation;
    call c = {op->function,
              op->formula,
              s->axis,
              {s->numbers[0], s->numbers[1], s->numbers[2]},
              TDM_LOWER + s->choice % 2};
    if (c.function == SHIFT) {
        c.numbers[0] = (int)(10 * c.numbers[0]);
        c.choice = TDM_EDGE_ZERO + s->choice % 3;
    }
    if (c.function == LINEAR)
        c.choice = s->choice % (TDM_ACTIVATION_TANH + 1);
    return make_call(&c, o->dense, s->output_count, s->view_count - s->output_count);
}

const family dense_family = {operations, sizeof operations / sizeof *operations, call_dense};
