/* Gathers, scatters and their kin. Part of <tandem/tandem.h>. */
#ifndef TANDEM_INDEXING_H
#define TANDEM_INDEXING_H

#include <tandem/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Indexing ----
 * Indices are TDM_I32, TDM_I64 or TDM_U8. A vector of them picks whole rows or columns, and a
 * tensor of the data's rank picks single elements. -1 means none. Any other index out of range acts
 * as -1, and the next tdm_sync() or tdm_read() reports it. Functions that only move data take any
 * one type. */

/* out[.., i, ..] = in[.., indices[i], ..], or 0 for none; and the same as += alpha. */
tdm_status tdm_gather(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices);
tdm_status tdm_gather_add(tdm_tensor out, double alpha, tdm_tensor in, int axis,
                          tdm_tensor indices);

/* out[.., indices[i], ..] = in[.., i, ..], where the last of repeated indices wins; and the same as
 * += alpha, where they add up. */
tdm_status tdm_scatter(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor indices);
tdm_status tdm_scatter_add(tdm_tensor out, double alpha, tdm_tensor in, int axis,
                           tdm_tensor indices);

/* out[i] = in[at[i, 0], at[i, 1], ..], and out[at[i, 0], at[i, 1], ..] += alpha in[i]. `at` has a
 * row for each element, and a column for each axis. */
tdm_status tdm_lookup(tdm_tensor out, tdm_tensor in, tdm_tensor at);
tdm_status tdm_add_at(tdm_tensor out, double alpha, tdm_tensor in, tdm_tensor at);

/* out[.., i, ..] = the sum of in[.., k, ..] for starts[i] <= k < stops[i]. A range with
 * starts[i] >= stops[i] is empty. Any other that leaves the axis acts so, and is reported. */
tdm_status tdm_sum_ranges(tdm_tensor out, tdm_tensor in, int axis, tdm_tensor starts,
                          tdm_tensor stops);

/* What lies beyond the ends of an axis: zeros, the nearest position, or the axis over again. */
typedef enum tdm_edge { TDM_EDGE_ZERO = 1, TDM_EDGE_CLAMP, TDM_EDGE_WRAP } tdm_edge;

/* out[.., i, ..] = in[.., start + i, ..], for any start and any extent of `out`. */
tdm_status tdm_shift(tdm_tensor out, tdm_tensor in, int axis, int64_t start, tdm_edge edge);

/* Fills `out` with whole copies of `in`, converted as by tdm_copy(). Its rank and the number of
 * repeated axes add up to at most TDM_MAX_RANK. */
tdm_status tdm_tile(tdm_tensor out, tdm_tensor in);

#ifdef __cplusplus
}
#endif

#endif
