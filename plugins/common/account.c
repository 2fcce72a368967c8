#include "plugins/common/account.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static account *open_accounts;
static int account_count;

void lock_accounts(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_accounts(void)
{
    pthread_mutex_unlock(&lock);
}

static bool is_due(const account *a)
{
    return a->is_used && !a->written && a->owner == getpid();
}

static void write_once(account *a)
{
    if (!is_due(a))
        return;
    a->written = true;
    flockfile(stderr);
    a->write(a->state);
    funlockfile(stderr);
}

__attribute__((constructor)) static void keep_lock_usable_after_fork(void)
{
    pthread_atfork(lock_accounts, unlock_accounts, unlock_accounts);
}

/* A destructor runs after the program's exit handlers, which may still make calls or close. */
__attribute__((destructor)) static void write_at_exit(void)
{
    lock_accounts();
    for (account *a = open_accounts; a; a = a->next)
        write_once(a);
    unlock_accounts();
}

static account **link_to(const account *a)
{
    account **link = &open_accounts;
    while (*link != a)
        link = &(*link)->next;
    return link;
}

void account_open(account *a, account_action *write, void *state)
{
    lock_accounts();
    *a = (account){write, state, ++account_count, .owner = getpid()};
    *link_to(NULL) = a;
    unlock_accounts();
}

void account_use(account *a)
{
    atomic_store_explicit(&a->is_used, true, memory_order_relaxed);
}

void account_close(account *a)
{
    lock_accounts();
    write_once(a);
    *link_to(a) = a->next;
    unlock_accounts();
}

void account_abort(account *a)
{
    account_close(a);
    abort();
}

void visit_accounts(account_action *visit)
{
    lock_accounts();
    for (account *a = open_accounts; a; a = a->next)
        if (is_due(a))
            visit(a->state);
    unlock_accounts();
}
