/* Lines on standard error, when AMBI_LOG asks for them. */
#ifndef AMBI_BASE_LOG_H
#define AMBI_BASE_LOG_H

#include "base/error.h"

typedef enum { LOG_OFF, LOG_ERROR, LOG_WARNING, LOG_INFO, LOG_DEBUG } log_level;

/* Reads AMBI_LOG. */
ambi_status log_configure(void);

bool log_is_on(log_level level);
void log_line(log_level level, const char *format, ...) PRINTF_LIKE(2);

#endif
