#include "core/formula/cache.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct cached_formula {
    struct cached_formula *next;
    formula *formula;
    blend_kind blend;
    char text[];
} cached_formula;

static bool matches(const cached_formula *entry, const char *text, blend_kind blend)
{
    return entry->blend == blend && strcmp(entry->text, text) == 0;
}

static size_t recent_place(const char *text)
{
    return (uintptr_t)text * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RECENT_FORMULA_BITS);
}

const formula *recall_formula(const formula_cache *cache, const char *text, blend_kind blend)
{
    const cached_formula *entry = cache->recent[recent_place(text)];
    return entry && matches(entry, text, blend) ? entry->formula : NULL;
}

tdm_status find_formula(formula_cache *cache, const char *text, blend_kind blend,
                        formula_room *spare, const formula **found)
{
    *found = recall_formula(cache, text, blend);
    if (*found)
        return TDM_OK;

    size_t length = strnlen(text, TDM_MAX_FORMULA_LENGTH + 1);
    if (length > TDM_MAX_FORMULA_LENGTH)
        return tdm_fail(TDM_ERR_FORMULA, "the formula is longer than %d bytes",
                        TDM_MAX_FORMULA_LENGTH);

    cached_formula **bucket = &cache->buckets[hash_bytes(0, text, length) % FORMULA_BUCKETS];
    cached_formula *entry = *bucket;
    while (entry && !matches(entry, text, blend))
        entry = entry->next;

    cache->recent[recent_place(text)] = entry;
    *found = entry ? entry->formula : &spare->formula;
    if (entry)
        return TDM_OK;
    TRY(compile_formula(text, blend, spare));

    formula *copy = copy_formula(*found);
    entry = copy ? malloc(sizeof *entry + length + 1) : NULL;
    if (!entry) {
        free(copy);
        return TDM_OK;
    }
    entry->next = *bucket;
    entry->formula = copy;
    entry->blend = blend;
    memcpy(entry->text, text, length + 1);
    *bucket = cache->recent[recent_place(text)] = entry;
    cache->count++;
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
    memset(cache->recent, 0, sizeof cache->recent);
    cache->count = 0;
}
