/* The tour's stops in <tandem/files.h>. */
#include "tests/faults/stops.h"

#include <string.h>

static void save_and_load(trip *t, const char *path, const tdm_object *object,
                          const tdm_save_options *saving, const tdm_load_options *loading)
{
    STEP(t, tdm_save(path, object, saving));
    STEP(t, tdm_load(hold_object(t), t->ctx, path, loading));
}

static tdm_object dense_object(trip *t)
{
    return (tdm_object){TDM_OBJECT_DENSE, .tensor = tdm_transpose(FLOATS(t, 3, 10))};
}

static tdm_object sparse_object(trip *t)
{
    return (tdm_object){TDM_OBJECT_SPARSE, .sparse = make_sparse(t, TDM_CSR, 4, 6)};
}

void walk_npy(trip *t)
{
    tdm_object dense = dense_object(t);
    save_and_load(t, hold_path(t, "a.npy"), &dense, NULL, TDM_LOADING(.type = TDM_F64));
    save_and_load(t, hold_path(t, "a.npy.gz"), &dense, NULL, NULL);
}

void walk_matrix_market(trip *t)
{
    tdm_object dense = dense_object(t), sparse = sparse_object(t);
    const char *path = hold_path(t, "a.mtx");
    save_and_load(t, path, &dense, NULL, NULL);
    save_and_load(t, path, &sparse, NULL, TDM_LOADING(.type = TDM_F32));
}

void walk_kaldi(trip *t)
{
    tdm_object dense = dense_object(t), sparse = sparse_object(t);
    const char *path = hold_path(t, "a.mat");
    save_and_load(t, path, &dense, TDM_SAVING(.text = true), NULL);
    save_and_load(t, path, &sparse, NULL, NULL);
    save_and_load(t, path, &dense, TDM_SAVING(.compression = TDM_COMPRESS_QUARTILES), NULL);
    STEP(t, tdm_load(hold_object(t), t->ctx, path, TDM_LOADING(.kind = TDM_OBJECT_CODES)));

    tdm_tensor parts[] = {dense.tensor, dense.tensor};
    tdm_object blocks = {TDM_OBJECT_BLOCKS, .block_count = 2, .blocks = parts};
    save_and_load(t, path, &blocks, NULL, NULL);
}

void walk_bmat(trip *t)
{
    tdm_object dense = dense_object(t), sparse = sparse_object(t);
    const char *path = hold_path(t, "a.bmat");
    save_and_load(t, path, &dense, TDM_SAVING(.text = true), NULL);
    save_and_load(t, path, &sparse, NULL, TDM_LOADING(.kind = TDM_OBJECT_DENSE));
}

static void read_table(trip *t, const char *path)
{
    tdm_reader *reader = NULL;
    const char *key = "";
    STEP(t, tdm_reader_open(&reader, t->ctx, path, NULL));
    STEP(t, tdm_reader_next(hold_object(t), &key, reader));
    note_bytes(t, key, key ? strlen(key) : 0);
    STEP(t, tdm_reader_find(hold_object(t), reader, "second"));
    tdm_reader_close(reader);
}

void walk_tables(trip *t)
{
    t->retries = false; /* a reader that fails has lost its place */
    tdm_object dense = dense_object(t);
    const char *archive = hold_path(t, "a.ark"), *script = hold_path(t, "a.scp");
    char specifier[128];
    snprintf(specifier, sizeof specifier, "ark,scp:%s,%s", archive, script);

    tdm_writer *writer = NULL;
    STEP(t, tdm_writer_open(&writer, t->ctx, specifier, NULL));
    STEP(t, tdm_writer_put(writer, "first", &dense));
    STEP(t, tdm_writer_put(writer, "second", &dense));
    if (t->status == TDM_OK)
        take_step(t, tdm_writer_close(writer));
    else
        tdm_writer_abandon(writer);

    read_table(t, archive);
    read_table(t, script);
}
