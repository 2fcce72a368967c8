#include "tests/faults/stops.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tandem/backend.h>
#include <unistd.h>

enum { MOST_ELEMENTS = 1024, MOST_ENTRIES = 64 };

const tour_stop tour[] = {
    {"tensors", walk_tensors},
    {"transfers", walk_transfers},
    {"host memory", walk_host_memory},
    {"formulas", walk_formulas},
    {"reductions", walk_reductions},
    {"ranking", walk_ranking},
    {"products", walk_products},
    {"factors", walk_factors},
    {"triangles", walk_triangles},
    {"indexing", walk_indexing},
    {"random", walk_random},
    {"recording", walk_recording},
    {"sparse import", walk_sparse_import},
    {"sparse patterns", walk_sparse_patterns},
    {"sparse values", walk_sparse_values},
    {"sparse products", walk_sparse_products},
    {"sparse reductions", walk_sparse_reductions},
    {"convolution", walk_convolution},
    {"pooling", walk_pooling},
    {"normalization", walk_normalization},
    {"losses", walk_losses},
    {"sequences", walk_sequences},
    {"optimizers", walk_optimizers},
    {"npy", walk_npy},
    {"matrix market", walk_matrix_market},
    {"kaldi", walk_kaldi},
    {"bmat", walk_bmat},
    {"tables", walk_tables},
};

static tdm_status first_of(tdm_status earlier, tdm_status later)
{
    return earlier != TDM_OK ? earlier : later;
}

/* A stop that outgrows the trip is a mistake in the tests. */
static int next_place(int *count, int most)
{
    if (*count == most)
        abort();
    return (*count)++;
}

/* ---- Digests ---- */

/* FNV-1a. */
static void mix(uint64_t *digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *digest = (*digest ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
}

static tdm_status mix_tensor(uint64_t *digest, tdm_tensor x)
{
    double values[MOST_ELEMENTS];
    size_t size = tdm_count(x) * tdm_dtype_size(x.type);
    tdm_status status = tdm_read(values, size < sizeof values ? size : sizeof values, x);
    mix(digest, x.shape, x.rank * sizeof *x.shape);
    if (status == TDM_OK)
        mix(digest, values, size);
    return status;
}

void note_bytes(trip *t, const void *bytes, size_t size)
{
    if (t->status != TDM_OK)
        return;
    mix(&t->noted, bytes, size);
    take_step(t, TDM_OK);
}

tdm_status digest_trip(const trip *t, uint64_t *digest)
{
    tdm_status status = TDM_OK;
    *digest = t->noted;
    for (int i = 0; i < t->tensor_count && status == TDM_OK; i++)
        status = mix_tensor(digest, t->tensors[i]);
    for (int i = 0; i < t->matrix_count && status == TDM_OK; i++)
        status = mix_tensor(digest, tdm_sparse_values(t->matrices[i]));
    for (int i = 0; i < t->object_count && status == TDM_OK; i++) {
        const tdm_object *o = &t->objects[i];
        if (o->kind)
            status = mix_tensor(digest, o->kind == TDM_OBJECT_SPARSE ? tdm_sparse_values(o->sparse)
                                                                     : o->tensor);
    }
    /* Sizes alone, since a file may name the folder. */
    struct stat file;
    for (int i = 0; i < t->path_count; i++)
        if (stat(t->paths[i], &file) == 0)
            mix(digest, &file.st_size, sizeof file.st_size);
    return status;
}

/* ---- Steps ---- */

void take_step(trip *t, tdm_status status)
{
    if (t->status != TDM_OK)
        return;
    if (status == TDM_OK) {
        next_place(&t->steps, MOST_STEPS - 1);
        if (t->history)
            status = digest_trip(t, &t->history[t->steps]);
    }
    if (status != TDM_OK)
        snprintf(t->message, sizeof t->message, "%s", tdm_last_error());
    t->status = status;
}

void begin_attempt(trip *t)
{
    if (t->before_call)
        t->before_call(t);
}

bool forgives(trip *t)
{
    if (t->after_call)
        return t->after_call(t);
    if (t->status == TDM_OK || !t->retries || t->forgiven != TDM_OK)
        return false;
    t->forgiven = t->status;
    t->status = TDM_OK;
    return true;
}

void hold_tensor(trip *t, tdm_tensor made)
{
    if (tdm_valid(made))
        t->tensors[next_place(&t->tensor_count, MOST_HELD)] = made;
    take_step(t, tdm_valid(made) ? TDM_OK : tdm_free(made));
}

void hold_sparse(trip *t, tdm_sparse made)
{
    if (tdm_sparse_valid(made))
        t->matrices[next_place(&t->matrix_count, MOST_HELD)] = made;
    take_step(t, tdm_sparse_valid(made) ? TDM_OK : tdm_sparse_free(made));
}

tdm_tensor latest_tensor(const trip *t)
{
    return t->status == TDM_OK ? t->tensors[t->tensor_count - 1] : (tdm_tensor){0};
}

tdm_sparse latest_sparse(const trip *t)
{
    return t->status == TDM_OK ? t->matrices[t->matrix_count - 1] : (tdm_sparse){0};
}

tdm_object *hold_object(trip *t)
{
    return &t->objects[next_place(&t->object_count, MOST_HELD)];
}

const char *hold_path(trip *t, const char *name)
{
    if (t->path_count == 0) {
        /* Saving waits for a disk, and the tests save thousands of files. */
        tdm_format(t->folder, sizeof t->folder, "%s/tandem-tour-XXXXXX",
                   access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
        if (!mkdtemp(t->folder))
            take_step(t, tdm_fail(TDM_ERR_IO, "%s: %s", t->folder, strerror(errno)));
    }
    char *path = t->paths[next_place(&t->path_count, MOST_HELD)];
    tdm_format(path, sizeof *t->paths, "%s/%s", t->folder, name);
    return path;
}

/* ---- Samples ---- */

tdm_tensor make_sample(trip *t, int bound, const int64_t *shape)
{
    int rank = 0;
    while (shape[rank] != 0)
        rank++;
    tdm_tensor x = TENSOR(t, tdm_zeros(t->ctx, bound ? TDM_I32 : TDM_F32, rank, shape));

    union {
        float real;
        int32_t index;
    } values[MOST_ELEMENTS];
    int64_t count = tdm_count(x) < MOST_ELEMENTS ? tdm_count(x) : MOST_ELEMENTS;
    for (int i = 0; i < count; i++) {
        int draw = (i * 37 + t->steps * 11) % 97;
        if (bound)
            values[i].index = draw % bound;
        else
            values[i].real = 0.25F + (float)draw / 129;
    }
    STEP(t, tdm_write(x, values, count * sizeof *values));
    return x;
}

tdm_sparse make_sparse(trip *t, tdm_sparse_format format, int rows, int cols)
{
    int32_t row_of[MOST_ENTRIES], col_of[MOST_ENTRIES];
    float values[MOST_ENTRIES];
    int count = 0;
    for (int i = rows * cols - 1; i >= 0; i--) {
        if ((i / cols + i % cols + t->matrix_count) % 3 != 0)
            continue;
        int e = next_place(&count, MOST_ENTRIES);
        row_of[e] = i / cols;
        col_of[e] = i % cols;
        values[e] = 0.25F + (float)(i * 5 % 7) / 9;
    }
    return SPARSE(t, tdm_sparse_from_coo(t->ctx, format, rows, cols,
                                         tdm_host_array(TDM_I32, count, row_of),
                                         tdm_host_array(TDM_I32, count, col_of),
                                         tdm_host_array(TDM_F32, count, values)));
}

/* ---- Visits ---- */

tdm_status end_trip(trip *t)
{
    tdm_status status = TDM_OK;
    for (int i = 0; i < t->tensor_count; i++)
        status = first_of(status, tdm_free(t->tensors[i]));
    for (int i = 0; i < t->matrix_count; i++)
        status = first_of(status, tdm_sparse_free(t->matrices[i]));
    for (int i = 0; i < t->object_count; i++)
        status = first_of(status, tdm_object_free(&t->objects[i]));
    tdm_close(t->peer);

    for (int i = 0; i < t->path_count; i++)
        unlink(t->paths[i]);
    if (t->path_count > 0 && rmdir(t->folder) != 0)
        return tdm_fail(TDM_ERR_IO, "%s: %s", t->folder, strerror(errno));
    return status;
}

tdm_status visit(const tour_stop *stop, tdm_context *ctx, uint64_t *digest)
{
    trip t = {.ctx = ctx};
    stop->walk(&t);
    STEP(&t, digest_trip(&t, digest));
    take_step(&t, end_trip(&t));
    return t.status == TDM_OK ? TDM_OK : tdm_fail(t.status, "%s: %s", stop->name, t.message);
}

tdm_status take_tour(tdm_context *ctx, uint64_t *digest)
{
    tdm_status status = TDM_OK;
    *digest = 0;
    for (int i = 0; i < TOUR_STOPS && status == TDM_OK; i++) {
        uint64_t part = 0;
        status = visit(&tour[i], ctx, &part);
        mix(digest, &part, sizeof part);
    }
    return status;
}
