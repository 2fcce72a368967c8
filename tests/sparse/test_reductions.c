/* Reductions, which see only the entries. */
#include <inttypes.h>
#include <math.h>

#include "tests/sparse/sample.h"

enum { BOTH_AXES = 2 };

static bool can_reduce(const sample *t, int axis)
{
    return axis == BOTH_AXES || !is_vast(t->m.shape[!axis]);
}

static dense reduced(const sample *t, tdm_dtype type, int axis)
{
    return output(type, axis == 1 ? t->m.shape[0] : 1, axis == 0 ? t->m.shape[1] : 1, 0);
}

START_TEST(sums_and_dots_reduce_either_axis_or_both)
{
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        for (int axis = 0; axis <= BOTH_AXES; axis++) {
            if (!can_reduce(&t, axis))
                continue;
            dense b = broadcast_input(&t, pick(4) ? t.s.type : TDM_I32);
            dense sum = reduced(&t, pick(4) ? t.s.type : TDM_F64, axis);
            dense dot = reduced(&t, t.s.type, axis);
            for (const entry *e = t.m.entries; e < t.m.entries + t.m.count; e++) {
                *cell(&sum, e->at[0], e->at[1]) += e->value;
                *cell(&dot, e->at[0], e->at[1]) += e->value * *cell(&b, e->at[0], e->at[1]);
            }
            expect_dense(tdm_sparse_sum(axis == BOTH_AXES ? row_of(&sum) : sum.view, t.s), &sum);
            expect_dense(tdm_sparse_dot(dot.view, t.s, b.view), &dot);
        }
    }
}
END_TEST

START_TEST(norms_reduce_either_axis_or_both)
{
    static const double powers[] = {0, 1, 2, 3, INFINITY};
    for (sample t = {.up_to = LARGE}; next_sample(&t);) {
        for (int axis = 0; axis <= BOTH_AXES; axis++) {
            if (!can_reduce(&t, axis))
                continue;
            double p = PICK(powers);
            dense out = reduced(&t, t.s.type, axis);
            for (const entry *e = t.m.entries; e < t.m.entries + t.m.count; e++) {
                double *norm = cell(&out, e->at[0], e->at[1]);
                double size = fabs(e->value);
                *norm = isinf(p) ? fmax(*norm, size) : *norm + (size == 0 ? 0 : pow(size, p));
            }

            /* A power and a root, around a sum that may take its runs in turn. */
            bool rounds = p > 0 && !isinf(p);
            double terms = (double)t.m.count + 1;
            allow_roundings(rounds ? 8 + (fmin(terms, TDM_LONGEST_RUN) + log2(terms)) / 2 : 0);
            double *norms = out.twin.data;
            for (int64_t i = 0; rounds && i < out.twin.count; i++)
                norms[i] = pow(norms[i], 1 / p);
            expect_dense(tdm_sparse_norm(out.view, t.s, p), &out);
        }
    }
}
END_TEST

/* All negative, so that no absent 0 may win, and with ties, -inf and NaN however long the line. */
static tdm_sparse with_peaks(sample *t)
{
    for (entry *e = t->m.entries; e < t->m.entries + t->m.count; e++) {
        int64_t rarity = 4 + t->m.count / 16;
        e->value = pick(4) == 0 ? -INFINITY : pick(rarity) == 0 ? -1 : e->value - 5;
        e->value = pick(4 * rarity) == 0 ? NAN : e->value;
    }
    return upload(t->s.type, t->s.format, t->m);
}

START_TEST(argmax_takes_the_first_nan_or_else_the_first_greatest_entry)
{
    for (sample t = {.up_to = ALL_LARGE}; next_sample(&t);) {
        tdm_sparse s = pick(3) ? with_peaks(&t) : t.s;
        for (int axis = 0; axis < 2; axis++) {
            if (!can_reduce(&t, axis))
                continue;
            const entry **best = borrow(t.m.shape[!axis], sizeof(void *));
            for (const entry *e = t.m.entries; e < t.m.entries + t.m.count; e++) {
                const entry **b = &best[e->at[!axis]];
                if (!*b || (!isnan((*b)->value) && !(e->value <= (*b)->value)))
                    *b = e;
            }

            dense out = reduced(&t, pick(2) || is_vast(t.m.shape[axis]) ? TDM_I64 : TDM_I32, axis);
            for (int64_t i = 0; i < out.twin.count; i++)
                *cell(&out, i, i) = best[i] ? (double)best[i]->at[axis] : -1;
            expect_dense(tdm_sparse_argmax(out.view, s, pick(2) ? axis : axis - 2), &out);

            /* A double cannot tell neighbours near 2^60 apart. */
            const int64_t *exact = read_integers(out.view);
            for (int64_t i = 0; i < out.twin.count; i++)
                require(!best[i] || exact[i] == best[i]->at[axis], "argmax gives %" PRId64,
                        exact[i]);
        }
    }
}
END_TEST

static void expect_closeness(tdm_sparse a, tdm_sparse b, double absolute, bool close)
{
    dense out = output(TDM_I32, 1, 1, 0);
    *cell(&out, 0, 0) = close;
    expect_dense(tdm_sparse_all_close(row_of(&out), a, b, 0, absolute), &out);
}

START_TEST(closeness_takes_0_where_there_is_no_entry)
{
    for (sample t = {.up_to = MEDIUM}; next_sample(&t);) {
        model same = pruned(t.m);
        expect_closeness(t.s, upload_any(pick(2) ? TDM_F32 : TDM_F64, &same), 0, true);
        if (t.m.shape[0] == 0 || t.m.shape[1] == 0)
            continue;

        /* One position is off by 1, and the sample may or may not have an entry there. */
        model off = pruned(t.m);
        int64_t row = pick(t.m.shape[0]);
        append(&off, row, pick(t.m.shape[1]), 1);
        off = settled(off);
        tdm_sparse b = upload_any(t.s.type, &off);
        expect_closeness(t.s, b, 0.5, false);
        expect_closeness(b, t.s, 0.5, false);
        expect_closeness(t.s, b, 1, true);
    }
}
END_TEST

void run_reduction_tests(void)
{
    run_test(sums_and_dots_reduce_either_axis_or_both);
    run_test(norms_reduce_either_axis_or_both);
    run_test(argmax_takes_the_first_nan_or_else_the_first_greatest_entry);
    run_test(closeness_takes_0_where_there_is_no_entry);
}
