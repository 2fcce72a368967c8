/* An object's stored elements on the host, in row-major order, whatever its kind. */
#ifndef TOOLS_ELEMENTS_H
#define TOOLS_ELEMENTS_H

#include <float.h>
#include <tandem/tandem.h>

/* It holds every value of every type exactly. */
typedef long double number;
_Static_assert(LDBL_MANT_DIG >= 64, "long double must hold any int64_t");

/* An object's type and shape. A packed matrix has those of its vector. */
typedef struct outline {
    tdm_dtype type;
    int rank;
    int64_t shape[TDM_MAX_RANK];
} outline;

typedef struct element {
    int64_t position; /* row-major */
    number value;
} element;

typedef struct elements {
    outline outline;
    int64_t count;         /* that are stored; the rest are 0 */
    void *dense;           /* all of them, in their own type; or else */
    struct entry *entries; /* some */
} elements;

outline outline_of(const tdm_object *object);

/* Complains if it fails. Free the elements either way. */
bool fetch_elements(elements *e, const tdm_object *object);
void free_elements(elements *e);

element element_at(const elements *e, int64_t i);

/* Lists look like "[2, 3]". A number gets the digits that tell it from the others of its type. */
void print_extents(const outline *o);
void print_indices(const outline *o, int64_t position);
void print_number(number value, tdm_dtype type);

#endif
