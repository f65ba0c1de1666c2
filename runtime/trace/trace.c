#include "runtime/trace/trace.h"

#include "base/log.h"
#include "base/os.h"
#include "base/settings.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum { FORMAT_VERSION = 1, DIGITS = 15 };

static os_mutex lock = OS_MUTEX_INITIALIZER; /* for `file` and `is_closed` */
static FILE *file;
static bool is_closed; /* the array's end has been written, and the next event must overwrite it */
static uint64_t origin;
static atomic_bool is_on;
static atomic_uint rows;

static const char array_end[] = "\n]\n";

bool trace_is_on(void) {
    return atomic_load_explicit(&is_on, memory_order_acquire);
}

uint64_t trace_now(void) {
    return trace_is_on() ? os_nanoseconds() : 0;
}

/* Names come from modules and drivers, and JSON holds only UTF-8. */
static json_t *text_value(const char *text) {
    json_t *value = json_string(text);
    if (value) return value;
    char plain[256] = "";
    for (size_t i = 0; text[i] && i < sizeof plain - 1; i++) plain[i] = (char)(text[i] & 0x80 ? '?' : text[i]);
    return json_string(plain);
}

static void append(const char *separator, json_t *event) {
    char *line = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
    json_decref(event);
    if (!line) return;
    if (is_closed) os_seek_back(file, sizeof array_end - 1);
    is_closed = false;
    fprintf(file, "%s%s", separator, line);
    free(line);
}

static void append_next(json_t *event) {
    os_lock(&lock);
    append(",\n", event);
    os_unlock(&lock);
}

/* Without this, a forked child would write the parent's buffered events a second time when it exits. */
static void drop_unwritten(void) {
    os_drop_unwritten(file);
}

/* "%p" stands for the process id, so that the ranks of one job can each have a file. Without it, a process that finds
 * another one writing the file adds its id to the name. */
static ambi_status open_file(const char *pattern) {
    char filled[OS_PATH_SIZE + 1], numbered[OS_PATH_SIZE + 16];
    const char *hole = strstr(pattern, "%p"), *path = hole ? filled : pattern;
    if (hole) snprintf(filled, sizeof filled, "%.*s%d%s", (int)(hole - pattern), pattern, os_process_id(), hole + 2);
    int error = os_create_file(path, &file);
    if (error == EBUSY) {
        snprintf(numbered, sizeof numbered, "%s.%d", path, os_process_id());
        log_line(LOG_WARNING, "another process is writing %s, so this one's trace is %s", path, numbered);
        path = numbered;
        error = os_create_file(path, &file);
    }
    if (error) return fail(AMBI_ERROR_IO, "AMBI_TRACE: cannot write %s: %s", path, strerror(error));
    os_in_forked_child(drop_unwritten);
    origin = os_nanoseconds();
    fputs("[\n", file);
    append("", json_pack("{ss ss si si s{si ss}}", "ph", "M", "name", "ambi_trace", "pid", os_process_id(), "tid", 0,
                         "args", "version", FORMAT_VERSION, "ambi", ambi_version()));
    atomic_store(&is_on, true);
    return AMBI_OK;
}

ambi_status trace_start(void) {
    const char *pattern = setting_is_off("AMBI_TRACE") ? NULL : os_variable("AMBI_TRACE");
    os_lock(&lock);
    ambi_status status = pattern && !file ? open_file(pattern) : AMBI_OK;
    os_unlock(&lock);
    return status;
}

void trace_flush(void) {
    if (!trace_is_on()) return;
    if (!os_has_ended_threads())
        os_lock(&lock);
    else if (!os_try_lock(&lock))
        return;
    /* A pipe gets no end, since it could not be taken back. Viewers do without. */
    if (!is_closed && os_can_seek(file)) is_closed = fputs(array_end, file) >= 0;
    if (fflush(file) != 0) log_line(LOG_ERROR, "the trace is incomplete: %s", strerror(errno));
    os_unlock(&lock);
}

unsigned trace_add_row(const char *title) {
    unsigned row = atomic_fetch_add(&rows, 1) + 1;
    append_next(json_pack("{ss ss si si s{so}}", "ph", "M", "name", "thread_name", "pid", os_process_id(), "tid",
                          (int)row, "args", "name", text_value(title)));
    return row;
}

json_t *trace_describe(const char *category, const char *name, const char *details, ...) {
    va_list values;
    va_start(values, details);
    json_t *args = json_vpack_ex(NULL, 0, details, values);
    va_end(values);
    return json_pack("{ss ss so so}", "ph", "X", "cat", category, "name", text_value(name), "args", args);
}

void trace_write(json_t *event, unsigned row, uint64_t start, uint64_t duration) {
    double microseconds = start > origin ? (double)(start - origin) / 1000 : 0;
    json_t *place = json_pack("{si si sf sf}", "pid", os_process_id(), "tid", (int)row, "ts", microseconds, "dur",
                              (double)duration / 1000);
    if (json_object_update_new(event, place) == 0)
        append_next(event);
    else
        json_decref(event);
}

void trace_write_host(json_t *event, uint64_t start) {
    static _Thread_local unsigned row;
    uint64_t duration = os_nanoseconds() - start;
    if (!row) row = trace_add_row("host thread");
    trace_write(event, row, start, duration);
}

void trace_note(const char *category, const char *text) {
    TRACE_HOST(os_nanoseconds(), category, text, "{}");
}
