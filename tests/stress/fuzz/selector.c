/* AMBI_DEVICE and the variables that hold a word, one on each line, on a made-up machine with twins among its GPUs. */
#include "base/settings.h"
#include "runtime/module/disk_cache.h"
#include "tests/stress/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

#define DEVICE(its_vendor, its_type, id, ...)                                                                          \
    {                                                                                                                  \
        .name = __VA_ARGS__, .vendor = #its_vendor, .platform = #its_vendor " (OpenCL)", .type = (its_type), .uuid = { \
            id                                                                                                         \
        }                                                                                                              \
    }

static ambi_status list_level_zero(backend_device **devices, uint32_t *count) {
    static backend_device all[] = {DEVICE(Intel, AMBI_DEVICE_INTEGRATED_GPU, 1, "Intel(R) UHD 770"),
                                   DEVICE(Intel, AMBI_DEVICE_DISCRETE_GPU, 2, "Intel(R) Arc(TM) A770")};
    *devices = all;
    *count = LENGTH(all);
    return AMBI_OK;
}

static ambi_status list_opencl(backend_device **devices, uint32_t *count) {
    static backend_device all[] = {DEVICE(PoCL, AMBI_DEVICE_CPU, 0, "Xeon\xc2\xae %s%n \"1\""),
                                   DEVICE(Intel, AMBI_DEVICE_DISCRETE_GPU, 2, "Intel(R) Arc(TM) A770"),
                                   DEVICE(NVIDIA, AMBI_DEVICE_DISCRETE_GPU, 3, "GeForce RTX 4090"),
                                   DEVICE(Arm, AMBI_DEVICE_INTEGRATED_GPU, 0, "")};
    *devices = all;
    *count = LENGTH(all);
    return AMBI_OK;
}

const backend level_zero_backend = {
    .name = "level_zero", .id = AMBI_BACKEND_LEVEL_ZERO, .list_devices = list_level_zero};
const backend opencl_backend = {.name = "opencl", .id = AMBI_BACKEND_OPENCL, .list_devices = list_opencl};

enum { SELECTOR, BACKEND, RANK, LOG, CACHE, CACHE_FOLDER, VARIABLE_COUNT, LONGEST_VALUE = 5000 };

static const char *const names[VARIABLE_COUNT] = {"AMBI_DEVICE", "AMBI_BACKEND", "OMPI_COMM_WORLD_LOCAL_RANK",
                                                  "AMBI_LOG",    "AMBI_CACHE",   "AMBI_CACHE_DIR"};

static void add_seeds(void) {
    static const char *const texts[] = {"",
                                        "GPU\nopencl",
                                        "cpu\nAuto\n\nwarning\noff",
                                        "1\nl0",
                                        "opencl:2",
                                        "4090\ncl\n\n\nON\n/a b",
                                        "a770\nze",
                                        "local-rank\n\n3\nerror",
                                        "nvidia",
                                        "auto\nlevel-zero"};
    fuzz_seed_texts(texts, LENGTH(texts));
}

static const char *const words[] = {
    "\n",    "auto", "gpu",  "cpu", "local-rank", "opencl",   "level_zero", ":",
    "0",     "1",    "5",    "6",   "00",         "-1",       "4294967297", "99999999999999999999",
    "770",   "Arc",  "pocl", " ",   "%s%n",       "\xc2\xae", "on",         "off",
    "debug", NULL};

/* setenv() would keep every value for good. */
static void set_variables(const char *lines) {
    static char entries[VARIABLE_COUNT][LONGEST_VALUE];
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        size_t length = strcspn(lines, "\n");
        snprintf(entries[i], LONGEST_VALUE, "%s=%.*s", names[i], (int)length, lines);
        putenv(entries[i]);
        lines += length + (lines[length] == '\n');
    }
}

static const char *value_of(size_t variable) {
    const char *value = getenv(names[variable]);
    return value ? value : "";
}

static bool is_word(size_t variable, const char *word) {
    return strcasecmp(value_of(variable), word) == 0;
}

/* What docs/environment.md promises. */
static bool answers_selector(const ambi_device_info *info) {
    const char *selector = value_of(SELECTOR);
    if (!*selector || is_word(SELECTOR, "auto") || is_word(SELECTOR, "gpu") || is_word(SELECTOR, "local-rank"))
        return info->type == AMBI_DEVICE_DISCRETE_GPU && !info->same_as;
    if (is_word(SELECTOR, "cpu")) return info->type == AMBI_DEVICE_CPU;
    if (strlen(selector) <= 2 && strspn(selector, "0123456789") == strlen(selector))
        return info->index == strtoul(selector, NULL, 10);
    return is_word(SELECTOR, info->id) || strcasestr(info->name, selector) || strcasestr(info->platform, selector);
}

static bool answers_backend(const ambi_device_info *info) {
    if (is_word(BACKEND, "") || is_word(BACKEND, "auto")) return true;
    return (is_word(BACKEND, "opencl") || is_word(BACKEND, "cl")) == (info->backend == AMBI_BACKEND_OPENCL);
}

/* A refusal starts with the variable at fault and its value. */
static bool refused(void) {
    const char *message = ambi_error_message();
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        char start[100];
        snprintf(start, sizeof start, "%s is \"%s\"", names[i], value_of(i));
        if (*value_of(i) && strncmp(message, start, strlen(start)) == 0) return false;
    }
    fuzz_fail("this does not name its cause: %s", message);
}

static bool try_input(const char *lines, size_t size) {
    (void)size;
    set_variables(lines);
    const ambi_device_info *info, *again;
    if (ambi_device_select(NULL, &info) != AMBI_OK) return refused();
    REQUIRE_THAT(answers_selector(info) && answers_backend(info), "%s is not what was asked for", info->id);
    ambi_context_desc by_id = {.size = sizeof by_id, .device = info->id};
    REQUIRE_THAT(ambi_device_select(&by_id, &again) == AMBI_OK && again == info, "%s is not found by its id", info->id);

    char *folder;
    if (disk_cache_find_folder(&folder) != AMBI_OK) return refused();
    if (is_word(CACHE, "off") || is_word(CACHE, "0") || setting_is_off(names[CACHE_FOLDER]))
        REQUIRE_THAT(!folder, "the cache is not off");
    else if (*value_of(CACHE_FOLDER))
        REQUIRE_THAT(folder && strcmp(folder, value_of(CACHE_FOLDER)) == 0, "the cache is elsewhere");
    free(folder);
    return true;
}

const fuzz_parser fuzzed = {add_seeds, try_input, .words = words, .quick_runs = 20000};
