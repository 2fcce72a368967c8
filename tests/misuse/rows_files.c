/* The functions of <tandem/files.h>. */
#include "tests/misuse/rows.h"

#define MATRIX " [\n 1 2\n 3 4 ]\n"

/* ---- Paths and options ---- */

static const char *existing(const char *path, const char *content)
{
    bool *is_written = kept(sizeof *is_written);
    if (!*is_written) {
        *is_written = put_file(path, content);
        watch_resources();
    }
    return text(path,
                WRONG("missing.mat", ".", "old.mat |", "old.mat:99999999999999999999",
                      "old.mat:9223372036854775807", "old.mat[0:9223372036854775807]"),
                0);
}

static const char *new_path(const char *path)
{
    return text(path, WRONG("missing/new.mat", ".", "new.nonesuch", "| new.mat"), 0);
}

static const tdm_load_options *loading(void)
{
    tdm_load_options *o = kept(sizeof *o);
    *o = (tdm_load_options){.size = sizeof *o,
                            .format = choice(TDM_KALDI, TDM_BMAT, ZERO),
                            .kind = choice(TDM_OBJECT_DENSE, TDM_OBJECT_CODES, ZERO),
                            .rank = rank(0),
                            .type = choice(TDM_F32, TDM_U8, ZERO),
                            .sparse_format = choice(TDM_CSR, TDM_STORED_COLUMNS, ZERO)};
    return options(o, NONE);
}

static const tdm_save_options *saving(void)
{
    tdm_save_options *o = kept(sizeof *o);
    *o = (tdm_save_options){.size = sizeof *o,
                            .format = choice(0, TDM_BMAT, 0),
                            .type = choice(0, TDM_U8, 0),
                            .compression = choice(0, TDM_COMPRESS_UNIT_RANGE, 0),
                            .symmetry = choice(TDM_GENERAL, TDM_SKEW_SYMMETRIC, 0)};
    return options(o, NONE);
}

/* ---- Objects, readers and writers ---- */

static void free_object(void *place)
{
    tdm_object_free(place);
}

static void close_reader(void *place)
{
    tdm_reader_close(*(tdm_reader **)place);
    *(tdm_reader **)place = NULL;
}

static void abandon_writer(void *place)
{
    tdm_writer_abandon(*(tdm_writer **)place);
    *(tdm_writer **)place = NULL;
}

#define NEW_OBJECT place(sizeof(tdm_object), free_object, 0)
#define KIND(valid) choice(valid, TDM_OBJECT_CODES, 0)
#define OBJECT(valid, ...) pointer(&(tdm_object){.kind = KIND(valid), __VA_ARGS__})
#define KEY text("key", WRONG("two words", "#key", "\xFF"), 0)

typedef union stream {
    tdm_reader *reader;
    tdm_writer *writer;
} stream;

static stream *open_stream(tdm_context *ctx, bool writes)
{
    stream *s = own_until_end(borrow(1, sizeof *s), writes ? abandon_writer : close_reader);
    if (writes)
        require_ok(tdm_writer_open(&s->writer, ctx, "new.ark", NULL));
    else
        require_ok(tdm_reader_open(&s->reader, ctx, put_file("old.ark", "key" MATRIX), NULL));
    watch_resources();
    return s;
}

/* The place that holds it, so that a call which ends it can leave NULL there. */
static stream *stream_argument(bool writes, unsigned legal)
{
    stream **valid = kept(sizeof(stream *));
    if (!*valid)
        *valid = open_stream(tested, writes);

    stream *given = *valid;
    begin_handle(writes ? "the writer" : "the reader", legal);
    if (spoils(NONE, "NULL"))
        given = borrow(1, sizeof *given);
    if (spoils(CLOSED, "of a closed context")) {
        tdm_context *closed = spare_context();
        given = open_stream(closed, writes);
        tdm_close(closed);
    }
    return given;
}

#define READER(legal) stream_argument(false, legal)
#define WRITER(legal) stream_argument(true, legal)

/* These two can only crash, or leak. */
static bool ends(void (*end)(void *place), stream *s)
{
    end(s);
    return true;
}

static tdm_status close_writer(stream *s)
{
    tdm_writer *writer = s->writer;
    s->writer = NULL;
    return tdm_writer_close(writer);
}

/* ---- Rows ---- */

static void object_rows(void)
{
    const unsigned anything = ANY_TYPE | ANY_RANK;
    ROW(tdm_object_free,
        (void *)pointer_or(&(tdm_object){.kind = choice(TDM_OBJECT_DENSE, TDM_OBJECT_CODES, ZERO),
                                         .tensor = owner(IN("2? 3?", anything))},
                           NONE));
    ROW(tdm_object_free,
        &(tdm_object){TDM_OBJECT_SPARSE, .sparse = sparse_owner(SPARSE("2? 3?", REAL | VAST))});

    ROW(tdm_load, NEW_OBJECT, context(), existing("old.mat", MATRIX), loading());
    ROW(tdm_load_dense, context(), existing("old.mat", MATRIX), loading());
    ROW(tdm_load_sparse, context(), existing("old.mat", MATRIX), loading());

    ROW(tdm_save, new_path("new.npy"), OBJECT(TDM_OBJECT_DENSE, .tensor = IN("2? 3?", anything)),
        saving());
    ROW(tdm_save, "new.mat", OBJECT(TDM_OBJECT_SPARSE, .sparse = SPARSE("2? 3?", REAL)), NULL);
    ROW(tdm_save, "new.mat", OBJECT(TDM_OBJECT_PACKED, .tensor = IN("3?", ANY_TYPE)), NULL);
    ROW(tdm_save, "new.mat",
        OBJECT(TDM_OBJECT_BLOCKS, .block_count = length(2, 0),
               .blocks = LIST(tdm_tensor, IN("2? 3?", ANY_TYPE), IN("3? 2?", ANY_TYPE))),
        NULL);
    ROW(tdm_save, "new.mat",
        OBJECT(TDM_OBJECT_CODES, .tensor = IN("u8 2? 3?", INTEGER),
               .headers = IN("i32 3 4", INTEGER), .range = 1,
               .compression = choice(TDM_COMPRESS_QUARTILES, TDM_COMPRESS_UNIT_RANGE, 0)),
        NULL);
    ROW(tdm_save_dense, new_path("new.mtx"), IN("2? 3?", ANY_TYPE | FEWER_AXES), saving());
    ROW(tdm_save_dense, "new.bmat", IN("2? 3?", ANY_TYPE | FEWER_AXES), NULL);
    ROW(tdm_save_sparse, new_path("new.mtx"), SPARSE("2? 3?", REAL | VAST), saving());
    ROW(tdm_save_sparse, "new.bmat", SPARSE("2? 3?", REAL | VAST), NULL);
    ROW(tdm_save_sparse, "new.npy", SPARSE("2? 3?", REAL), NULL);
}

static void table_rows(void)
{
    ROW(tdm_reader_open, place(sizeof(stream), close_reader, 0), context(),
        existing("old.ark", "key" MATRIX), loading());
    ROW_BY(tdm_reader_close, ends(close_reader, READER(NONE | CLOSED)));
    ROW_BY(tdm_reader_has_keys, tdm_reader_has_keys(READER(CLOSED)->reader));
    ROW(tdm_reader_next, NEW_OBJECT, place(sizeof(char *), NULL, NONE), READER(0)->reader);
    ROW(tdm_reader_find, NEW_OBJECT, READER(0)->reader, KEY);

    ROW(tdm_writer_open, place(sizeof(stream), abandon_writer, 0), context(), new_path("new.ark"),
        saving());
    ROW_BY(tdm_writer_has_keys, tdm_writer_has_keys(WRITER(CLOSED)->writer));
    ROW(tdm_writer_put, WRITER(0)->writer, KEY,
        OBJECT(TDM_OBJECT_DENSE, .tensor = IN("2? 3?", ANY_TYPE | FEWER_AXES)));
    ROW_BY(tdm_writer_close, close_writer(WRITER(NONE | CLOSED)));
    ROW_BY(tdm_writer_abandon, ends(abandon_writer, WRITER(NONE | CLOSED)));
}

void file_rows(void)
{
    object_rows();
    table_rows();
}
