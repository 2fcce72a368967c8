/* Failures: the thread's latest message, and the causes that invalid tensors carry. */
#ifndef CORE_ERROR_H
#define CORE_ERROR_H

#include <tandem/backend.h>

enum { MESSAGE_SIZE = 1024 };

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        tdm_status tried = (call);                                                                 \
        if (tried != TDM_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* Keeps the latest message for recall_cause(), and returns its number, which is never 0. */
uint64_t remember_cause(void);

/* Copies a kept message. Returns false if so many others followed that it is forgotten. */
bool recall_cause(uint64_t number, char message[MESSAGE_SIZE]);

#endif
