/* What a plug-in writes about a context, once: when that closes, or else when the process ends. A
 * forked child inherits its parent's accounts, but does not write them. */
#ifndef PLUGINS_COMMON_ACCOUNT_H
#define PLUGINS_COMMON_ACCOUNT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

typedef void account_action(void *state);

typedef struct account {
    account_action *write; /* runs under the lock, and with standard error locked */
    void *state;
    int number; /* among the plug-in's accounts in this process, from 1 */
    pid_t owner;
    atomic_bool is_used;
    bool written;
    struct account *next;
} account;

void account_open(account *a, account_action *write, void *state);
void account_close(account *a);

/* An account is written only after this, so a context that was merely opened leaves none. */
void account_use(account *a);

/* Writes it now, and ends the process abnormally. */
_Noreturn void account_abort(account *a);

/* Acts on the state of each account that is still to be written, under the lock. */
void visit_accounts(account_action *visit);

/* One thread may exit while others are at work, so whatever `write` reads changes under this. */
void lock_accounts(void);
void unlock_accounts(void);

#endif
