/* Gathers, scatters and their kin. Part of <tandem/tandem.h>.
 *
 * Indices are TDM_I32, TDM_I64 or TDM_U8, and -1 means none. Any other index out of range acts as
 * -1, and the next tdm_sync() or tdm_read() gives TDM_ERR_DATA. `out` and `in` have one type, which
 * is TDM_F32 or TDM_F64 where values are added. Their shapes differ only on `axis`, if any.
 */
#ifndef TANDEM_INDEXING_H
#define TANDEM_INDEXING_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* out[.., i, ..] = in[.., indices[i], ..], or 0 for none; and the same as += alpha.
 * `indices` is as long on the axis as `out`. A vector picks whole rows or columns, and a tensor of
 * the same rank, which broadcasts on the other axes, picks single elements. */
tdm_status tdm_gather(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices);
tdm_status tdm_gather_add(tdm_tensor out, double alpha, tdm_tensor in, int axis,
                          tdm_tensor indices);

/* out[.., indices[i], ..] = in[.., i, ..], where the last of repeated indices wins; and the same as
 * += alpha, where they add up. `indices` goes with `in`, as above with `out`. */
tdm_status tdm_scatter(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices);
tdm_status tdm_scatter_add(tdm_tensor out, double alpha, tdm_tensor in, int axis,
                           tdm_tensor indices);

/* out[i] = in[at[i, 0], at[i, 1], ..], and out[at[i, 0], at[i, 1], ..] += alpha in[i]. `at` has a
 * row for each element of the vector, and a column for each axis of the other tensor. */
tdm_status tdm_lookup(tdm_tensor out, tdm_tensor in, tdm_tensor at);
tdm_status tdm_add_at(tdm_tensor out, double alpha, tdm_tensor in, tdm_tensor at);

/* out[.., i, ..] = the sum of in[.., k, ..] for starts[i] <= k < stops[i]. Those are vectors of
 * indices, as long as the axis of `out`. A range with starts[i] >= stops[i] is empty. Any other
 * that leaves the axis acts so, and is reported. */
tdm_status tdm_sum_ranges(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor starts,
                          tdm_tensor stops);

/* What lies beyond the ends of an axis: zeros, the nearest position, or the axis over again. */
typedef enum tdm_edge { TDM_EDGE_ZERO = 1, TDM_EDGE_CLAMP, TDM_EDGE_WRAP } tdm_edge;

/* out[.., i, ..] = in[.., start + i, ..], for any start and any extent of `out`. TDM_ERR_SHAPE if
 * the edge would repeat an empty axis. */
tdm_status tdm_shift(tdm_tensor out, tdm_tensor in, int axis, int64_t start, tdm_edge edge);

/* Fills `out` with whole copies of `in`, converted as by tdm_copy(). So each extent of `in`
 * divides that of `out`, counting axes from the last. The rank of `out` and the number of
 * repeated axes add up to at most TDM_MAX_RANK. */
tdm_status tdm_tile(tdm_tensor out, tdm_tensor in);

#ifdef __cplusplus
}
#endif

#endif
