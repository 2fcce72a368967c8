/* A context's compiled formulas, by their text. */
#ifndef CORE_FORMULA_CACHE_H
#define CORE_FORMULA_CACHE_H

#include "core/formula/compiler.h"

enum { FORMULA_BUCKETS = 512, RECENT_FORMULA_BITS = 8 };

/* Starts zeroed. */
typedef struct formula_cache {
    struct cached_formula *buckets[FORMULA_BUCKETS];
    struct cached_formula *recent[1 << RECENT_FORMULA_BITS]; /* by the address of the text */
    int count;
} formula_cache;

/* The result lasts as long as `spare`, and until the cache is limited or cleared. This never fails
 * for want of memory, since a call may have written to its outputs by now. */
tdm_status find_formula(formula_cache *cache, const char *text, blend_kind blend,
                        formula_room *spare, const formula **found);

/* The same if this text was lately found at this address, which needs no hash of it. Else NULL. */
const formula *recall_formula(const formula_cache *cache, const char *text, blend_kind blend);

/* Clears a cache that has outgrown its buckets, as when a program prints numbers into formulas. */
void limit_formulas(formula_cache *cache);
void clear_formulas(formula_cache *cache);

#endif
