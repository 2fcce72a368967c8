#include "core/io/load.h"

#include "core/io/table.h"
#include "core/runtime/recording.h"
#include "core/sparse/handle.h"
#include "core/text.h"

static const char *const format_names[] = {[TDM_NPY] = "NumPy's",
                                           [TDM_MATRIX_MARKET] = "Matrix Market",
                                           [TDM_KALDI] = "Kaldi's",
                                           [TDM_BMAT] = "BMAT"};

tdm_status take_load_options(tdm_load_options *o, const tdm_load_options *given)
{
    *o = (tdm_load_options)TDM_LOAD_DEFAULTS;
    TRY(take_options(o, "options", given));
    TRY(check_choice("format", (int)o->format, TDM_BMAT));
    TRY(check_choice("kind", (int)o->kind, TDM_OBJECT_CODES));
    TRY(check_choice("rank", o->rank, TDM_MAX_RANK));
    TRY(o->type ? check_dtype(o->type) : TDM_OK);
    TRY(o->sparse_format ? check_format(o->sparse_format) : TDM_OK);
    return TDM_OK;
}

/* ---- Telling the format ---- */

int skip_to_object(source *s)
{
    while (skip_white_space(s) == '#' || (peek(s) == '%' && !sees_market(s)))
        skip_rest_of_line(s);
    return peek(s);
}

tdm_file_format find_format(source *s)
{
    return sees_npy(s)        ? TDM_NPY
           : sees_market(s)   ? TDM_MATRIX_MARKET
           : sees_bmat(s)     ? TDM_BMAT
           : sees_kaldi(s, 0) ? TDM_KALDI
                              : 0;
}

static tdm_status refuse_content(source *s)
{
    if (peek(s) == EOF)
        return refuse_source(s, "the file holds no object");
    if (sees_entry(s))
        return refuse_source(
            s, "the file is a Kaldi table; give an entry's offset, or use tdm_reader_open()");
    return refuse_next(
        s, "the start of an .npy, a Kaldi object, a BMAT record or a %%MatrixMarket banner");
}

/* Some of Kaldi's objects have nothing to be told by, so they are taken where they are expected. */
static tdm_status choose_format(tdm_file_format *format, const loading *l)
{
    source *s = l->source;
    tdm_file_format wanted = l->options->format;
    *format = l->place == KALDI_AFTER_BINARY ? TDM_KALDI : find_format(s);
    if (!*format && (l->place == KALDI_IN_TABLE || (wanted == TDM_KALDI && peek(s) != EOF)))
        *format = TDM_KALDI;
    if (!*format)
        return refuse_content(s);
    if (wanted && *format != wanted)
        return refuse_source(s, "the format is %s, and %s was asked for", format_names[*format],
                             format_names[wanted]);
    return TDM_OK;
}

/* ---- One object ---- */

static tdm_status read_parcel(parcel *p, const loading *l)
{
    static format_reader *const readers[] = {
        [TDM_NPY] = read_npy, [TDM_MATRIX_MARKET] = read_market, [TDM_BMAT] = read_bmat};
    source *s = l->source;
    TRY(choose_format(&p->format, l));
    TRY(p->format == TDM_KALDI ? read_kaldi(p, s, l->options, l->place)
                               : readers[p->format](p, s, l->options));
    if (l->is_alone && skip_to_object(s) != EOF)
        return refuse_source(s, p->format == TDM_MATRIX_MARKET && is_digit(peek(s))
                                    ? "there are more lines than the header gives"
                                    : "more follows the object; tdm_reader_open() reads several");
    return check_source(s);
}

static tdm_status finish_parcel(tdm_object *object, parcel *p, const loading *l)
{
    if (l->where && l->where->range_count > 0)
        TRY(crop(p, l->where));
    return deliver(object, p, l->options);
}

tdm_status load_next(tdm_object *object, const loading *l)
{
    const block *kept = l->r->context->scratch;
    parcel p = open_parcel(l->r, l->options->most_bytes);
    tdm_status status = read_parcel(&p, l);
    bool has_place = status == TDM_ERR_FORMAT || status == TDM_ERR_IO;
    if (status == TDM_OK && object)
        status = finish_parcel(object, &p, l);
    close_parcel(&p);
    release_scratch(l->r->context, kept);
    return status == TDM_OK || has_place ? status : blame_source(l->source, status);
}

/* A blank line in a table is an object: a vector of no integers. */
static tdm_status go_to(loading *l, const file_location *where)
{
    source *s = l->source;
    if (!s->name || !s->can_seek || strcmp(s->name, where->path) != 0)
        TRY(open_source(s, where->path));
    if (where->offset > 0 || offset_in(s) > 0)
        TRY(seek_source(s, where->offset > 0 ? where->offset : 0, where->offset <= 0));

    l->is_alone = where->offset < 0;
    if (!l->is_alone) {
        l->place = KALDI_IN_TABLE;
        return TDM_OK;
    }
    TRY(begin_file(s));
    if (l->place != KALDI_IN_TABLE || !ends_line(peek(s)) || peek_at(s, 1) != EOF)
        skip_to_object(s);
    return TDM_OK;
}

tdm_status load_location(tdm_object *object, loading l, const char *text)
{
    file_location where;
    TRY(parse_location(&where, text));
    TRY(go_to(&l, &where));
    l.where = &where;
    return load_next(object, &l);
}

/* ---- The public functions ---- */

static tdm_status load(request *r, tdm_object *object, const char *text,
                       const tdm_load_options *given, tdm_object_kind kind)
{
    tdm_load_options options;
    TRY(take_load_options(&options, given));
    if (!object)
        return tdm_fail(TDM_ERR_ARGUMENT, "object is NULL");
    TRY(check_not_recording(r->context, "load"));
    options.kind = kind ? kind : options.kind;

    source s = {0};
    tdm_status status = load_location(object, (loading){r, &s, .options = &options}, text);
    close_source(&s);
    return status;
}

tdm_status tdm_load(tdm_object *object, tdm_context *ctx, const char *location,
                    const tdm_load_options *options)
{
    request r = {.function = __func__};
    if (take_context(&r, ctx))
        r.status = load(&r, object, location, options, 0);
    return finish(&r);
}

tdm_tensor tdm_load_dense(tdm_context *ctx, const char *location, const tdm_load_options *options)
{
    request r = {.function = __func__};
    tdm_object object = {0};
    if (take_context(&r, ctx))
        r.status = load(&r, &object, location, options, TDM_OBJECT_DENSE);
    return finish_tensor(&r, &object.tensor);
}

tdm_sparse tdm_load_sparse(tdm_context *ctx, const char *location, const tdm_load_options *options)
{
    request r = {.function = __func__};
    tdm_object object = {0};
    if (take_context(&r, ctx))
        r.status = load(&r, &object, location, options, TDM_OBJECT_SPARSE);
    return finish_sparse(&r, &object.sparse);
}
