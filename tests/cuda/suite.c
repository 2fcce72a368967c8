#include "tests/cuda/suite.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

tdm_context *ctx;

void open_context(const char *backend, const char *plugins)
{
    close_context();
    assert_ok(tdm_open(&ctx, backend, plugins));
}

void close_context(void)
{
    tdm_close(ctx);
    ctx = NULL;
}

static char root[] = "/tmp/tandem-cuda-XXXXXX";

bool begin_caches(void)
{
    return mkdtemp(root) != NULL;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void remove_caches(void)
{
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *use_empty_cache(void)
{
    static char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%s/XXXXXX", root);
    ck_assert(mkdtemp(directory) && setenv("TANDEM_CACHE", directory, 1) == 0);
    return directory;
}

static int list_files(const char *directory, char first[PATH_MAX])
{
    glob_t found;
    snprintf(first, PATH_MAX, "%s/*", directory);
    int count = glob(first, 0, NULL, &found) == 0 ? (int)found.gl_pathc : 0;
    if (count > 0)
        snprintf(first, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

int count_files(const char *directory)
{
    char first[PATH_MAX];
    return list_files(directory, first);
}

const char *only_file(const char *directory)
{
    static char first[PATH_MAX];
    ck_assert_int_eq(list_files(directory, first), 1);
    return first;
}

pid_t start_child(bool (*job)(void))
{
    pid_t child = fork();
    if (child == 0)
        _exit(job() ? EXIT_SUCCESS : EXIT_FAILURE);
    ck_assert_int_gt(child, 0);
    return child;
}

bool wait_for(pid_t child)
{
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

static void make_calls(int64_t rows, int64_t cols, int64_t skip, double scalar)
{
    tdm_tensor storage = tdm_matrix(ctx, TDM_F32, rows, cols + skip);
    tdm_tensor row = tdm_matrix(ctx, TDM_F32, 1, cols);
    tdm_tensor column = tdm_matrix(ctx, TDM_F32, rows, 1);
    tdm_tensor x = tdm_slice(storage, 1, skip, skip + cols);

    const tdm_tensor inputs[] = {x, skip % 2 ? row : column, tdm_scalar(scalar)};
    assert_ok(tdm_eval(x, "(a + b) * c", 3, inputs));
    assert_ok(tdm_sum(row, x));
    assert_ok(tdm_sum(column, x));
    assert_ok(tdm_free(column));
    assert_ok(tdm_free(row));
    assert_ok(tdm_free(storage));
}

void assert_shapes_share_kernels(const char *backend, const char *plugins)
{
    const char *cache = use_empty_cache();
    open_context(backend, plugins);
    make_calls(64, 64, 0, 1);
    int kernels = count_files(cache);
    ck_assert_int_ge(kernels, 3);

    const int64_t sizes[] = {2, 3, 10, 33, 128, 1000};
    for (int i = 0; i < LENGTH_OF(sizes); i++)
        for (int j = 0; j < LENGTH_OF(sizes); j++)
            make_calls(sizes[i], sizes[j], (i + j) % 4, i * 0.37 - j);
    ck_assert_int_eq(count_files(cache), kernels);
    close_context();
}
