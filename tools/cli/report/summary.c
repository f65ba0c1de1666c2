#include "tools/cli/report/summary.h"

#include "tools/compile/encoding.h"
#include "tools/support/files.h"
#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_FORMAT = 1 };
#define LARGEST_NUMBER 0x1p64 /* so that no sum overflows */

typedef struct {
    const json_t *device; /* its entry in the summary */
    double start, end;
} interval;

typedef struct {
    json_t *summary;
    size_t index; /* of the present event, from 1 */
    bool is_empty, is_utf_16, is_ours;
    char problem[256];
    interval *intervals;
    size_t count, capacity;
} reader;

double total(const json_t *table, const char *key) {
    double sum = 0;
    const char *name;
    json_t *entry;
    json_object_foreach((json_t *)table, name, entry) {
        sum += amount(entry, key);
    }
    return sum;
}

static void add_time(json_t *entry, const char *key, double more) {
    json_object_set_new(entry, key, json_real(amount(entry, key) + more));
}

static void add_count(json_t *entry, const char *key, double more) {
    double sum = amount(entry, key) + more;
    json_object_set_new(entry, key, json_integer(sum < 0x1p63 ? (json_int_t)sum : INT64_MAX));
}

static json_t *entry_of(const reader *self, const char *table_name, const char *name) {
    json_t *table = json_object_get(self->summary, table_name);
    if (!name) name = "";
    if (!json_object_get(table, name)) json_object_set_new(table, name, json_object());
    return json_object_get(table, name);
}

static json_t *count_event(const reader *self, const char *table, const char *name, const json_t *event) {
    json_t *entry = entry_of(self, table, name);
    add_count(entry, "count", 1);
    add_time(entry, "time", amount(event, "dur"));
    return entry;
}

static void note_busy(reader *self, const char *device, const json_t *event) {
    if (self->count == self->capacity) {
        self->capacity = self->capacity * 2 + 1024;
        self->intervals = allocated(realloc(self->intervals, self->capacity * sizeof *self->intervals));
    }
    double start = amount(event, "ts");
    self->intervals[self->count++] = (interval){entry_of(self, "devices", device), start, start + amount(event, "dur")};
}

static bool is(const char *text, const char *wanted) {
    return text && strcmp(text, wanted) == 0;
}

bool has_origin(const json_t *entry, const char *origin) {
    return is(json_get_text(entry, "origin"), origin);
}

/* Notes what is wrong with the file, and gives false. */
PRINTF_LIKE(2) static bool refuse(reader *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->problem, sizeof self->problem, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_between(const json_t *value, double least, double most) {
    return json_is_number(value) && json_number_value(value) >= least && json_number_value(value) <= most;
}

/* The first member that a report would misread, or NULL. */
static const char *find_wrong_member(const json_t *event, const json_t *args) {
    static const char *const counts[] = {"items", "bytes"};
    if (!json_get_text(event, "name")) return "name";
    if (!is_between(json_object_get(event, "ts"), -LARGEST_NUMBER, LARGEST_NUMBER)) return "ts";
    if (!is_between(json_object_get(event, "dur"), 0, LARGEST_NUMBER)) return "dur";
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        const json_t *count = json_object_get(args, counts[i]);
        if (count && !is_between(count, 0, LARGEST_NUMBER)) return counts[i];
    }
    return NULL;
}

static bool take_header(reader *self, const json_t *version) {
    self->is_ours = true;
    if (!json_is_number(version)) return refuse(self, "event %zu lacks the format's version number", self->index);
    return json_number_value(version) <= NEWEST_FORMAT ||
           refuse(self, "it is in version %g of the trace format, and this Ambi reads up to %d; use a newer one",
                  json_number_value(version), NEWEST_FORMAT);
}

/* Release 1.0.0 did not mark what Ambi made itself, and gave it these names. */
static const char *origin_of(const json_t *event) {
    const char *origin = json_get_text(json_object_get(event, "args"), "origin"), *name = json_get_text(event, "name");
    if (origin) return origin;
    if (is(name, "expression") || is(name, "expression_finish")) return "expression";
    return strncmp(name, "fused_", strlen("fused_")) == 0 && strstr(name, "_to_") ? "fusion" : NULL;
}

static void note_origin(json_t *entry, const json_t *event) {
    if (origin_of(event)) json_object_set_new(entry, "origin", json_string(origin_of(event)));
}

/* Texts that differ only in their operands' names give the same code, and so the same key. */
static void take_build(const reader *self, const json_t *event, const json_t *args) {
    const char *name = json_get_text(event, "name"), *key = json_get_text(args, "key");
    char *with_text = key && json_get_text(args, "origin") ? format_text("%s %s", key, name) : NULL;
    json_t *entry = count_event(self, "builds", with_text ? with_text : key, event);
    free(with_text);
    add_count(entry, "cached", json_is_true(json_object_get(args, "cached")));
    json_object_set_new(entry, "name", json_string(name));
    note_origin(entry, event);
}

static bool take_event(reader *self, const json_t *event) {
    const char *name = json_get_text(event, "name"), *category = json_get_text(event, "cat");
    const json_t *args = json_object_get(event, "args");
    if (!category && is(name, "ambi_trace")) return take_header(self, json_object_get(args, "version"));

    /* Rows' titles, and events that another program has added. */
    const char *device = json_get_text(args, "device");
    bool moves_bytes = is(category, "transfer") || is(category, "allocation");
    if (!device && !moves_bytes && !is(category, "kernel") && !is(category, "build")) return true;

    const char *wrong = find_wrong_member(event, args);
    if (wrong) return refuse(self, "\"%s\" is missing or wrong in event %zu", wrong, self->index);
    if (is(category, "kernel")) {
        json_t *entry = count_event(self, "kernels", name, event);
        add_count(entry, "short", amount(event, "dur") < SHORT_LAUNCH);
        add_count(entry, "single", amount(args, "items") == 1);
        note_origin(entry, event);
    } else if (moves_bytes) {
        json_t *entry = count_event(self, is(category, "transfer") ? "transfers" : "allocations", name, event);
        add_count(entry, "bytes", amount(args, "bytes"));
    } else if (is(category, "build")) {
        take_build(self, event, args);
    }
    if (device) note_busy(self, device, event);
    return true;
}

/* The next byte that is not JSON's white space. */
static int next_mark(FILE *file) {
    int mark;
    do mark = getc(file);
    while (mark == ' ' || mark == '\t' || mark == '\n' || mark == '\r');
    return mark;
}

static bool read_event(reader *self, FILE *file) {
    json_error_t error;
    json_t *event = json_loadf(file, JSON_DISABLE_EOF_CHECK, &error);
    self->index++;
    if (!event) return !feof(file) && refuse(self, "event %zu is damaged: %s", self->index, error.text);
    bool is_taken = take_event(self, event);
    json_decref(event);
    return is_taken;
}

/* Returns whether the array's end was there. A program that crashed leaves none. */
static bool read_events(reader *self, FILE *file) {
    int mark = next_mark(file);
    self->is_empty = mark == EOF;
    if (mark == 0xef && getc(file) == 0xbb && getc(file) == 0xbf)
        mark = next_mark(file); /* an editor's byte-order mark */
    if (mark == 0xfe || mark == 0xff) self->is_utf_16 = is_utf_16((char[]){(char)mark, (char)getc(file)}, 2);
    if (mark != '[') return false;
    for (mark = ','; mark == ','; mark = next_mark(file)) {
        if (!read_event(self, file)) return false;
    }
    if (mark == EOF) return false;
    if (mark != ']') return refuse(self, "event %zu is not followed by a comma", self->index);
    return next_mark(file) == EOF ||
           refuse(self, "more follows its end. Give each process a file of its own: AMBI_TRACE=trace-%%p.json");
}

static int by_device_then_start(const void *first, const void *second) {
    const interval *a = first, *b = second;
    if (a->device != b->device) return (uintptr_t)a->device < (uintptr_t)b->device ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

/* Queues overlap, so a device's busy time is the union of its commands. */
static void measure_devices(reader *self) {
    if (!self->intervals) return;
    qsort(self->intervals, self->count, sizeof *self->intervals, by_device_then_start);
    for (const interval *next = self->intervals, *end = next + self->count; next < end;) {
        json_t *device = (json_t *)next->device;
        double first = next->start, covered = first, busy = 0;
        for (; next < end && next->device == device; next++) {
            if (next->end <= covered) continue;
            busy += next->end - (next->start > covered ? next->start : covered);
            covered = next->end;
        }
        add_time(device, "span", covered - first);
        add_time(device, "busy", busy);
    }
}

json_t *summarise_trace(const char *path) {
    FILE *file = open_input_stream(path);
    if (!file) fail("cannot read %s: %s", path, strerror(errno));
    reader self = {.summary =
                       json_pack("{s{} s{} s{} s{} s{}}", "devices", "kernels", "transfers", "builds", "allocations")};
    json_object_set_new(self.summary, "complete", json_boolean(read_events(&self, file)));
    int error = ferror(file) ? errno : 0;
    fclose(file);
    measure_devices(&self);
    free(self.intervals);
    if (error) fail("cannot read %s: %s", path, strerror(error));
    if (self.is_empty) fail("%s is empty. A program that is killed may not have written any of its trace yet.", path);
    if (self.is_utf_16)
        fail("%s is UTF-16 text, as PowerShell's > writes it. A trace is UTF-8: save it as that.", path);
    if (!self.is_ours) fail("%s is not an Ambi trace; make one with AMBI_TRACE=FILE", path);
    if (*self.problem) fail("%s: %s", path, self.problem);
    return self.summary;
}
