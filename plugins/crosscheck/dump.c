#include "plugins/crosscheck/dump.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugins/common/saved_call.h"

tdm_status prepare_dump(const char *folder)
{
    char path[PATH_MAX];
    tdm_format(path, sizeof path, "%s/.", folder);
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) || access(path, W_OK | X_OK) != 0)
        return tdm_fail(TDM_ERR_IO, "cannot save in %s: %s", folder, strerror(errno));
    return TDM_OK;
}

typedef struct dump {
    const trial *trial;
    const char *folder;
    tdm_context *host;
} dump;

static tdm_status save_copy(const dump *d, int operand, const char *suffix, const buffer *copy,
                            tdm_dtype type)
{
    char path[PATH_MAX];
    tdm_status status = find_operand_file(path, d->folder, d->trial->call, operand, suffix);
    if (status != TDM_OK)
        return status;

    const mirror *m = d->trial->operands[operand];
    const tdm_operand x = without_repeats(m->twin);
    char *first = m->count > 0 ? (char *)copy->data + m->origin * tdm_dtype_size(type) : NULL;
    return tdm_save_dense(path, tdm_wrap(d->host, "host", first, type, x.rank, x.shape, x.strides),
                          NULL);
}

static tdm_status save_operand(const dump *d, int operand)
{
    const trial *t = d->trial;
    const mirror *m = t->operands[operand];
    tdm_status status = TDM_OK;
    if (is_saved(t->call, operand))
        status = save_copy(d, operand, "", &m->host, m->twin.type);
    if (status == TDM_OK && operand < t->call->output_count)
        status = save_copy(d, operand, ".first", &t->outcomes[operand].first, m->twin.type);
    if (status == TDM_OK && operand < t->call->output_count)
        status = save_copy(d, operand, ".second", &t->outcomes[operand].second, m->remote_type);
    return status;
}

tdm_status dump_trial(const trial *t, const char *folder, const char *report)
{
    /* The record goes first and comes last, so that it never stands beside another's operands. */
    char path[PATH_MAX];
    dump d = {t, folder, NULL};
    tdm_status status = find_call_file(path, folder);
    if (status == TDM_OK)
        status = tdm_open(&d.host, "reference", "");
    if (status == TDM_OK)
        unlink(path);
    for (int i = 0; i < t->call->operand_count && status == TDM_OK; i++)
        status = save_operand(&d, i);
    tdm_close(d.host);
    return status != TDM_OK ? status
                            : write_saved_call(folder, t->call, backend_below(t->first)->name,
                                               backend_below(t->second)->name, report);
}
