/* Printing a tensor for people to read. Only the elements that are shown leave the device. */
#include "core/check.h"
#include "core/runtime/recording.h"
#include "core/tensor/geometry.h"
#include "core/tensor/transfer.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_IN_FULL = 1000, AT_EACH_END = 3 };

typedef struct printer {
    request *request;
    FILE *file;
    bool abridges;
} printer;

static void print_real(FILE *file, double value, tdm_dtype type)
{
    char text[32] = "nan";
    if (!isnan(value))
        tdm_format(text, sizeof text, "%.*g", type == TDM_F64 ? 15 : 6, value);
    fputs(text, file);
}

static tdm_status print_values(const printer *p, const tdm_operand *x)
{
    union {
        double real;
        int64_t integer;
    } values[MOST_IN_FULL];
    TRY(read_operand(p->request, values, x, is_integer(x->type) ? TDM_I64 : TDM_F64));

    for (int64_t i = 0; i < count_of(x); i++) {
        fputs(i > 0 ? ", " : "", p->file);
        if (is_integer(x->type))
            fprintf(p->file, "%" PRId64, values[i].integer);
        else
            print_real(p->file, values[i].real, x->type);
    }
    return TDM_OK;
}

static void separate(const printer *p, const tdm_operand *x, int axis)
{
    if (axis == x->rank - 1)
        fputs(", ", p->file);
    else
        fprintf(p->file, ",\n%*s", axis + 1, "");
}

static tdm_status print_axis(const printer *p, const tdm_operand *x, int axis);

static tdm_status print_positions(const printer *p, tdm_operand x, int axis)
{
    if (axis == x.rank - 1)
        return print_values(p, &x);

    for (int64_t i = 0; i < x.shape[axis]; i++) {
        tdm_operand inner = part_of(x, axis, i, 1);
        if (i > 0)
            separate(p, &x, axis);
        TRY(print_axis(p, &inner, axis + 1));
    }
    return TDM_OK;
}

/* The axes before `axis` have extent 1. */
static tdm_status print_axis(const printer *p, const tdm_operand *x, int axis)
{
    int64_t extent = x->shape[axis];
    fputc('[', p->file);
    if (p->abridges && extent - AT_EACH_END > AT_EACH_END) {
        TRY(print_positions(p, part_of(*x, axis, 0, AT_EACH_END), axis));
        separate(p, x, axis);
        fputs("...", p->file);
        separate(p, x, axis);
        TRY(print_positions(p, part_of(*x, axis, extent - AT_EACH_END, AT_EACH_END), axis));
    } else {
        TRY(print_positions(p, *x, axis));
    }
    fputc(']', p->file);
    return TDM_OK;
}

static tdm_status print(request *r, FILE *file, const tdm_operand *x)
{
    if (!file)
        return tdm_fail(TDM_ERR_ARGUMENT, "file is NULL");
    if (ferror(file))
        return tdm_fail(TDM_ERR_IO, "file has an earlier error, which clearerr() would clear");
    TRY(check_not_recording(r->context, "print"));

    printer p = {r, file, count_of(x) > MOST_IN_FULL};
    fprintf(file, "%s %s\n", tdm_dtype_name(x->type), shape_of(x).text);
    if (count_of(x) > 0) {
        TRY(x->rank > 0 ? print_axis(&p, x, 0) : print_values(&p, x));
        fputc('\n', file);
    }
    if (fflush(file) != 0 || ferror(file))
        return tdm_fail(TDM_ERR_IO, "cannot write: %s", strerror(errno));
    return TDM_OK;
}

tdm_status tdm_print(FILE *file, tdm_tensor t)
{
    request r = {.function = __func__};
    tdm_operand x = take_input(&r, "t", &t);
    if (r.status == TDM_OK)
        r.status = print(&r, file, &x);
    return finish(&r);
}
