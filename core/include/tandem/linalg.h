/* Products, factors, triangles and blocks. Part of <tandem/tandem.h>.
 *
 * Data is TDM_F32 or TDM_F64, the same throughout a call, unless stated. Matrices are the last two
 * axes. beta == 0 never reads the output, and alpha == 0 never reads the factors.
 */
#ifndef TANDEM_LINALG_H
#define TANDEM_LINALG_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Products ----
 * But for Khatri-Rao's, a dense product also takes factors that are all TDM_F16 or all TDM_BF16. It
 * then works in float, and its output has their type or TDM_F32. */

typedef enum tdm_triangle { TDM_LOWER = 1, TDM_UPPER } tdm_triangle; /* with the diagonal */

/* out = alpha a b + beta out, of shapes (.., m, n), (.., m, k) and (.., k, n). The leading axes of
 * `a` and `b` broadcast to those of `out`. */
tdm_status tdm_gemm(tdm_tensor out, double alpha, tdm_tensor a, tdm_tensor b, double beta);

typedef enum tdm_activation {
    TDM_ACTIVATION_NONE,
    TDM_ACTIVATION_RELU, /* maximum(x, 0), so NaN stays */
    TDM_ACTIVATION_GELU, /* x (1 + erf(x / sqrt 2)) / 2 */
    TDM_ACTIVATION_SIGMOID,
    TDM_ACTIVATION_TANH,
} tdm_activation;

/* out = activation(in weights + bias), with shapes as in tdm_gemm(). `bias` is an immediate, or has
 * the type of `out` and broadcasts to one row of it. */
tdm_status tdm_linear(tdm_tensor out, tdm_tensor in, tdm_tensor weights, tdm_tensor bias,
                      tdm_activation activation);

/* tdm_gemm() for each of `count` triples of rank 2, and any extents. The outputs must not overlap
 * one another. Evenly spaced views of the same tensors run as one batch. */
tdm_status tdm_gemm_list(size_t count, const tdm_tensor *outputs, double alpha, const tdm_tensor *a,
                         const tdm_tensor *b, double beta);

#define TDM_MAX_GEMM_LIST 4096 /* triples, or blocks of a block-diagonal matrix */

/* out = alpha a x + beta out, and out = alpha x y' + beta out. Vectors are the last axis, and
 * leading axes broadcast. For a matrix (m, n), the first has `out` of m and `x` of n, and the
 * second `x` of m and `y` of n. */
tdm_status tdm_gemv(tdm_tensor out, double alpha, tdm_tensor a, tdm_tensor x, double beta);
tdm_status tdm_ger(tdm_tensor out, double alpha, tdm_tensor x, tdm_tensor y, double beta);

/* out = alpha a a' + beta out, of shapes (.., n, n) and (.., n, k), in one triangle. The other
 * keeps its values. */
tdm_status tdm_syrk(tdm_tensor out, tdm_triangle triangle, double alpha, tdm_tensor a, double beta);

/* out[i q + k, j] = a[i, j] b[k, j], of shapes (p q, n), (p, n) and (q, n). */
tdm_status tdm_khatri_rao(tdm_tensor out, tdm_tensor a, tdm_tensor b);

/* From the `gradient` g at that result, with each output shaped like its factor:
 *
 *     a_gradient[i, j] = the sum over k of g[i q + k, j] b[k, j]
 *     b_gradient[k, j] = the sum over i of g[i q + k, j] a[i, j] */
tdm_status tdm_khatri_rao_gradient(tdm_tensor a_gradient, tdm_tensor b_gradient, tdm_tensor a,
                                   tdm_tensor b, tdm_tensor gradient);

/* ---- Factors and inverses ----
 * `out` and `in` have one shape, (.., n, n). A symmetric matrix is read from its lower triangle.
 * One that is not positive definite, or a triangle with a 0 or a subnormal number on its diagonal,
 * gives NaN, and the next tdm_sync() or tdm_read() gives TDM_ERR_DATA. */

/* The lower triangular L with L L' = in, and the inverse of that L. */
tdm_status tdm_cholesky(tdm_tensor out, tdm_tensor in);
tdm_status tdm_inverse_cholesky(tdm_tensor out, tdm_tensor in);

/* The inverse of a symmetric matrix, which is exactly symmetric too. */
tdm_status tdm_invert_positive_definite(tdm_tensor out, tdm_tensor in);

/* The inverse of one triangle of `in`, with zeros in the other. */
tdm_status tdm_invert_triangular(tdm_tensor out, tdm_tensor in, tdm_triangle triangle);

/* Solves a out = b, where `out` and `b` have the shape (.., n, m). Only one triangle of `a` counts,
 * and its leading axes broadcast. To solve out a = b, transpose all three and name the other
 * triangle. A fault's position counts the distinct triangles of `a`, not their repeats. */
tdm_status tdm_solve_triangular(tdm_tensor out, tdm_tensor a, tdm_triangle triangle, tdm_tensor b);

/* ---- Triangles, packed matrices and blocks ----
 * But for the product, these take data of any one type. */

/* One triangle of `in`, with zeros or its mirror image in the other. `out` has the same shape,
 * which for the second is square. */
tdm_status tdm_triangular(tdm_tensor out, tdm_tensor in, tdm_triangle triangle);
tdm_status tdm_symmetrize(tdm_tensor out, tdm_tensor in, tdm_triangle triangle);

/* A packed matrix of order n is a last axis of n (n + 1) / 2 values: the lower triangle, by rows.
 * So packed[.., i (i + 1) / 2 + j] = in[.., i, j] for j <= i, and unpacking puts the mirror image
 * or zeros above. For an upper triangle, transpose the full matrix. */
tdm_status tdm_pack(tdm_tensor packed, tdm_tensor in);
tdm_status tdm_unpack_symmetric(tdm_tensor out, tdm_tensor packed);
tdm_status tdm_unpack_triangular(tdm_tensor out, tdm_tensor packed);

/* A block-diagonal matrix D is a list of matrices of any extents, which add up to its own. These
 * give out = D, and out = alpha a D + beta out without multiplying by the zeros. Ranks are 2. */
tdm_status tdm_block_diagonal(tdm_tensor out, size_t count, const tdm_tensor *blocks);
tdm_status tdm_gemm_block_diagonal(tdm_tensor out, double alpha, tdm_tensor a, size_t count,
                                   const tdm_tensor *blocks, double beta);

#ifdef __cplusplus
}
#endif

#endif
