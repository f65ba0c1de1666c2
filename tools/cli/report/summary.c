#include "tools/cli/report/summary.h"

#include "tools/support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_FORMAT = 1 };

typedef struct {
    const json_t *device; /* its entry in the summary */
    double start, end;
} interval;

typedef struct {
    json_t *summary;
    bool is_ours;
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

static void add(json_t *entry, const char *key, double more) {
    json_object_set_new(entry, key, json_real(amount(entry, key) + more));
}

static json_t *entry_of(const reader *self, const char *table_name, const char *name) {
    json_t *table = json_object_get(self->summary, table_name);
    if (!name) name = "";
    if (!json_object_get(table, name)) json_object_set_new(table, name, json_object());
    return json_object_get(table, name);
}

static json_t *count_event(const reader *self, const char *table, const char *name, const json_t *event) {
    json_t *entry = entry_of(self, table, name);
    add(entry, "count", 1);
    add(entry, "time", amount(event, "dur"));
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

static void take_event(reader *self, const char *path, const json_t *event) {
    const char *name = json_get_text(event, "name"), *category = json_get_text(event, "cat");
    const json_t *args = json_object_get(event, "args");
    if (!category && is(name, "ambi_trace")) {
        if (amount(args, "version") > NEWEST_FORMAT)
            fail("%s is in version %g of the trace format, and this Ambi reads up to %d; use a newer one", path,
                 amount(args, "version"), NEWEST_FORMAT);
        self->is_ours = true;
    } else if (is(category, "kernel")) {
        json_t *entry = count_event(self, "kernels", name, event);
        add(entry, "short", amount(event, "dur") < SHORT_LAUNCH);
        add(entry, "single", amount(args, "items") == 1);
    } else if (is(category, "transfer")) {
        add(count_event(self, "transfers", name, event), "bytes", amount(args, "bytes"));
    } else if (is(category, "allocation")) {
        add(count_event(self, "allocations", name, event), "bytes", amount(args, "bytes"));
    } else if (is(category, "build")) {
        json_t *entry = count_event(self, "builds", json_get_text(args, "key"), event);
        add(entry, "cached", json_is_true(json_object_get(args, "cached")));
        json_object_set_new(entry, "name", json_string(name ? name : ""));
    }
    if (json_get_text(args, "device")) note_busy(self, json_get_text(args, "device"), event);
}

static int next_mark(FILE *file) {
    char mark;
    return fscanf(file, " %c", &mark) == 1 ? mark : EOF;
}

/* Returns whether the array's end was there. A program that crashed leaves none. */
static bool read_events(reader *self, const char *path, FILE *file) {
    if (next_mark(file) != '[') return false;
    for (size_t index = 1;; index++) {
        json_error_t error;
        json_t *event = json_loadf(file, JSON_DISABLE_EOF_CHECK, &error);
        if (!event && self->is_ours && !feof(file)) fail("%s: event %zu is damaged: %s", path, index, error.text);
        if (!event) return false;
        take_event(self, path, event);
        json_decref(event);
        int mark = next_mark(file);
        if (mark == ']' || mark == EOF) return mark == ']';
        if (mark != ',') fail("%s: event %zu is not followed by a comma", path, index);
    }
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
        add(device, "span", covered - first);
        add(device, "busy", busy);
    }
}

json_t *summarise_trace(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) fail("cannot read %s: %s", path, strerror(errno));
    reader self = {.summary =
                       json_pack("{s{} s{} s{} s{} s{}}", "devices", "kernels", "transfers", "builds", "allocations")};
    bool complete = read_events(&self, path, file);
    if (ferror(file)) fail("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (!self.is_ours) fail("%s is not an Ambi trace; make one with AMBI_TRACE=FILE", path);
    json_object_set_new(self.summary, "complete", json_boolean(complete));
    measure_devices(&self);
    free(self.intervals);
    return self.summary;
}
