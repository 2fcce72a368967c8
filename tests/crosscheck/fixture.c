/* Contexts, captured reports and seeded data for the tests of cross-checking. */
#include "tests/crosscheck/fixture.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/element.h"
#include "backends/common/random.h"

tdm_context *ctx;
const char *tested_backend;

/* The stream is replaced and its descriptor left alone, so that a sanitizer can still be heard.
 * The replacement is never closed: a C++ library that loads meanwhile keeps it until exit. */
static FILE *true_stderr;
static FILE *capture;
static char captured[1 << 22];
static uint64_t draws;

void open_context(const char *plugins, const char *format, ...)
{
    if (true_stderr) /* A failed test left its context open. */
        close_context();

    char backend[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(backend, sizeof backend, format, arguments);
    va_end(arguments);

    if (!capture)
        capture = fmemopen(captured, sizeof captured - 1, "w");
    ck_assert_ptr_nonnull(capture);
    rewind(capture);
    memset(captured, 0, strlen(captured));
    true_stderr = stderr;
    stderr = capture;
    draws = 0;
    assert_ok(tdm_open(&ctx, backend, plugins));
}

tdm_dtype open_for_row(int row)
{
    open_context("crosscheck:against=reference", "%s", tested_backend);
    return row % 2 ? TDM_F64 : TDM_F32;
}

const char *close_context(void)
{
    tdm_close(ctx);
    ctx = NULL;
    fflush(capture);
    stderr = true_stderr;
    true_stderr = NULL;
    return captured;
}

void close_without_mismatches(void)
{
    const char *text = close_context();
    ck_assert_msg(strstr(text, " calls, 0 mismatches\n") && !strstr(text, ": 0 calls"), "%.1000s",
                  text);
}

int occurrences(const char *text, const char *words)
{
    int count = 0;
    for (const char *at = strstr(text, words); at; at = strstr(at + 1, words))
        count++;
    return count;
}

double random_between(double low, double high)
{
    random_block bits = philox(1, 0, draws++);
    double u = unit_double(bits.words[0], bits.words[1]);
    return low * (1 - u) + high * u;
}

tdm_tensor matrix_of(tdm_dtype type, int64_t rows, int64_t cols, const double *values)
{
    size_t bytes = rows * cols * tdm_dtype_size(type);
    void *data = malloc(bytes + 1);
    for (int64_t i = 0; i < rows * cols; i++)
        store_real(data, type, i, values[i]);

    tdm_tensor t = tdm_matrix(ctx, type, rows, cols);
    tdm_status status = tdm_write(t, data, bytes);
    free(data);
    assert_ok(status);
    return t;
}

tdm_tensor random_matrix(tdm_dtype type, int64_t rows, int64_t cols, double low, double high)
{
    double *values = calloc(rows * cols + 1, sizeof *values);
    for (int64_t i = 0; i < rows * cols; i++)
        values[i] = random_between(low, high);
    tdm_tensor t = matrix_of(type, rows, cols, values);
    free(values);
    return t;
}

tdm_tensor random_indices(int64_t length, int64_t extent)
{
    return tdm_reshape(random_matrix(TDM_I32, 1, length, 0, (double)extent), 1, &length);
}

tdm_tensor as_images(tdm_tensor matrix, int64_t side)
{
    return tdm_reshape(matrix, 4, (int64_t[]){matrix.shape[0], -1, side, side});
}

tdm_sparse thinned(tdm_tensor dense, double share)
{
    tdm_tensor kept = random_matrix(dense.type, dense.shape[0], dense.shape[1], 0, 1);
    assert_ok(tdm_eval(kept, "a < b ? c : 0", TDM_LIST(kept, tdm_scalar(share), dense)));
    return tdm_sparse_from_dense(TDM_CSR, kept);
}

void run_on_each_backend(const char *subject, void (*run_tests)(void))
{
    static const char *const backends[] = {"cpu", "cuda"};
    for (int i = 0; i < LENGTH_OF(backends); i++) {
        char name[64];
        tested_backend = backends[i];
        snprintf(name, sizeof name, "%s on %s", subject, tested_backend);
        begin_backend_group(name, tested_backend);
        run_tests();
    }
}
