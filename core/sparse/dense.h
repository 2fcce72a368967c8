/* The elements of a dense matrix at a sparse one's entries. */
#ifndef CORE_SPARSE_DENSE_H
#define CORE_SPARSE_DENSE_H

#include "core/sparse/handle.h"

/* Flattens a matrix, and makes the places in it of some rows and columns. */
tdm_status locate(request *r, tdm_operand *places, tdm_operand *matrix, const tdm_operand at[2]);

/* Finds the values of s in a dense matrix of its shape, along axis 0 of `dense` and `values`. */
tdm_status locate_entries(request *r, tdm_operand *places, tdm_operand *dense, tdm_operand *values,
                          const sparse *s);

/* out = beta out, and then TDM_SCATTER or TDM_SCATTER_ADD of the entries. */
tdm_status write_entries(request *r, tdm_primitive scatter, const tdm_operand *out, double alpha,
                         sparse in, double beta);

/* Replaces x, which broadcasts to s or is an immediate, by an input with a value for each entry. */
tdm_status take_at_entries(request *r, tdm_operand *x, const sparse *s);

#endif
