/* Reports a broken rule. */
#include "breach.h"

#include "call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const rule_names[] = {
    [RULE_ARGUMENT] = "argument",
    [RULE_HANDLE] = "handle",
    [RULE_OWNERSHIP] = "ownership",
    [RULE_LIFETIME] = "lifetime",
    [RULE_LEAK] = "leak",
    [RULE_THREADS] = "threads",
    [RULE_FORK] = "fork",
    [RULE_ORDERING] = "ordering",
    [RULE_DEADLOCK] = "deadlock",
    [RULE_EVENT_REUSE] = "event-reuse",
    [RULE_EVENT_SCOPE] = "event-scope",
    [RULE_TIMESTAMP] = "timestamp",
    [RULE_LIST_STATE] = "list-state",
    [RULE_ENGINE] = "engine",
    [RULE_HOST_ACCESS] = "host-access",
    [RULE_BOUNDS] = "bounds",
    [RULE_RESIDENCY] = "residency",
    [RULE_PAGEABLE] = "pageable",
    [RULE_LARGE_BUFFER] = "large-buffer",
    [RULE_FILL] = "fill",
    [RULE_REGION] = "region",
    [RULE_IMAGE] = "image",
    [RULE_MODULE] = "module",
    [RULE_KERNEL_ARGUMENT] = "kernel-argument",
    [RULE_LAUNCH] = "launch",
};

static _Noreturn void report_and_abort(const char *heading, const char *subject, const char *detail) {
    fflush(stdout);
    const char *call = call_name();
    fprintf(stderr, "ambi-ze-sim: %s%s: %s%s%s\n", heading, subject, detail, call ? "; found in ze" : "",
            call ? call : "");
    abort();
}

void breach(sim_rule rule, const char *format, ...) {
    char detail[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    report_and_abort("breach of ", rule_names[rule], detail);
}

void give_up(const char *format, ...) {
    char detail[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    report_and_abort("cannot go on", "", detail);
}
