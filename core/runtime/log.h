/* The lines on standard error that a user asks for. */
#ifndef CORE_RUNTIME_LOG_H
#define CORE_RUNTIME_LOG_H

#include <tandem/backend.h>

/* Reads TANDEM_LOG. */
tdm_status configure_log(void);

#endif
