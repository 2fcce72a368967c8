#include "core/runtime/log.h"

#include "core/error.h"
#include "core/runtime/process.h"
#include "core/text.h"

#include <stdatomic.h>
#include <stdio.h>

static atomic_int log_level;

tdm_status configure_log(void)
{
    static const char *const levels[] = {"off", [TDM_LOG_INFO] = "info", [TDM_LOG_DEBUG] = "debug"};
    const char *wanted = environment_or("TANDEM_LOG", "off");

    for (int level = 0; level <= TDM_LOG_DEBUG; level++) {
        if (same_name(wanted, levels[level])) {
            log_level = level;
            return TDM_OK;
        }
    }
    return tdm_fail(TDM_ERR_ARGUMENT, "TANDEM_LOG is \"%s\"; it may be off, info or debug", wanted);
}

void tdm_log_line(tdm_log_level level, const char *format, ...)
{
    if ((int)level > log_level)
        return;

    char line[2 * MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_text(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "tandem: %s\n", line);
}
