/* `ambi report`: where a traced program's time went. */
#include "tools/cli/commands.h"
#include "tools/cli/report/summary.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum { TOP_KERNELS = 10 };

static void print_devices(json_t *devices) {
    const char *id;
    json_t *device;
    if (json_object_size(devices) == 0) puts("No command ran on a device.");
    json_object_foreach(devices, id, device) {
        double span = amount(device, "span"), busy = amount(device, "busy");
        print_text(stdout, id);
        printf(" was busy for %.3f of %.3f ms (%.0f%%), from its first command to its last.\n", busy / 1000,
               span / 1000, span > 0 ? 100 * busy / span : 100);
    }
}

static const char *find_longest(json_t *kernels) {
    const char *name, *longest = NULL;
    json_t *kernel;
    json_object_foreach(kernels, name, kernel) {
        if (!longest || amount(kernel, "time") > amount(json_object_get(kernels, longest), "time")) longest = name;
    }
    return longest;
}

/* An expression may have several lines. */
static void print_name(const char *name, const json_t *kernel) {
    char *line = format_text("%s", name);
    if (json_get_text(kernel, "origin")) join_lines(line);
    print_line("%s", line);
    free(line);
}

static void print_kernels(json_t *kernels) {
    if (json_object_size(kernels) == 0) return;
    double whole = total(kernels, "time");
    json_t *left = json_copy(kernels);
    printf("\n%12s %6s %10s %12s  %s\n", "total ms", "share", "launches", "mean us", "kernel");
    for (int rank = 0; rank < TOP_KERNELS && json_object_size(left); rank++) {
        const char *name = find_longest(left);
        const json_t *kernel = json_object_get(left, name);
        double time = amount(kernel, "time"), count = amount(kernel, "count");
        printf("%12.3f %5.0f%% %10.0f %12.1f  ", time / 1000, whole > 0 ? 100 * time / whole : 0, count, time / count);
        print_name(name, kernel);
        json_object_del(left, name);
    }
    if (json_object_size(left))
        printf("%12.3f in %zu more kernel%s\n", total(left, "time") / 1000, json_object_size(left),
               plural(json_object_size(left)));
    json_decref(left);
}

static void print_bytes(json_t *table, const char *title) {
    const char *name;
    json_t *entry;
    if (json_object_size(table)) printf("\n%12s %17s %12s  %s\n", "total ms", "count", "MB", title);
    json_object_foreach(table, name, entry) {
        printf("%12.3f %17.0f %12.3f  ", amount(entry, "time") / 1000, amount(entry, "count"),
               amount(entry, "bytes") / 1e6);
        print_text(stdout, name);
        putchar('\n');
    }
}

static void print_advice(const json_t *advice) {
    for (size_t i = 0; i < json_array_size(advice); i++) {
        printf("\n%s: ", json_get_text(json_array_get(advice, i), "topic"));
        print_lines(stdout, json_get_text(json_array_get(advice, i), "text"), 2);
    }
}

static void print_report(const json_t *summary) {
    const json_t *builds = json_object_get(summary, "builds");
    if (!json_is_true(json_object_get(summary, "complete")))
        puts("The trace has no end, so its last events may be missing.");
    print_devices(json_object_get(summary, "devices"));
    printf("Module builds: %.0f (%.0f from the disk cache), in %.1f ms.\n", total(builds, "count"),
           total(builds, "cached"), total(builds, "time") / 1000);
    print_kernels(json_object_get(summary, "kernels"));
    print_bytes(json_object_get(summary, "transfers"), "transfer");
    print_bytes(json_object_get(summary, "allocations"), "allocation");
    print_advice(json_object_get(summary, "advice"));
}

int command_report(const command_line *line) {
    json_t *summary = summarise_trace(line->operands.items[0]);
    json_object_set_new(summary, "advice", advise(summary));
    if (line->json)
        print_json(summary);
    else
        print_report(summary);
    json_decref(summary);
    return EXIT_SUCCESS;
}
