/* All-reduce, broadcast and all-gather: their checks, and the order of their steps. */
#include "mpi/transport.h"

#include <string.h>

static tdm_status check_argument(const tdm_mpi_group *group, const job *j)
{
    if (j->kind == ALL_REDUCE && (j->argument < TDM_MPI_SUM || j->argument > TDM_MPI_MIN))
        return tdm_fail(TDM_ERR_ARGUMENT, "reduction is %d, which is no tdm_mpi_reduction",
                        j->argument);
    if (j->kind == BROADCAST && (j->argument < 0 || j->argument >= group->ranks.count))
        return tdm_fail(TDM_ERR_ARGUMENT, "root is %d, but the ranks are 0 to %d", j->argument,
                        group->ranks.count - 1);
    return TDM_OK;
}

static tdm_status check_list(tdm_context *ctx, const char *name, size_t count,
                             const tdm_tensor *list, bool is_output)
{
    if (count > TDM_MAX_TENSOR_LIST)
        return tdm_fail(TDM_ERR_ARGUMENT, "count is %zu, and the most is %d", count,
                        TDM_MAX_TENSOR_LIST);
    if (count > 0 && !list)
        return tdm_fail(TDM_ERR_ARGUMENT, "%s is NULL", name);
    for (size_t i = 0; i < count; i++) {
        char member[32];
        tdm_format(member, sizeof member, "%s[%zu]", name, i);
        TRY(tdm_check_tensor(ctx, member, list[i], is_output));
    }
    return TDM_OK;
}

static tdm_status check_gathering(size_t i, const tdm_tensor *out, const tdm_tensor *in, int count)
{
    if (out->type != in->type)
        return tdm_fail(TDM_ERR_TYPE, "outputs[%zu] is %s, but inputs[%zu] is %s", i,
                        tdm_dtype_name(out->type), i, tdm_dtype_name(in->type));
    if (out->rank != in->rank + 1 || out->shape[0] != count ||
        memcmp(&out->shape[1], in->shape, in->rank * sizeof *in->shape) != 0)
        return tdm_fail(TDM_ERR_SHAPE,
                        "outputs[%zu] has shape %s, which is not an axis of %d ranks and then "
                        "inputs[%zu]'s %s",
                        i, describe_shape(out->rank, out->shape).text, count, i,
                        describe_shape(in->rank, in->shape).text);
    return TDM_OK;
}

static tdm_status check_mean(size_t i, tdm_dtype type)
{
    if (type == TDM_I32 || type == TDM_I64 || type == TDM_U8)
        return tdm_fail(TDM_ERR_TYPE, "tensors[%zu] is %s, but a mean needs a floating type", i,
                        tdm_dtype_name(type));
    return TDM_OK;
}

static tdm_status check_job(const tdm_mpi_group *group, const job *j)
{
    bool gathers = j->kind == ALL_GATHER;
    TRY(check_argument(group, j));
    TRY(check_list(group->ctx, gathers ? "outputs" : "tensors", j->count, j->outputs, true));
    if (gathers)
        TRY(check_list(group->ctx, "inputs", j->count, j->inputs, false));

    for (size_t i = 0; i < j->count; i++) {
        if (gathers)
            TRY(check_gathering(i, &j->outputs[i], &j->inputs[i], group->ranks.count));
        if (j->kind == ALL_REDUCE && j->argument == TDM_MPI_MEAN)
            TRY(check_mean(i, j->inputs[i].type));
    }
    return TDM_OK;
}

/* All that can fail on one rank alone comes before the ranks agree, or after they have exchanged.
 */
tdm_status exchange_tensors(tdm_mpi_group *group, const job *j, tdm_status status, void *result)
{
    (void)result;
    mail m = {.job = j, .ranks = &group->ranks};
    if (status == TDM_OK)
        status = check_job(group, j);
    if (status == TDM_OK)
        status = pack_mail(&m, group->ctx);
    if (status == TDM_OK)
        status = group->transport->prepare(group, &m);

    status = agree(group, j, status);
    if (status == TDM_OK)
        status = group->transport->exchange(group, &m);
    if (status == TDM_OK)
        status = unpack_mail(&m);
    discard_mail(&m);
    return status;
}

tdm_status tdm_mpi_all_reduce(size_t count, const tdm_tensor *tensors, tdm_mpi_group *group,
                              tdm_mpi_reduction reduction)
{
    const job j = {ALL_REDUCE, (int)reduction, count, tensors, tensors};
    return serve(__func__, group, exchange_tensors, &j, NULL);
}

tdm_status tdm_mpi_broadcast(size_t count, const tdm_tensor *tensors, tdm_mpi_group *group,
                             int root)
{
    const job j = {BROADCAST, root, count, tensors, tensors};
    return serve(__func__, group, exchange_tensors, &j, NULL);
}

tdm_status tdm_mpi_all_gather(size_t count, const tdm_tensor *outputs, tdm_mpi_group *group,
                              const tdm_tensor *inputs)
{
    const job j = {ALL_GATHER, 0, count, outputs, inputs};
    return serve(__func__, group, exchange_tensors, &j, NULL);
}
