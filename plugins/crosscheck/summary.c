/* Tallies the checks of each public function and each primitive, and writes them out. */
#include "plugins/crosscheck/summary.h"

#include <inttypes.h>
#include <math.h>

typedef struct checks {
    tally tally;
    uint64_t mismatches;
    double worst_share;
    double worst_relative_error;
} checks;

static void write_function(const checks *row)
{
    char share[32], digits[32] = "";
    tdm_format(share, sizeof share, "%.3g", row->worst_share);
    if (row->worst_relative_error > 0)
        tdm_format(digits, sizeof digits, ", %.1f digits kept",
                   fabs(log10(row->worst_relative_error)));
    fprintf(stderr, "  %-26s %8" PRIu64 " calls, worst error %s of tolerance%s%s%s\n",
            row->tally.name, row->tally.calls, share, digits, *row->tally.label ? ", in " : "",
            row->tally.label);
}

static void write_summary(void *state)
{
    summary *s = state;
    if (s->described)
        return;

    checks all = {0};
    for (size_t i = 0; i < s->functions.count; i++) {
        all.tally.calls += s->functions.rows[i]->calls;
        all.mismatches += ((const checks *)s->functions.rows[i])->mismatches;
    }
    fprintf(stderr, "tandem crosscheck: %" PRIu64 " calls, %" PRIu64 " mismatches\n",
            all.tally.calls, all.mismatches);

    tally_sort(&s->functions, NULL);
    for (size_t i = 0; i < s->functions.count; i++)
        if (s->functions.rows[i]->calls > 0)
            write_function((const checks *)s->functions.rows[i]);
}

void summary_open(summary *s)
{
    account_open(&s->account, write_summary, s);
    account_use(&s->account); /* even "0 calls" is worth knowing */
}

void summary_close(summary *s)
{
    account_close(&s->account);
    tally_free(&s->functions);
    tally_free(&s->primitives);
}

tdm_status summary_expect(summary *s, const tdm_call *call, const char *label)
{
    const char *primitive = tdm_describe_primitive(call->primitive)->name;
    lock_accounts();
    s->rows[0] = tally_row(&s->functions, sizeof(checks), call->function, label);
    s->rows[1] = tally_row(&s->primitives, sizeof(checks), primitive, "");
    unlock_accounts();
    return s->rows[0] && s->rows[1] ? TDM_OK : TDM_ERR_MEMORY;
}

void summary_count(summary *s, const verdict *v)
{
    lock_accounts();
    s->described = false;
    for (int i = 0; i < 2; i++) {
        checks *row = s->rows[i];
        row->tally.calls++;
        row->mismatches += v->bad_count > 0;
        row->worst_share = fmax(row->worst_share, v->share);
        row->worst_relative_error = fmax(row->worst_relative_error, v->relative_error);
    }
    unlock_accounts();
}

static void describe_primitive(const summary *s, const char *name, FILE *file)
{
    const checks *row = tally_find(&s->primitives, name, "");
    if (!row || row->tally.calls == 0) {
        fprintf(file, "%-26s  not run\n", name);
        return;
    }
    char share[32];
    tdm_format(share, sizeof share, "%.3g", row->worst_share);
    fprintf(file, "%-26s %8" PRIu64 " %11" PRIu64 "  %s\n", name, row->tally.calls, row->mismatches,
            share);
}

void summary_describe(summary *s, FILE *file)
{
    lock_accounts();
    s->described = true;
    if (s->primitives.count > 0) {
        fprintf(file, "%-26s %8s %11s  %s\n", "primitive", "calls", "mismatches",
                "worst error / tolerance");
        for (tdm_primitive p = 0; tdm_describe_primitive(p); p++)
            describe_primitive(s, tdm_describe_primitive(p)->name, file);
    }
    unlock_accounts();
}
