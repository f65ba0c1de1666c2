/* The usual reasons for an idle device, and what to do about each. */
#include "tools/cli/report/summary.h"
#include "tools/support/text.h"

/* Below these, whatever the program does costs too little to be worth a word. */
enum { MANY_LAUNCHES = 100, MANY_SINGLE_LAUNCHES = 10, LONG_TRANSFERS = 1000 };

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
        if (amount(kernel, "single") < MANY_SINGLE_LAUNCHES) continue;
        give(advice, "one-item-launches",
             json_text_format("\"%s\" was launched %.0f times with one work-item, which uses one lane of the device. "
                              "Launch it once over all elements, and index them with get_global_id().",
                              name, amount(kernel, "single")));
    }
}

static void advise_on_builds(const json_t *summary, json_t *advice) {
    const char *key;
    json_t *build;
    /* Each device needs its own. */
    double needed = (double)json_object_size(json_object_get(summary, "devices"));
    json_object_foreach(json_object_get(summary, "builds"), key, build) {
        if (amount(build, "count") <= (needed > 1 ? needed : 1)) continue;
        give(advice, "rebuilds",
             json_text_format("The module with \"%s\" was loaded %.0f times, which took %.1f ms. Load it once, and "
                              "keep its kernels.%s",
                              json_get_text(build, "name"), amount(build, "count"), amount(build, "time") / 1000,
                              amount(build, "cached") ? ""
                                                      : " The disk cache was never used: AMBI_LOG=warning says "
                                                        "why, unless AMBI_CACHE is off."));
    }
}

json_t *advise(const json_t *summary) {
    json_t *advice = json_array();
    advise_on_launches(summary, advice);
    advise_on_transfers(summary, advice);
    advise_on_single_items(summary, advice);
    advise_on_builds(summary, advice);
    return advice;
}
