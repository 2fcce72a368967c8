#include "core/error.h"

#include "core/runtime/process.h"
#include "core/text.h"

#include <string.h>

enum { KEPT_CAUSES = 256 };

static _Thread_local char last_error[MESSAGE_SIZE];

/* A ring, under the process's lock. */
static char causes[KEPT_CAUSES][MESSAGE_SIZE];
static uint64_t latest_cause;

const char *tdm_last_error(void)
{
    return last_error;
}

tdm_status tdm_fail(tdm_status status, const char *format, ...)
{
    char message[MESSAGE_SIZE]; /* an argument may be the last error itself */
    va_list arguments;
    va_start(arguments, format);
    format_text(message, sizeof message, format, arguments);
    va_end(arguments);

    memcpy(last_error, message, strlen(message) + 1);
    return status;
}

uint64_t remember_cause(void)
{
    lock_process();
    /* A loop that fails in one way should not push out other causes. */
    if (latest_cause == 0 || strcmp(causes[latest_cause % KEPT_CAUSES], last_error) != 0)
        memcpy(causes[++latest_cause % KEPT_CAUSES], last_error, MESSAGE_SIZE);
    uint64_t number = latest_cause;
    unlock_process();
    return number;
}

bool recall_cause(uint64_t number, char message[MESSAGE_SIZE])
{
    lock_process();
    bool kept = number != 0 && number <= latest_cause && latest_cause - number < KEPT_CAUSES;
    if (kept)
        memcpy(message, causes[number % KEPT_CAUSES], MESSAGE_SIZE);
    unlock_process();
    return kept;
}
