#include "plugins/profile/table.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_NAME_WIDTH = 8 };

static const double MEBIBYTE = 1 << 20;

static int slowest_first(const void *left, const void *right)
{
    const figures *x = *(figures *const *)left, *y = *(figures *const *)right;
    return (x->nanoseconds < y->nanoseconds) - (x->nanoseconds > y->nanoseconds);
}

/* A dash stands for a figure that does not apply. */
static void write_figure(FILE *file, int width, int decimals, double value, bool applies)
{
    char figure[64] = "-";
    if (applies)
        tdm_format(figure, sizeof figure, "%.*f", decimals, value);
    fprintf(file, " %*s", width, figure);
}

static void write_row(FILE *file, const figures *row, int name_width, int64_t all_nanoseconds)
{
    double time = (double)row->nanoseconds;
    fprintf(file, "  %-*s %8" PRIu64, name_width, row->tally.name, row->tally.calls);
    write_figure(file, 10, 3, time / 1e6, true);
    write_figure(file, 5, 1, 100 * time / (double)all_nanoseconds, all_nanoseconds > 0);
    write_figure(file, 10, 3, (double)row->longest / 1e6, true);
    write_figure(file, 7, 1, row->work.bytes / time, time > 0);
    write_figure(file, 8, 1, row->work.flops / time, time > 0 && row->work.flops > 0);
    write_figure(file, 8, 1, (double)row->peak_bytes / MEBIBYTE, true);
    fprintf(file, "%s%s\n", *row->tally.label ? "  " : "", row->tally.label);
}

void write_table(FILE *file, tally_table *table, const char *backend)
{
    figures all = {0};
    int name_width = LEAST_NAME_WIDTH;
    bool has_labels = false;
    for (size_t i = 0; i < table->count; i++) {
        const figures *row = (const figures *)table->rows[i];
        all.tally.calls += row->tally.calls;
        all.nanoseconds += row->nanoseconds;
        if (row->peak_bytes > all.peak_bytes)
            all.peak_bytes = row->peak_bytes;
        if ((int)strlen(row->tally.name) > name_width)
            name_width = (int)strlen(row->tally.name);
        has_labels |= *row->tally.label != '\0';
    }

    char totals[128];
    tdm_format(totals, sizeof totals, "%.3f ms, peak memory %.1f MiB (%zu bytes)",
               (double)all.nanoseconds / 1e6, (double)all.peak_bytes / MEBIBYTE, all.peak_bytes);
    fprintf(file, "tandem profile: %" PRIu64 " calls on %s, %s\n", all.tally.calls, backend,
            totals);
    fprintf(file, "  %-*s %8s %10s %5s %10s %7s %8s %8s%s\n", name_width, "function", "calls", "ms",
            "%", "longest ms", "GB/s", "GFLOP/s", "peak MiB", has_labels ? "  label" : "");
    tally_sort(table, slowest_first);
    for (size_t i = 0; i < table->count; i++)
        if (table->rows[i]->calls > 0)
            write_row(file, (const figures *)table->rows[i], name_width, all.nanoseconds);
}
