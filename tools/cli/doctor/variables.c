/* Finds the variables that hide devices, by listing the devices again without each. */
#include "tools/cli/doctor/doctor.h"

#include "tools/cli/doctor/system.h"

#include <stdlib.h>

/* Those that can take devices away. */
static const char *const filters[] = {
    "AMBI_BACKEND",          "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",    "HIP_VISIBLE_DEVICES",
    "OCL_ICD_VENDORS",       "OPENCL_LAYERS",
    "OPENCL_VENDOR_PATH",    "POCL_DEVICES",
    "ROCR_VISIBLE_DEVICES",  "RUSTICL_ENABLE",
    "ZE_ENABLE_ALT_DRIVERS", "ZE_FLAT_DEVICE_HIERARCHY",
    "ZE_AFFINITY_MASK",      NULL,
};

/* Others that belong in a bug report. */
static const char *const settings[] = {
    "AMBI_DEVICE",
    "AMBI_SPIRV",
    "AMBI_CACHE",
    "AMBI_FUSION",
    "AMBI_CHECK",
    "AMBI_POOL",
    "AMBI_COPY_THREADS",
    "NEOReadDebugKeys",
    "NVIDIA_VISIBLE_DEVICES",
    "OCL_ICD_FILENAMES",
    "ZE_ENABLE_VALIDATION_LAYER",
    NULL,
};

/* Adds those that are set to the report, and returns their names. To Ambi, but not to drivers, empty means unset. */
static json_t *record(examination *exam, const char *const *names) {
    json_t *set = json_array();
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (!value || (!*value && strncmp(*names, "AMBI_", 5) == 0)) continue;
        json_array_append_new(exam->variables, json_pack("{s:s, s:o}", "name", *names, "value", json_text(value)));
        json_array_append_new(set, json_string(*names));
    }
    return set;
}

json_t *record_variables(examination *exam) {
    json_t *names = record(exam, filters);
    json_decref(record(exam, settings));
    return names;
}

/* How many of the first `count` devices have this one's name and backend. Identical cards differ in nothing else. */
static size_t count_alike(const json_t *devices, size_t count, const json_t *device) {
    size_t alike = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *other = json_array_get(devices, i);
        alike += json_equal(json_object_get(other, "name"), json_object_get(device, "name")) &&
                 json_equal(json_object_get(other, "backend"), json_object_get(device, "backend"));
    }
    return alike;
}

bool has_gpu(const json_t *devices) {
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (device_is_gpu(json_array_get(devices, i))) return true;
    return false;
}

static void report_hidden(examination *exam, const json_t *names, const json_t *hidden) {
    char *cause = NULL, *command = command_to_unset(names);
    size_t index;
    json_t *item;
    json_array_foreach(names, index, item) {
        const char *name = json_string_value(item);
        append_text(&cause, "%s%s='%s'", index ? " and " : "", name, getenv(name));
    }
    append_text(&cause, json_array_size(names) == 1 ? " hides" : " together hide");
    json_array_foreach(hidden, index, item) {
        append_text(&cause, "%s %s (%s)", index ? "," : "", json_get_text(item, "name"),
                    json_get_text(item, "backend"));
    }
    append_text(&cause, ".");

    bool is_harmful = json_array_size(exam->devices) == 0 || (has_gpu(hidden) && !has_gpu(exam->devices));
    json_t *finding = add_finding(exam, is_harmful ? PROBLEM : NOTE, "hidden-by-variable", cause,
                                  format_text("Unless that is what you meant:"));
    json_object_set_new(finding, "command", json_text(command));
    free(command);
}

static void try_without(examination *exam, const json_t *names) {
    job_result result = isolate(listing_job, names, exam->timeout);
    json_t *devices = json_object_get(result.answer, "devices"), *hidden = json_array(), *device;
    size_t index;
    json_array_foreach(devices, index, device) {
        if (count_alike(devices, index + 1, device) >
            count_alike(exam->devices, json_array_size(exam->devices), device))
            json_array_append(hidden, device);
    }
    if (json_array_size(hidden) > 0) report_hidden(exam, names, hidden);
    json_array_extend(exam->hidden, hidden);
    json_decref(hidden);
    job_result_free(&result);
}

void examine_variables(examination *exam, const json_t *names) {
    if (!exam->listing_ended) return;
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_t *one = json_pack("[O]", json_array_get(names, i));
        try_without(exam, one);
        json_decref(one);
    }
    if (json_array_size(exam->hidden) == 0 && json_array_size(names) > 1) try_without(exam, names);
}
