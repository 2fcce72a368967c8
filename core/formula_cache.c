#include "core/formula_cache.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct cached_formula {
    struct cached_formula *next;
    formula *formula;
    blend_kind blend;
    char text[];
} cached_formula;

tdm_status find_formula(formula_cache *cache, const char *text, blend_kind blend,
                        const formula **found)
{
    size_t length = strnlen(text, TDM_MAX_FORMULA_LENGTH + 1);
    if (length > TDM_MAX_FORMULA_LENGTH)
        return tdm_fail(TDM_ERR_FORMULA, "the formula is longer than %d bytes",
                        TDM_MAX_FORMULA_LENGTH);

    cached_formula **bucket = &cache->buckets[hash_bytes(0, text, length) % FORMULA_BUCKETS];
    cached_formula *entry = *bucket;
    while (entry && (entry->blend != blend || strcmp(entry->text, text) != 0))
        entry = entry->next;

    if (!entry) {
        formula *compiled = NULL;
        TRY(compile_formula(text, blend, &compiled));
        entry = malloc(sizeof *entry + length + 1);
        if (!entry) {
            free(compiled);
            return tdm_fail(TDM_ERR_MEMORY, "out of host memory");
        }
        entry->next = *bucket;
        entry->formula = compiled;
        entry->blend = blend;
        memcpy(entry->text, text, length + 1);
        *bucket = entry;
        cache->count++;
    }
    *found = entry->formula;
    return TDM_OK;
}

void limit_formulas(formula_cache *cache)
{
    if (cache->count > 2 * FORMULA_BUCKETS)
        clear_formulas(cache);
}

void clear_formulas(formula_cache *cache)
{
    for (int i = 0; i < FORMULA_BUCKETS; i++) {
        while (cache->buckets[i]) {
            cached_formula *entry = cache->buckets[i];
            cache->buckets[i] = entry->next;
            free(entry->formula);
            free(entry);
        }
    }
    cache->count = 0;
}
