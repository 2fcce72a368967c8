#include "core/io/save.h"

#include "core/text.h"

tdm_status take_save_options(tdm_save_options *o, const tdm_save_options *given)
{
    *o = (tdm_save_options)TDM_SAVE_DEFAULTS;
    TRY(take_options(o, "options", given));
    TRY(check_choice("format", (int)o->format, TDM_BMAT));
    TRY(check_choice("compression", (int)o->compression, TDM_COMPRESS_UNIT_RANGE));
    TRY(check_choice("symmetry", (int)o->symmetry, TDM_SKEW_SYMMETRIC));
    TRY(o->type ? check_dtype(o->type) : TDM_OK);
    return TDM_OK;
}

tdm_status settle_format(tdm_save_options *o, const char *path)
{
    static const struct {
        const char *extension;
        tdm_file_format format;
    } known[] = {{".npy", TDM_NPY},
                 {".mtx", TDM_MATRIX_MARKET},
                 {".mat", TDM_KALDI},
                 {".vec", TDM_KALDI},
                 {".bmat", TDM_BMAT}};

    TRY(check_path(path));
    for (size_t i = 0; !o->format && i < sizeof known / sizeof *known; i++)
        o->format = has_extension(path, known[i].extension) ? known[i].format : 0;
    if (!o->format)
        return tdm_fail(
            TDM_ERR_ARGUMENT,
            "%s does not end in .npy, .mtx, .mat, .vec or .bmat, and no format is given",
            printable(path).text);

    if (o->text && o->format == TDM_NPY)
        return tdm_fail(TDM_ERR_ARGUMENT, "an .npy has no text form");
    if (o->compression && (o->format != TDM_KALDI || o->text))
        return tdm_fail(TDM_ERR_ARGUMENT, "compression is only for Kaldi's binary form");
    if ((o->symmetry || o->pattern) && o->format != TDM_MATRIX_MARKET)
        return tdm_fail(TDM_ERR_ARGUMENT, "a symmetry or a pattern is only for Matrix Market");
    return TDM_OK;
}

static tdm_status write_parcel(sink *s, parcel *p, const saving *job)
{
    static format_writer *const writers[] = {
        [TDM_NPY] = write_npy, [TDM_MATRIX_MARKET] = write_market, [TDM_BMAT] = write_bmat};
    const tdm_save_options *o = job->options;
    if (!p->r->context)
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "the object has no blocks, and so no context; use a tdm_writer");
    TRY(wait_for_faults(p->r->context));

    /* So that the type holds for the zeros, and for decoded values. */
    if (p->kind == TDM_OBJECT_CODES
            ? o->type != 0
            : o->format == TDM_NPY || (p->kind == TDM_OBJECT_BLOCKS && o->format != TDM_KALDI))
        TRY(make_dense(p));
    TRY(convert_values(p, o->type));
    TRY(o->format == TDM_KALDI ? write_kaldi(s, p, o, job->place) : writers[o->format](s, p, o));
    return check_sink(s);
}

tdm_status save_next(sink *s, const saving *job)
{
    parcel p = open_parcel(job->r, 0);
    tdm_status status = collect(&p, job->object);
    if (status == TDM_OK)
        status = write_parcel(s, &p, job);
    close_parcel(&p);
    return status;
}

tdm_status save_file(const char *path, const saving *job)
{
    sink s = {0};
    tdm_status status = open_sink(&s, path);
    if (status == TDM_OK)
        status = save_next(&s, job);
    if (status == TDM_OK)
        status = commit_sink(&s);
    close_sink(&s);
    return status;
}

static tdm_status check_and_save(request *r, const char *path, const tdm_object *object,
                                 const tdm_save_options *given)
{
    tdm_save_options options;
    TRY(take_save_options(&options, given));
    if (path && (has_extension(path, ".ark") || has_extension(path, ".scp")))
        return tdm_fail(TDM_ERR_ARGUMENT,
                        "%s names a table, whose objects need keys; use tdm_writer_open()",
                        printable(path).text);
    TRY(settle_format(&options, path));
    return save_file(path, &(saving){r, object, &options, KALDI_FIRST});
}

/* Whatever fails first, the handler of the object's context hears of it. */
static uint64_t owner_of(const tdm_object *object)
{
    if (object->kind == TDM_OBJECT_BLOCKS && !object->tensor.owner && object->blocks &&
        object->block_count > 0)
        return object->blocks->owner;
    return object->kind == TDM_OBJECT_SPARSE ? object->sparse.owner : object->tensor.owner;
}

static tdm_status save(const char *function, const char *path, const tdm_object *object,
                       const tdm_save_options *options)
{
    request r = {.function = function, .owner = object ? owner_of(object) : 0};
    r.status = check_and_save(&r, path, object, options);
    return finish(&r);
}

tdm_status tdm_save(const char *path, const tdm_object *object, const tdm_save_options *options)
{
    return save(__func__, path, object, options);
}

tdm_status tdm_save_dense(const char *path, tdm_tensor t, const tdm_save_options *options)
{
    return save(__func__, path, &(tdm_object){TDM_OBJECT_DENSE, .tensor = t}, options);
}

tdm_status tdm_save_sparse(const char *path, tdm_sparse s, const tdm_save_options *options)
{
    return save(__func__, path, &(tdm_object){TDM_OBJECT_SPARSE, .sparse = s}, options);
}
