#include "tests/crosscheck/tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tally tally_of(tdm_primitive primitive)
{
    char table[8192] = "", start[64];
    FILE *file = fmemopen(table, sizeof table - 1, "w");
    ck_assert_ptr_nonnull(file);
    tdm_layer_describe(tdm_outermost_layer(ctx), file);
    fclose(file);

    /* "not run" reads as zeros. */
    int length = snprintf(start, sizeof start, "\n%s ", tdm_describe_primitive(primitive)->name);
    char *at = strstr(table, start);
    tally t = {0};
    if (at) {
        t.calls = strtoll(at + length, &at, 10);
        t.mismatches = strtoll(at, &at, 10);
        t.worst_share = strtod(at, NULL);
    }
    return t;
}

void close_with_totals(const char *title, tdm_dtype type)
{
    tally all = {0};
    const char *worst = "none";
    for (tdm_primitive p = 0; tdm_describe_primitive(p); p++) {
        tally t = tally_of(p);
        all.calls += t.calls;
        all.mismatches += t.mismatches;

        /* A formula's share is 1 wherever two right results are neighbours, which says little. */
        if (p != TDM_MAP && t.worst_share > all.worst_share) {
            all.worst_share = t.worst_share;
            worst = tdm_describe_primitive(p)->name;
        }
    }
    printf("# %s, %s, %s: %" PRId64 " calls, %" PRId64
           " mismatches; worst error %.3g of tolerance in formulas, else %.3g (%s)\n",
           tested_backend, title, tdm_dtype_name(type), all.calls, all.mismatches,
           tally_of(TDM_MAP).worst_share, all.worst_share, worst);

    const char *text = close_context();
    ck_assert_msg(all.calls > 0 && all.mismatches == 0, "%.1000s", text);
}
