#include "tools/compile/rule.h"

#include "tools/compile/host.h"

#include <string.h>

static void append_text(blob *rule, const char *text) {
    blob_append(rule, text, strlen(text));
}

static void append_path(blob *rule, const char *path) {
    for (; *path; path++) {
        if (*path == ' ' || *path == '#') append_text(rule, "\\");
        if (*path == '$') append_text(rule, "$");
        blob_append(rule, host_is_separator(*path) ? "/" : path, 1); /* to make, a backslash is an escape */
    }
}

void rule_add_target(rule_options *options, const char *target, bool needs_quoting) {
    if (options->targets.size) append_text(&options->targets, " ");
    (needs_quoting ? append_path : append_text)(&options->targets, target);
}

/* A rule is known by its file's name, or by starting with the same targets. */
static bool may_replace(const char *path, const blob *start) {
    if (ends_with(path, ".d") || !host_is_plain_file(path)) return true;
    blob old = host_read(path);
    bool is_rule = !old.size || starts_with(old.data, start->data);
    blob_free(&old);
    return is_rule;
}

static void check_path(const char *path, const blob *start, const char *output, const strings *inputs) {
    if (strcmp(path, output) == 0 || host_is_same_file(path, output))
        compile_fail("the makefile rule and the module cannot both go to %s", path);
    for (size_t i = 0; i < inputs->count; i++)
        if (host_is_same_file(inputs->items[i], path))
            compile_fail("the makefile rule %s would overwrite the input %s", path, inputs->items[i]);
    if (!may_replace(path, start))
        compile_fail("-MF would overwrite %s, which is no rule for %s. Remove it first if that is meant.", path,
                     output);
}

void rule_write(const rule_options *options, const char *output, const strings *inputs) {
    strings storage = {0};
    const char *path = options->path ? options->path : strings_add(&storage, "%s.d", output);
    blob rule = {0};
    if (options->targets.size)
        append_text(&rule, options->targets.data);
    else
        append_path(&rule, output);
    append_text(&rule, ":");
    check_path(path, &rule, output, inputs);

    for (size_t i = 0; i < inputs->count; i++) {
        if (!host_is_plain_file(inputs->items[i])) continue;
        append_text(&rule, " ");
        append_path(&rule, inputs->items[i]);
    }
    append_text(&rule, "\n");
    for (size_t i = 0; options->has_empty_rules && i < inputs->count; i++) {
        append_path(&rule, inputs->items[i]);
        append_text(&rule, ":\n");
    }
    host_write(path, &rule);
    blob_free(&rule);
    strings_free(&storage);
}
