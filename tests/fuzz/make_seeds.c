/* Saves the binary seeds of a target in the working directory: make_seeds TARGET */
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { ORDER = 3 };

typedef struct samples {
    tdm_object matrix, vector, integers, cube, by_rows, by_columns, packed, blocks;
    tdm_tensor block_list[2];
} samples;

static void make_samples(samples *s, tdm_context *ctx)
{
    static const double values[ORDER][ORDER] = {{1, 0, -2.5}, {0, 0, 4}, {-2.5, 4, 1e-3}};
    tdm_tensor m = tdm_matrix(ctx, TDM_F64, ORDER, ORDER);
    tdm_tensor packed = tdm_vector(ctx, TDM_F64, ORDER * (ORDER + 1) / 2);
    tdm_tensor integers = tdm_vector(ctx, TDM_I32, ORDER);
    must(tdm_write(m, values, sizeof values));
    must(tdm_pack(packed, m));
    must(tdm_iota(integers, 0));

    *s = (samples){
        .matrix = {TDM_OBJECT_DENSE, .tensor = m},
        .vector = {TDM_OBJECT_DENSE, .tensor = tdm_diagonal(m)},
        .integers = {TDM_OBJECT_DENSE, .tensor = integers},
        .cube = {TDM_OBJECT_DENSE, .tensor = tdm_windows(m, 1, 2, 1)},
        .by_rows = {TDM_OBJECT_SPARSE, .sparse = tdm_sparse_from_dense(TDM_CSR, m)},
        .by_columns = {TDM_OBJECT_SPARSE, .sparse = tdm_sparse_from_dense(TDM_CSC, m)},
        .packed = {TDM_OBJECT_PACKED, .tensor = packed},
        .blocks = {TDM_OBJECT_BLOCKS, .block_count = COUNT(s->block_list), .blocks = s->block_list},
        .block_list = {tdm_slice(m, 0, 0, 1), tdm_slice(m, 1, 0, 2)},
    };
}

static const char *next_name(const char *prefix)
{
    static char name[32];
    static int count;
    snprintf(name, sizeof name, "%ssaved-%d", prefix, ++count);
    return name;
}

static void save_npy(const samples *s)
{
    for (tdm_dtype type = TDM_F32; type <= TDM_U8; type++)
        must(tdm_save(next_name(""), type % 2 ? &s->matrix : &s->cube,
                      TDM_SAVING(.format = TDM_NPY, .type = type)));
}

static void save_bmat(const samples *s)
{
    const tdm_object *objects[] = {&s->matrix, &s->by_rows, &s->by_columns, NULL};
    for (size_t i = 0; objects[i]; i++)
        for (tdm_dtype type = TDM_F32; type <= TDM_F64; type++)
            must(tdm_save(next_name(""), objects[i], TDM_SAVING(.format = TDM_BMAT, .type = type)));
}

/* Alone, and twice over in an archive. */
static void save_kaldi_object(tdm_context *ctx, const tdm_object *object, tdm_save_options options)
{
    options.size = sizeof options;
    options.format = TDM_KALDI;
    must(tdm_save(next_name(""), object, &options));

    tdm_writer *writer = NULL;
    must(tdm_writer_open(&writer, ctx, next_name("ark:"), &options));
    must(tdm_writer_put(writer, "first", object));
    must(tdm_writer_put(writer, "other", object));
    must(tdm_writer_close(writer));
}

static void save_kaldi(const samples *s, tdm_context *ctx)
{
    const tdm_object *objects[] = {&s->matrix, &s->vector, &s->by_rows,
                                   &s->packed, &s->blocks, NULL};
    for (size_t i = 0; objects[i]; i++)
        for (tdm_dtype type = TDM_F32; type <= TDM_F64; type++)
            save_kaldi_object(ctx, objects[i], (tdm_save_options){.type = type});
    save_kaldi_object(ctx, &s->integers, (tdm_save_options){0});

    const tdm_compression methods[] = {TDM_COMPRESS_QUARTILES, TDM_COMPRESS_16_BITS,
                                       TDM_COMPRESS_8_BITS};
    for (size_t i = 0; i < COUNT(methods); i++)
        save_kaldi_object(ctx, &s->matrix, (tdm_save_options){.compression = methods[i]});
}

int main(int argc, char **argv)
{
    require(argc == 2, "the one argument is a target");
    tdm_context *ctx = open_reference();
    samples s;
    make_samples(&s, ctx);

    if (strcmp(argv[1], "npy") == 0)
        save_npy(&s);
    else if (strcmp(argv[1], "bmat") == 0)
        save_bmat(&s);
    else if (strcmp(argv[1], "kaldi") == 0)
        save_kaldi(&s, ctx);
    tdm_close(ctx);
    return 0;
}
