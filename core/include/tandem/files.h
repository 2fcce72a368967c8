/* NumPy's, Matrix Market's, Kaldi's and CNTK's files. Part of <tandem/tandem.h>.
 *
 * A path of "-" is standard input or output, and one that ends in ".gz" goes through zlib. One that
 * begins or ends with "|" would be a command to Kaldi, and is TDM_ERR_ARGUMENT. A malformed file is
 * TDM_ERR_FORMAT, and what the system refuses is TDM_ERR_IO. Saving waits for the queued calls, and
 * fails if they met a fault in data.
 *
 * In the options here, a field that is 0 takes its default.
 */
#ifndef TANDEM_FILES_H
#define TANDEM_FILES_H

#include <tandem/sparse.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tdm_file_format {
    TDM_NPY = 1,       /* .npy */
    TDM_MATRIX_MARKET, /* .mtx */
    TDM_KALDI,         /* .mat, .vec */
    TDM_BMAT,          /* .bmat */
} tdm_file_format;

/* Kaldi's methods, by Kaldi's numbers. */
typedef enum tdm_compression {
    TDM_COMPRESS_AUTO = 1,   /* the next for more than 8 rows, and else the one after */
    TDM_COMPRESS_QUARTILES,  /* CM: a byte, between the quartiles of each column */
    TDM_COMPRESS_16_BITS,    /* CM2: even steps over the data's range */
    TDM_COMPRESS_INT16,      /* CM2: from -32768 to 32767 */
    TDM_COMPRESS_8_BITS,     /* CM3: even steps over the data's range */
    TDM_COMPRESS_UINT8,      /* CM3: from 0 to 255 */
    TDM_COMPRESS_UNIT_RANGE, /* CM3: from 0 to 1 */
} tdm_compression;

/* ---- Objects ---- */

typedef enum tdm_object_kind {
    TDM_OBJECT_DENSE = 1,
    TDM_OBJECT_SPARSE,
    TDM_OBJECT_PACKED, /* a vector, as from tdm_pack() */
    TDM_OBJECT_BLOCKS, /* a block-diagonal matrix */
    TDM_OBJECT_CODES,  /* a compressed matrix, undecoded */
} tdm_object_kind;

/* What a file holds. To save one, set its kind and that kind's fields, and leave the rest 0. */
typedef struct tdm_object {
    tdm_object_kind kind; /* 0 for none */
    tdm_tensor tensor;    /* dense, packed, or the codes: TDM_U8, or TDM_I32 for 16 bits */
    tdm_sparse sparse;
    size_t block_count;
    const tdm_tensor *blocks; /* loaded ones are views of `tensor` */

    /* Of codes. `headers` has a row of four TDM_I32 for each column, if they go by quartiles. */
    tdm_tensor headers;
    float low, range;

    /* How it was stored. Saving reads only `compression`, of codes. */
    tdm_file_format format;
    tdm_compression compression; /* 0, _QUARTILES, _16_BITS or _8_BITS */
    bool text;

    uint64_t reserved[4]; /* 0, or else TDM_ERR_ARGUMENT */
} tdm_object;

/* Frees what loading gave, and zeroes the object. Accepts none. tdm_close() frees what is left. */
tdm_status tdm_object_free(tdm_object *object);

/* ---- Loading ----
 * A location is a path, which may end in ":offset" and then in "[first:last]" or
 * "[first:last,first:last]". Those are a byte's position, and inclusive ranges of rows and columns,
 * which make the object dense. Without an offset, the file must hold one object and no more. */

typedef struct tdm_load_options {
    size_t size;            /* of this struct */
    tdm_file_format format; /* by default, the content tells */

    /* By default as stored, but compressed matrices are decoded. Dense, sparse and compressed
     * matrices become one another, and blocks become any of those. */
    tdm_object_kind kind;
    int rank; /* that a dense object must have; it decides for Kaldi's text of one row or none */

    /* Converts as tdm_copy() does. By default as stored, and TDM_F64 for text that does not say. */
    tdm_dtype type;
    tdm_sparse_format sparse_format; /* by default as stored, and else TDM_CSR */

    /* Refuses, with TDM_ERR_MEMORY, an object that needs a larger array. By default none is. */
    size_t most_bytes;
} tdm_load_options;

/* clang-format off */
#define TDM_LOAD_DEFAULTS {sizeof(tdm_load_options), (tdm_file_format)0, (tdm_object_kind)0, 0, \
                           (tdm_dtype)0, (tdm_sparse_format)0, 0}
/* clang-format on */

/* In C, a pointer to options: TDM_LOADING(.type = TDM_F32). */
#define TDM_LOADING(...) (&(const tdm_load_options){.size = sizeof(tdm_load_options), __VA_ARGS__})

/* TDM_ERR_FORMAT also for a range that does not fit, or a kind or a rank that the object cannot
 * take. */
tdm_status tdm_load(tdm_object *object, tdm_context *ctx, const char *location,
                    const tdm_load_options *options);

/* The same with that `kind`. */
tdm_tensor tdm_load_dense(tdm_context *ctx, const char *location, const tdm_load_options *options);
tdm_sparse tdm_load_sparse(tdm_context *ctx, const char *location, const tdm_load_options *options);

/* ---- Saving ----
 * A file is written under a temporary name, which takes the old file's place once it is whole. An
 * object of a kind that the format lacks is written as a dense one, and a packed one as its vector.
 */

typedef enum tdm_symmetry { TDM_GENERAL, TDM_SYMMETRIC, TDM_SKEW_SYMMETRIC } tdm_symmetry;

typedef struct tdm_save_options {
    size_t size;            /* of this struct */
    tdm_file_format format; /* by default, the path's extension tells */

    /* Converts first, as tdm_copy() does. Beyond that no value changes: a type that the format
     * lacks is written as one that holds the same values, or else is TDM_ERR_DATA. */
    tdm_dtype type;
    bool text;                   /* for Kaldi and BMAT */
    tdm_compression compression; /* for dense matrices in Kaldi's binary form */

    /* For Matrix Market: one triangle of a matrix that has this symmetry exactly, and the positions
     * of a sparse one without its values. */
    tdm_symmetry symmetry;
    bool pattern;
} tdm_save_options;

/* clang-format off */
#define TDM_SAVE_DEFAULTS {sizeof(tdm_save_options), (tdm_file_format)0, (tdm_dtype)0, false, \
                           (tdm_compression)0, TDM_GENERAL, false}
/* clang-format on */

/* In C, a pointer to options: TDM_SAVING(.text = true). */
#define TDM_SAVING(...) (&(const tdm_save_options){.size = sizeof(tdm_save_options), __VA_ARGS__})

/* TDM_ERR_ARGUMENT for an option that the format does not take, or the path of a table, and
 * TDM_ERR_SHAPE for a shape that it cannot hold. TDM_ERR_DATA if the matrix lacks the symmetry. */
tdm_status tdm_save(const char *path, const tdm_object *object, const tdm_save_options *options);
tdm_status tdm_save_dense(const char *path, tdm_tensor t, const tdm_save_options *options);
tdm_status tdm_save_sparse(const char *path, tdm_sparse s, const tdm_save_options *options);

/* ---- Many objects ----
 * A specifier is Kaldi's, such as "ark:feats.ark", "scp,p:feats.scp" or "ark,scp,t:a.ark,a.scp". Or
 * it is a plain location: of a table if it ends in ".ark" or ".scp", or its content says so, and
 * else of objects that follow one another with the key "". Memory follows one object. */

#define TDM_MAX_KEY_LENGTH 4095 /* bytes */

typedef struct tdm_reader tdm_reader;
typedef struct tdm_writer tdm_writer;

/* The options hold for every object. Closing accepts NULL, and may come after tdm_close(). */
tdm_status tdm_reader_open(tdm_reader **reader, tdm_context *ctx, const char *specifier,
                           const tdm_load_options *options);
void tdm_reader_close(tdm_reader *reader);

/* Whether it reads a table, and not objects without keys. */
bool tdm_reader_has_keys(const tdm_reader *reader);

/* The next object, or none at the end. Its key lasts until the reader's next call, and `key` may be
 * NULL. After a failure an scp table goes on with its next line, and any other file fails again. */
tdm_status tdm_reader_next(tdm_object *object, const char **key, tdm_reader *reader);

/* The object of a key in a table, or none. The first call reads through the table, keeps where each
 * key is, and refuses repeats. An archive that cannot seek needs the specifier's words "s,cs",
 * and keys that rise. TDM_ERR_ARGUMENT without those, or outside a table. */
tdm_status tdm_reader_find(tdm_object *object, tdm_reader *reader, const char *key);

/* `ctx` is the context of the objects. A table's format is TDM_KALDI. */
tdm_status tdm_writer_open(tdm_writer **writer, tdm_context *ctx, const char *specifier,
                           const tdm_save_options *options);

/* Whether it writes a table, and so needs keys. */
bool tdm_writer_has_keys(const tdm_writer *writer);

/* A key has no white space, control character or byte 0xFF, and does not begin with "#". Outside a
 * table it is NULL or "". The writer goes on after a refusal, but not after a failure to write. */
tdm_status tdm_writer_put(tdm_writer *writer, const char *key, const tdm_object *object);

/* Both end the writer. The first puts its files in place, unless writing failed, and the second
 * leaves the old ones. They accept NULL, and may come after tdm_close(). */
tdm_status tdm_writer_close(tdm_writer *writer);
void tdm_writer_abandon(tdm_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
