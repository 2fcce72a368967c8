/* The scatters, by three methods. In each, one thread adds all the terms of an element in an order
 * that the indices fix, and the time is linear in the size of `in`. */
#ifndef BACKENDS_CPU_SCATTER_H
#define BACKENDS_CPU_SCATTER_H

#include "backends/cpu/support/reduce.h"

typedef struct scatter {
    tdm_layer *self;
    const cpu_kernels *kernels;
    const tdm_operand *out, *in, *indices;
    double alpha;
    bool assigns; /* and has data of any type */
} scatter;

/* Sorts the indices, then totals each run of equal ones, or takes its last, a slice at a time.
 * Suits wide slices, and an `out` that is mostly left alone. */
tdm_status scatter_by_sorting(const scatter *problem);

/* For sums alone. Suits single elements. */
bool scatter_suits_tallies(const scatter *problem);
tdm_status scatter_by_tallies(const scatter *problem);

/* For a call that is `distinct`. */
void scatter_directly(const scatter *problem);

#endif
