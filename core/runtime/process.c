#include "core/runtime/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <tandem/backend.h>

#include "config.h"

static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;
static bool forked;

void lock_process(void)
{
    pthread_mutex_lock(&process_lock);
}

void unlock_process(void)
{
    pthread_mutex_unlock(&process_lock);
}

static void resume_in_child(void)
{
    forked = true;
    unlock_process();
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(lock_process, unlock_process, resume_in_child);
}

bool tdm_forked(void)
{
    return forked;
}

const char *environment_or(const char *variable, const char *otherwise)
{
    const char *value = secure_getenv(variable);
    return value && *value ? value : otherwise;
}

const char *tdm_version(void)
{
    return PACKAGE_VERSION;
}
