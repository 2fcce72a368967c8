/* Contexts, constructors, transfers, views and memory. */
#include <stdlib.h>
#include <string.h>

#include "tests/misuse/rows.h"

/* What a view or a query takes. */
#define ANYTHING (ANY_TYPE | ANY_RANK | VAST)

static void close_context(void *place)
{
    tdm_close(*(tdm_context **)place);
}

static void close_file(void *file)
{
    fclose(file);
}

static void free_host_memory(void *place)
{
    tdm_host_free(tested, *(void **)place);
}

/* Closing NULL, or what is closed, must leave the open context alone. */
static bool closes(void)
{
    tdm_context *open = spare_context(), *closed = spare_context();
    tdm_tensor t = tdm_vector(open, TDM_F32, 1);
    tdm_close(closed);

    begin_argument("the context", 0);
    bool is_null = spoils(0, "NULL"), is_closed = spoils(0, "closed");
    tdm_close(is_null ? NULL : is_closed ? closed : open); /* NOLINT(*-unix.Malloc) */
    if (!tdm_valid(t))
        return true;
    tdm_close(open);
    return false;
}

static FILE *file(void)
{
    enum { SIZE = 1 << 16 };
    char *content = room(SIZE);
    return content ? own_until_end(checked(fmemopen(content, SIZE, "r+")), close_file) : NULL;
}

static void *device_memory(void)
{
    char **memory = kept(sizeof *memory);
    if (!*memory) {
        require_ok(tdm_address((void **)memory, own(tdm_vector(tested, TDM_F32, 6))));
        watch_resources();
    }
    begin_argument("the data", 0);
    bool is_null = spoils(0, "NULL"), is_misaligned = spoils(0, "misaligned");
    return is_null ? NULL : *memory + is_misaligned;
}

static void *host_memory(void)
{
    char **memory = kept(sizeof *memory);
    if (!*memory) {
        require_ok(tdm_host_alloc((void **)memory, tested, 8));
        own_until_end(memory, free_host_memory);
    }

    void *given = *memory;
    begin_argument("the memory", NONE);
    if (spoils(NONE, "NULL"))
        given = NULL;
    if (spoils(0, "within a block"))
        given = *memory + 1;
    if (spoils(0, "freed")) {
        require_ok(tdm_host_alloc(&given, tested, 8));
        require_ok(tdm_host_free(tested, given));
    }
    if (spoils(0, "of another context"))
        require_ok(tdm_host_alloc(&given, reference, 8));
    return given;
}

static tdm_memory_stats *stats(void)
{
    tdm_memory_stats *given = borrow(1, sizeof *given);
    begin_argument("the statistics", 0);
    bool is_unset = spoils(0, "of size 0"), is_large = spoils(0, "too large");
    given->size = is_unset ? 0 : sizeof *given + is_large;
    return spoils(0, "NULL") ? NULL : given;
}

/* A back end that has no stream says so only once the arguments have passed. */
static tdm_status if_streams(tdm_status status)
{
    return status == TDM_ERR_UNSUPPORTED && is_on_host() ? TDM_OK : status;
}

static void *own_stream(void)
{
    void *stream = NULL;
    require_ok(if_streams(tdm_stream(&stream, tested)));
    return stream;
}

static tdm_status labels(tdm_context *ctx, const char *label)
{
    tdm_status status = tdm_push_label(ctx, label);
    if (status == TDM_OK)
        require_ok(tdm_pop_label(ctx));
    return status;
}

static tdm_status pops(tdm_context *ctx)
{
    if (ctx)
        require_ok(tdm_push_label(ctx, "region"));
    return tdm_pop_label(ctx);
}

static void free_recording(void *place)
{
    tdm_recording_free(*(tdm_recording *)place);
}

static tdm_recording record_nothing(tdm_context *ctx)
{
    tdm_recording made = {0};
    require_ok(tdm_begin_recording(ctx));
    require_ok(tdm_end_recording(&made, ctx));
    return made;
}

static tdm_status begins(tdm_context *ctx)
{
    tdm_status status = tdm_begin_recording(ctx);
    if (status == TDM_OK)
        require_ok(tdm_end_recording(NULL, ctx));
    return status;
}

static tdm_status ends(tdm_context *ctx, tdm_recording *made)
{
    begin_argument("the moment", 0);
    if (!spoils(0, "before a beginning") && ctx)
        require_ok(tdm_begin_recording(ctx));
    return tdm_end_recording(made, ctx);
}

static tdm_recording recording(void)
{
    tdm_recording *kept_one = kept(sizeof *kept_one);
    if (!kept_one->owner) {
        *kept_one = record_nothing(tested);
        own_until_end(kept_one, free_recording);
    }

    tdm_recording given = *kept_one;
    begin_argument("the recording", 0);
    if (spoils(0, "all zero"))
        given = (tdm_recording){0};
    if (spoils(0, "edited"))
        given.serial = UINT64_MAX;
    if (spoils(0, "freed")) {
        given = record_nothing(tested);
        require_ok(tdm_recording_free(given));
    }
    if (spoils(0, "of a closed context")) {
        tdm_context *closed = spare_context();
        given = record_nothing(closed);
        tdm_close(closed);
    }
    return given;
}

static void context_rows(void)
{
    ROW(tdm_open, place(sizeof(void *), close_context, 0),
        text("reference", WRONG("nonesuch", "reference:nonesuch=1", "../reference"), NONE),
        text("crosscheck:against=reference", WRONG("nonesuch", "+", "reference"), NONE));
    ROW_BY(tdm_close, closes());
    ROW(tdm_sync, context());
    ROW_BY(tdm_backend_name, strcmp(tdm_backend_name(context()), "none") != 0);
    ROW_BY(tdm_version, *tdm_version() != '\0');
    ROW_BY(tdm_last_error, tdm_last_error() != NULL);
    ROW(tdm_set_error_handler, context(), NULL, NULL);
    ROW_BY(tdm_push_label, labels(context(), text("region", WRONG("", "two\nlines"), 0)));
    ROW_BY(tdm_pop_label, pops(context()));

    ROW_BY(tdm_begin_recording, begins(context()));
    ROW_BY(tdm_end_recording, ends(context(), place(sizeof(tdm_recording), free_recording, NONE)));
    ROW(tdm_replay, recording());
    ROW(tdm_recording_free, recording());

    ROW(tdm_measure_memory, stats(), context());
    ROW(tdm_trim, context());
    ROW(tdm_host_alloc, place(sizeof(void *), free_host_memory, 0), context(), length(8, ZERO));
    ROW(tdm_host_free, context(), host_memory());
    ROW_BY(tdm_memory_space, *tdm_memory_space(context()) != '\0');
    ROW_BY(tdm_stream, if_streams(tdm_stream(room(sizeof(void *)), context())));
    ROW_BY(tdm_set_stream, if_streams(tdm_set_stream(context(), own_stream())));
}

static void tensor_rows(void)
{
    const unsigned any_kind = ANYTHING | IMMEDIATE | HOST_ARRAY | GRADIENT;
    ROW(tdm_zeros, context(), TYPE(TDM_F32), rank(2),
        LIST(int64_t, number(2, ZERO), number(3, ZERO)));
    ROW(tdm_matrix, context(), TYPE(TDM_F32), number(2, ZERO), number(3, ZERO));
    ROW(tdm_vector, context(), TYPE(TDM_F32), number(3, ZERO));
    ROW(tdm_zeros_like, IN("2? 3?", ANY_TYPE | ANY_RANK));
    ROW(tdm_clone, IN("2? 3?", ANY_TYPE | ANY_RANK));
    ROW(tdm_scalar, 1);
    ROW(tdm_rng, context(), 1);
    ROW(tdm_free, owner(IN("2? 3?", ANY_TYPE | ANY_RANK)));
    ROW_BY(tdm_valid, tdm_valid(IN("2? 3?", any_kind)));
    ROW_BY(tdm_context_of, tdm_context_of(IN("2? 3?", ANYTHING | GRADIENT)) != NULL);
    ROW_BY(tdm_count, tdm_count(IN("2? 3?", any_kind)) != 0);
    ROW_BY(tdm_dtype_size, tdm_dtype_size(TYPE(TDM_F32)) != 0);
    ROW_BY(tdm_dtype_name, strcmp(tdm_dtype_name(TYPE(TDM_F32)), "invalid") != 0);

    /* Nothing can tell how far the host's memory goes. */
    ROW(tdm_wrap, context(), text(tdm_memory_space(tested), WRONG("nonesuch"), 0), device_memory(),
        TYPE(TDM_F32), rank(2), LIST(int64_t, number(2, ZERO | VAST), number(3, ZERO | VAST)),
        pointer_or((int64_t[]){number(3, ZERO | NEGATIVE | VAST), 1}, NONE));
    ROW(tdm_address, room(sizeof(void *)), IN("2? 3?", ANYTHING));

    /* Another type of the same size has as many bytes. */
    const unsigned same_size = 1 << TDM_I32;
    ROW(tdm_write, OUT("2 3", same_size), room(24), byte_count(24));
    ROW(tdm_write_async, OUT("2 3", same_size), room(24), byte_count(24));
    ROW(tdm_read, room(24), byte_count(24), IN("2 3", same_size));
    ROW(tdm_read_async, room(24), byte_count(24), IN("2 3", same_size));
    ROW(tdm_read_scalar, room(sizeof(double)), IN("1", ANY_TYPE | FEWER_AXES));
    ROW(tdm_print, file(), IN("2? 3?", ANYTHING));
}

static void view_rows(void)
{
    const unsigned any_step = VAST | GREATEST;
    ROW(tdm_transpose, IN("2? 3?", ANY_TYPE | MORE_AXES | VAST));
    ROW(tdm_permute, IN("2? 3?", ANY_TYPE | VAST), rank(2), LIST(int, axis(1, 2), axis(0, 2)));
    ROW(tdm_slice, IN("2? 3?", ANY_TYPE | MORE_AXES | VAST), axis(1, 2), number(1, ZERO),
        number(2, 0));
    ROW(tdm_select, IN("2? 3?", ANY_TYPE | MORE_AXES | VAST), axis(1, 2), number(1, ZERO));
    ROW(tdm_reshape, IN("2 3", ANY_TYPE), rank(2), LIST(int64_t, number(3, 0), number(2, 0)));
    ROW(tdm_broadcast, IN("3", ANY_TYPE | FEWER_AXES), rank(2),
        LIST(int64_t, number(2, ZERO | VAST), number(3, 0)));
    ROW(tdm_reverse, IN("2? 3?", ANY_TYPE | MORE_AXES | VAST), axis(1, 2));
    ROW(tdm_diagonal, IN("2? 3?", ANY_TYPE | MORE_AXES | VAST));
    ROW(tdm_windows, IN("4?", ANY_TYPE | MORE_AXES | VAST), axis(0, 1), number(2, any_step),
        number(1, any_step));
    ROW(tdm_groups, IN("2? 4?", ANY_TYPE | MORE_AXES | VAST), axis(1, 2), number(2, 0));
    ROW(tdm_strided, IN("6?", ANY_TYPE | MORE_AXES), number(1, ZERO), rank(1),
        LIST(int64_t, number(2, ZERO)), LIST(int64_t, number(2, ZERO)));
}

void runtime_rows(void)
{
    context_rows();
    tensor_rows();
    view_rows();
}
