#include "base/log.h"

#include "base/settings.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

/* Indexed by level, with other spellings after those. */
static const setting_word levels[] = {
    {"off", LOG_OFF},   {"error", LOG_ERROR}, {"warning", LOG_WARNING},
    {"info", LOG_INFO}, {"debug", LOG_DEBUG}, {"warn", LOG_WARNING},
    {NULL, 0},
};

static atomic_int threshold;

ambi_status log_configure(void) {
    int level = LOG_OFF;
    TRY(setting_read("AMBI_LOG", levels, &level));
    atomic_store(&threshold, level);
    return AMBI_OK;
}

bool log_is_on(log_level level) {
    return (int)level <= atomic_load(&threshold);
}

void log_line(log_level level, const char *format, ...) {
    if (!log_is_on(level)) return;
    char text[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "ambi: %s: %s\n", levels[level].word, text);
    fflush(stderr); /* Windows buffers it, unless it is a console */
}
