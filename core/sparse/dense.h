/* The elements of a dense matrix at a sparse one's entries. */
#ifndef CORE_SPARSE_DENSE_H
#define CORE_SPARSE_DENSE_H

#include "core/sparse/handle.h"

/* Flattens a matrix, and makes the places in it of some rows and columns. */
tdm_status locate(request *r, tdm_operand *places, tdm_operand *matrix, const tdm_operand at[2]);

/* Replaces x, which broadcasts to s or is an immediate, by an input with a value for each entry. */
tdm_status take_at_entries(request *r, tdm_operand *x, const sparse *s);

#endif
