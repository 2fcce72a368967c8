/* A step in words, for the report of a disagreement. */
#include "tests/differential/step.h"

#include <inttypes.h>

static void write_list(FILE *file, const char *name, int count, const int64_t *list)
{
    fprintf(file, " %s (", name);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%" PRId64, i > 0 ? ", " : "", list[i]);
    fputc(')', file);
}

static void describe_view(view v, const pool *p, FILE *file)
{
    const tdm_tensor *t = &v.tensor;
    if (!v.store) {
        fprintf(file, "the immediate %.17g\n", t->immediate);
        return;
    }
    fputs(tdm_dtype_name(t->type), file);
    write_list(file, "shape", t->rank, t->shape);
    write_list(file, "strides", t->rank, t->strides);
    fprintf(file, " at %" PRId64 " of store %d\n", t->offset, (int)(v.store - p->stores));
}

static void describe_window(const tdm_window *w, FILE *file)
{
    fputs("  window:", file);
    write_list(file, "taps", TDM_MAX_WINDOW_RANK, w->taps);
    write_list(file, "stride", TDM_MAX_WINDOW_RANK, w->stride);
    write_list(file, "dilation", TDM_MAX_WINDOW_RANK, w->dilation);
    write_list(file, "padding", TDM_MAX_WINDOW_RANK, w->padding);
    write_list(file, "overhang", TDM_MAX_WINDOW_RANK, w->overhang);
    fprintf(file, " groups %" PRId64 "%s\n", w->groups,
            w->counts_padding ? ", counting padding" : "");
}

void describe_step(const step *s, const pool *p, FILE *file)
{
    static const char *const formats[] = {"CSR", "CSC", "stored rows", "stored columns"};

    if (s->operation->formula)
        fprintf(file, "  formula: %s\n", s->operation->formula);
    for (int i = 0; i < s->view_count; i++) {
        fputs(i < s->output_count ? "  output: " : "  input: ", file);
        describe_view(s->views[i], p, file);
    }
    for (const tdm_sparse *m = s->matrices; m < s->matrices + s->matrix_count; m++) {
        fprintf(file, "  sparse: %s", tdm_dtype_name(m->type));
        write_list(file, "shape", 2, m->shape);
        fprintf(file, " %s with %" PRId64 " entries\n", formats[m->format - TDM_CSR], m->entries);
    }
    if (s->window.size > 0)
        describe_window(&s->window, file);
    fprintf(file, "  numbers %.17g, %.17g, %.17g; axis %d; choice %d\n", s->numbers[0],
            s->numbers[1], s->numbers[2], s->axis, s->choice);
}
