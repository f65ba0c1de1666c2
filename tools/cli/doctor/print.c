/* The doctor's report as text, which can be pasted into a bug report as it is. */
#include "tools/cli/doctor/doctor.h"

#include <stdlib.h>

enum { TEXT_WIDTH = 88, LABEL_WIDTH = 11 };

/* Breaks the text's lines at spaces. */
static void print_paragraph(const char *label, const char *text) {
    char *wrapped = format_text("%s", text), *line = wrapped, *last_space = NULL;
    for (char *at = wrapped; *at; at++) {
        if (*at == ' ') last_space = at;
        if (*at == '\n') line = at + 1;
        if (at - line >= TEXT_WIDTH && last_space && last_space > line) {
            *last_space = '\n';
            line = last_space + 1;
        }
    }
    printf("  %-*s", LABEL_WIDTH - 2, label);
    print_lines(stdout, wrapped, LABEL_WIDTH);
    free(wrapped);
}

static const char *text_or(const json_t *object, const char *key, const char *otherwise) {
    const char *text = json_get_text(object, key);
    return text ? text : otherwise;
}

static void print_variable(const json_t *variable) {
    print_line("  %s=%s", json_get_text(variable, "name"), json_get_text(variable, "value"));
}

/* A loader or a driver. */
static void print_library(const json_t *entry) {
    const json_t *devices = json_object_get(entry, "devices");
    print_line("  %-10s  %s: %s%s", json_get_text(entry, "backend"),
               text_or(entry, "path", json_get_text(entry, "library")), json_get_text(entry, "status"),
               devices && !json_array_size(devices) ? ", and has no device" : "");
    size_t index;
    json_t *device;
    json_array_foreach(devices, index, device) {
        print_line("  %-10s    %s (%s, driver %s)", "", json_get_text(device, "name"), json_get_text(device, "type"),
                   json_get_text(device, "driver_version"));
    }
}

/* Linux has a node for it, and Windows a name. */
static void print_gpu(const json_t *gpu) {
    bool has_node = json_object_get(gpu, "node");
    print_line("  %s  %s [%s], kernel driver %s, %s%s", json_get_text(gpu, "address"), json_get_text(gpu, "vendor"),
               json_get_text(gpu, "pci_id"), text_or(gpu, "kernel_driver", "none"), has_node ? "node " : "",
               text_or(gpu, has_node ? "node" : "name", "none"));
}

static void print_check(const json_t *check) {
    const char *result = json_get_text(check, "result");
    print_line("  %-8s %s", strcmp(result, "failed") == 0 ? "FAILED" : result, json_get_text(check, "name"));
    if (json_get_text(check, "detail")) print_paragraph("", json_get_text(check, "detail"));
}

static void print_finding(const json_t *finding) {
    print_paragraph(strcmp(json_get_text(finding, "severity"), "note") == 0 ? "Note:" : "Problem:",
                    json_get_text(finding, "cause"));
    print_paragraph("Remedy:", json_get_text(finding, "remedy"));
    if (json_get_text(finding, "command")) print_line("%*s  %s", LABEL_WIDTH, "", json_get_text(finding, "command"));
}

static void print_section(const char *title, const json_t *items, void (*print_item)(const json_t *item)) {
    if (!items) return;
    printf("\n%s%s\n", title, json_array_size(items) ? "" : ": none");
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (i > 0 && print_item == print_finding) putchar('\n');
        print_item(json_array_get(items, i));
    }
}

void print_report(const json_t *report) {
    print_line("Ambi %s on %s", json_get_text(report, "ambi"), json_get_text(report, "system"));
    print_section("Variables", json_object_get(report, "variables"), print_variable);
    print_section("Loaders", json_object_get(report, "loaders"), print_library);
    print_section("Drivers", json_object_get(report, "drivers"), print_library);
    print_section("GPUs on the PCI bus", json_object_get(report, "gpus"), print_gpu);
    print_section("Self-test", json_object_get(report, "self_test"), print_check);
    print_section("Findings", json_object_get(report, "findings"), print_finding);

    const json_t *choice = json_object_get(report, "choice"), *device = json_object_get(choice, "device");
    putchar('\n');
    if (json_is_object(device))
        print_line("Ambi would choose %s (%s): %s.", json_get_text(device, "name"), json_get_text(device, "id"),
                   json_get_text(choice, "reason"));
    else {
        fputs("Ambi would have no device: ", stdout);
        print_lines(stdout, json_get_text(choice, "reason"), 2);
    }
}
