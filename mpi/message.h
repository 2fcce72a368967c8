/* A job's tensors as they travel: packed, and small ones together. */
#ifndef MPI_MESSAGE_H
#define MPI_MESSAGE_H

#include "mpi/group.h"

typedef struct message {
    tdm_dtype type;
    int64_t length;            /* in elements, from each rank */
    tdm_tensor sent, received; /* packed vectors, and the same one but in an all-gather */
    void *from, *to;           /* their addresses, unless the transport has put its own here */

    size_t tensor_count;
    bool is_borrowed; /* `received` is the program's own output */
} message;

/* Shapes and types alone decide the messages, so all ranks have the same. */
typedef struct mail {
    const job *job;
    const ranks *ranks;
    size_t count;
    message *messages;
    struct place *places; /* of the job's tensors */
} mail;

static inline bool is_sender(const mail *m)
{
    return m->job->kind != BROADCAST || m->job->argument == m->ranks->own;
}

static inline bool is_receiver(const mail *m)
{
    return m->job->kind != BROADCAST || m->job->argument != m->ranks->own;
}

static inline size_t bytes_of(tdm_tensor t)
{
    return tdm_count(t) * tdm_dtype_size(t.type);
}

/* `m` starts with its job and ranks, and needs discard_mail() even after a failure. Packing changes
 * none of the job's tensors. */
tdm_status pack_mail(mail *m, tdm_context *ctx);
tdm_status unpack_mail(const mail *m);
void discard_mail(const mail *m);

#endif
