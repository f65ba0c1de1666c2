/* The usual reasons for an idle device, and what to do about each. */
#include "tools/cli/report/summary.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <stdlib.h>

/* Below these, whatever the program does costs too little to be worth a word. */
enum { MANY_LAUNCHES = 100, MANY_SINGLE_LAUNCHES = 10, MANY_BUILDS = 10, LONG_TRANSFERS = 1000 };

static void give(json_t *advice, const char *topic, json_t *text) {
    json_array_append_new(advice, json_pack("{ss so}", "topic", topic, "text", text));
}

static void advise_on_launches(const json_t *summary, json_t *advice) {
    const json_t *kernels = json_object_get(summary, "kernels"), *devices = json_object_get(summary, "devices");
    double launches = total(kernels, "count"), brief = total(kernels, "short");
    /* Short kernels are no problem while long ones take the time. */
    if (brief < MANY_LAUNCHES || brief < launches / 2 || total(devices, "busy") > brief * SHORT_LAUNCH * 2) return;
    give(advice, "launch-bound",
         json_text_format("%.0f of %.0f launches ran for under %d us, which is about what a launch costs. Give each "
                          "more work, wait less often, or record them in a graph, which fuses element-wise kernels.",
                          brief, launches, SHORT_LAUNCH));
}

static void advise_on_transfers(const json_t *summary, json_t *advice) {
    const json_t *transfers = json_object_get(summary, "transfers");
    double moving =
        amount(json_object_get(transfers, "write"), "time") + amount(json_object_get(transfers, "read"), "time");
    double computing = total(json_object_get(summary, "kernels"), "time");
    if (moving < LONG_TRANSFERS || moving <= computing) return;
    give(advice, "transfer-bound",
         json_text_format("Writes and reads took %.1f ms, and kernels %.1f ms. Keep data in buffers between kernels, "
                          "read back only results, or overlap transfers with kernels on a second queue.",
                          moving / 1000, computing / 1000));
}

static void advise_on_single_items(const json_t *summary, json_t *advice) {
    const char *name;
    json_t *kernel;
    json_object_foreach(json_object_get(summary, "kernels"), name, kernel) {
        if (amount(kernel, "single") < MANY_SINGLE_LAUNCHES || has_origin(kernel, "expression") ||
            has_origin(kernel, "constructor"))
            continue;
        give(advice, "one-item-launches",
             json_text_format("\"%s\" was launched %.0f times with one work-item, which uses one lane of the device. "
                              "Launch it once over all elements, and index them with get_global_id().",
                              name, amount(kernel, "single")));
    }
}

/* Each device needs its own. */
static double needless_builds(const json_t *summary, const json_t *build) {
    size_t devices = json_object_size(json_object_get(summary, "devices"));
    double needless = amount(build, "count") - (double)(devices ? devices : 1);
    return needless > 0 ? needless : 0;
}

static void advise_on_modules(const json_t *summary, json_t *advice) {
    const char *key;
    json_t *build;
    json_object_foreach(json_object_get(summary, "builds"), key, build) {
        if (json_get_text(build, "origin") || needless_builds(summary, build) == 0) continue;
        give(advice, "rebuilds",
             json_text_format("The module with \"%s\" was loaded %.0f times, which took %.1f ms. Load it once, and "
                              "keep its context and its kernels.%s",
                              json_get_text(build, "name"), amount(build, "count"), amount(build, "time") / 1000,
                              amount(build, "cached") ? ""
                                                      : " The disk cache was never used: AMBI_LOG=warning says "
                                                        "why, unless AMBI_CACHE is off."));
    }
}

/* ---- Expressions, which the user does not load ---- */

/* A trace of release 1.0.0 does not have their texts. */
static bool is_expression_text(const json_t *build) {
    return has_origin(build, "expression") && strcmp(json_get_text(build, "name"), "expression") != 0;
}

static void advise_on_repeated_texts(const json_t *summary, json_t *advice) {
    const char *key;
    json_t *build;
    double repeats = 0, time = 0;
    json_object_foreach(json_object_get(summary, "builds"), key, build) {
        /* One text may be built a few times, for other kinds of operands. */
        if (!is_expression_text(build) || needless_builds(summary, build) < 2) continue;
        repeats += needless_builds(summary, build);
        time += amount(build, "time") * needless_builds(summary, build) / amount(build, "count");
    }
    if (repeats < MANY_BUILDS) return;
    give(advice, "repeated-expressions",
         json_text_format("Expressions were built again %.0f times, which took %.1f ms. A context keeps the kernels of "
                          "its last 128 texts: keep the context, and use no more texts than that in turn.",
                          repeats, time / 1000));
}

/* The text without those numbers that an operand could replace, as none can a subscript. The caller frees it. */
static char *without_numbers(const char *text) {
    char *pattern = format_text("%s", text), *end = pattern;
    for (const char *at = text; *at;) {
        const char *start = at;
        bool is_number = isdigit((unsigned char)at[*at == '.']);
        while (isalnum((unsigned char)*at) || *at == '_' || *at == '.' ||
               (is_number && strchr("+-", *at) && *at && strchr("eEpP", at[-1])))
            at++;
        if (at == start) at++;
        if (!is_number || (start > text && start[-1] == '['))
            end = mempcpy(end, start, (size_t)(at - start));
        else if (end > pattern && end[-1] == '-')
            end--;
    }
    *end = '\0';
    return pattern;
}

static void advise_on_numbers_in_texts(const json_t *summary, json_t *advice) {
    const char *key;
    json_t *build, *texts, *families = json_object(); /* by pattern and then by text, each with its time */
    json_object_foreach(json_object_get(summary, "builds"), key, build) {
        if (!is_expression_text(build)) continue;
        const char *text = json_get_text(build, "name");
        char *pattern = without_numbers(text);
        if (!json_object_get(families, pattern)) json_object_set_new(families, pattern, json_object());
        texts = json_object_get(families, pattern);
        double time = amount(json_object_get(texts, text), "time") + amount(build, "time");
        json_object_set_new(texts, text, json_pack("{sf}", "time", time));
        free(pattern);
    }
    json_object_foreach(families, key, texts) {
        if (json_object_size(texts) < MANY_BUILDS) continue;
        char *example = format_text("%s", json_object_iter_key(json_object_iter(texts)));
        join_lines(example);
        give(advice, "numbers-in-expressions",
             json_text_format("%zu expressions such as \"%s\" differ only in their numbers, and building them took "
                              "%.1f ms. Pass those numbers as operands, and one kernel serves them all.",
                              json_object_size(texts), example, total(texts, "time") / 1000));
        free(example);
    }
    json_decref(families);
}

json_t *advise(const json_t *summary) {
    json_t *advice = json_array();
    advise_on_launches(summary, advice);
    advise_on_transfers(summary, advice);
    advise_on_single_items(summary, advice);
    advise_on_modules(summary, advice);
    advise_on_repeated_texts(summary, advice);
    advise_on_numbers_in_texts(summary, advice);
    return advice;
}
