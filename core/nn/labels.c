#include "core/nn/labels.h"

#include "core/check.h"
#include "core/dense/index.h"
#include "core/formula/map.h"
#include "core/temporary.h"
#include "core/tensor/geometry.h"

tdm_status check_one_per_line(const char *name, const tdm_operand *x, const char *model_name,
                              const tdm_operand *model)
{
    tdm_operand wanted = *model;
    wanted.rank--;
    if (!same_shape(x, &wanted))
        return tdm_fail(TDM_ERR_SHAPE, "%s has shape %s, but %s of shape %s need %s", name,
                        shape_of(x).text, model_name, shape_of(model).text, shape_of(&wanted).text);
    return TDM_OK;
}

tdm_status check_labels(const tdm_operand *labels, const char *model_name, const tdm_operand *model)
{
    TRY(check_integer("labels", labels));
    return check_one_per_line("labels", labels, model_name, model);
}

/* A gather does the checking, and reports what it finds. */
tdm_status vet_labels(request *r, tdm_operand *labels, int64_t extent)
{
    tdm_operand ones, exists;
    TRY(replace_by_copy(r, labels, TDM_I64));
    const tdm_operand all = as_vector(*labels);
    TRY(make_ones(r, &ones, TDM_U8, extent));
    TRY(pick(r, &exists, &ones, &all));
    *labels = with_last_axis(*labels);
    return COMPUTE(r, "b ? a : -1", all, all, exists);
}

tdm_status mark_labels(request *r, tdm_operand *marks, const tdm_operand *labels,
                       const tdm_operand *model)
{
    tdm_operand positions;
    TRY(make_positions(r, &positions, model, model->rank - 1));
    TRY(make_temporary_like(r, marks, model, TDM_U8));
    return COMPUTE(r, "a == b", *marks, positions, *labels);
}

tdm_status pick_labelled(request *r, tdm_operand *picked, const tdm_operand *lines,
                         const tdm_operand *labels)
{
    TRY(make_temporary(r, picked, labels, lines->type));
    return gather_operand(r, picked, lines, lines->rank - 1, labels);
}
