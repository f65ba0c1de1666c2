/* Trying loaders and drivers: what both backends have in common. */
#include "tools/cli/doctor/drivers.h"

#include <stdlib.h>

void name_driver(json_t *candidates, const char *source, const char *library) {
    /* Paths stay as they are, UTF-8 or not, since they are yet to be opened. */
    json_array_append_new(candidates, json_pack("{s:o, s:o}", "source", json_string_nocheck(source), "library",
                                                json_string_nocheck(library)));
}

void name_drivers_in(json_t *candidates, const char *variable, const char *separators) {
    for (const char *at = getenv(variable); at && *(at += strspn(at, separators)); at += strcspn(at, separators)) {
        char *library = format_text("%.*s", (int)strcspn(at, separators), at);
        name_driver(candidates, variable, library);
        free(library);
    }
}

/* ---- In the child ---- */

/* The argument is {library, backend}; a loader has no backend, and is only loaded. Answers {status, path, devices} or
 * {status, detail}. */
json_t *probe_job(const json_t *argument) {
    const char *library = json_get_text(argument, "library"), *backend = json_get_text(argument, "backend");
    json_t *answer;
    void *handle = library_open(library, !backend, &answer);
    if (!handle || !backend) return answer;
    const backend_probe *probe = strcmp(backend, opencl_probe.backend) == 0 ? &opencl_probe : &level_zero_probe;
    json_t *devices = probe->list_devices(handle, library);
    json_object_set_new(answer, devices ? "devices" : "status", devices ? devices : json_string("not-a-driver"));
    return answer;
}

static job_result try_library(const examination *exam, const char *library, const char *backend) {
    json_t *request = json_pack("{s:o, s:s*}", "library", json_string_nocheck(library), "backend", backend);
    job_result result = isolate(probe_job, request, exam->timeout);
    json_decref(request);
    return result;
}

/* ---- Findings ---- */

static bool has_status(const json_t *entry, const char *status) {
    return strcmp(json_get_text(entry, "status"), status) == 0;
}

static json_t *describe_result(const backend_probe *probe, const char *library, const job_result *result) {
    json_t *entry = json_pack("{s:s, s:o, s:s}", "backend", probe->backend, "library", json_text(library), "status",
                              result->ending == JOB_HUNG ? "hangs" : "crashes");
    if (result->answer) json_object_update(entry, result->answer);
    return entry;
}

/* For a library that is there, but that the dynamic linker refuses. */
static void report_unloadable(examination *exam, const char *subject, const json_t *entry) {
    const char *detail = json_get_text(entry, "detail");
    if (has_status(entry, "missing-dependency"))
        add_finding(exam, PROBLEM, "missing-dependency",
                    format_text("%s needs %s, which is not installed.", subject, detail), advise_on_dependency(detail));
    else if (has_status(entry, "not-loadable"))
        add_finding(exam, PROBLEM, "not-loadable", format_text("%s cannot be loaded: %s", subject, detail),
                    format_text("%s", advice.not_loadable));
}

/* How much a missing loader matters. */
typedef enum { NOT_NEEDED, MAYBE_NEEDED, NEEDED } loader_need;

static bool examine_loader(examination *exam, const backend_probe *probe, loader_need need) {
    const backend_setup *setup = probe->setup;
    job_result result = try_library(exam, setup->loader, NULL);
    json_t *entry = describe_result(probe, setup->loader, &result);
    json_array_append_new(exam->loaders, entry);

    char *subject = format_text("The %s loader, %s,", probe->title, setup->loader);
    if (!result.answer)
        add_fatal_finding(exam, subject, &result, format_text("Reinstall %s.", setup->loader_package));
    else if (has_status(entry, "missing") && need != NOT_NEEDED)
        add_finding(exam, need == NEEDED ? PROBLEM : NOTE, "no-loader",
                    format_text("%s is not installed, so no %s driver can be used.", subject, probe->title),
                    format_text("Install %s.", setup->loader_package));
    else
        report_unloadable(exam, subject, entry);
    free(subject);
    job_result_free(&result);
    return has_status(entry, "loads");
}

static void report_driver(examination *exam, const backend_probe *probe, const json_t *entry,
                          const job_result *result) {
    const char *source = json_get_text(entry, "source"), *library = json_get_text(entry, "library");
    char *subject = format_text("The %s driver %s", probe->title, library);
    if (*source) append_text(&subject, ", named by %s,", source);

    if (!result->answer)
        add_fatal_finding(exam, subject, result, format_text("%s", probe->setup->leave_out_advice));
    else if (has_status(entry, "missing"))
        add_finding(
            exam, PROBLEM, "missing-library", format_text("%s does not exist.", subject),
            format_text("Reinstall the driver, or correct %s. If the driver was removed, remove that too.", source));
    else if (has_status(entry, "not-a-driver"))
        add_finding(exam, PROBLEM, "not-a-driver", format_text("%s lacks a driver's entry points.", subject),
                    format_text("Reinstall the driver, or correct %s.", *source ? source : advice.library_path));
    else
        report_unloadable(exam, subject, entry);
    free(subject);
}

static bool is_reported(const examination *exam, const json_t *entry) {
    for (size_t i = 0; i < json_array_size(exam->drivers); i++) {
        const json_t *other = json_array_get(exam->drivers, i);
        if (json_equal(json_object_get(other, "path"), json_object_get(entry, "path")) &&
            json_equal(json_object_get(other, "backend"), json_object_get(entry, "backend")))
            return true;
    }
    return false;
}

/* Returns the driver's entry in the report. NULL for one that need not be there and is not, or that is named twice. */
static json_t *examine_driver(examination *exam, const backend_probe *probe, const json_t *candidate) {
    const char *library = json_get_text(candidate, "library");
    job_result result = try_library(exam, library, probe->backend);
    json_t *entry = describe_result(probe, library, &result);
    json_object_set_new(entry, "source", json_text(json_get_text(candidate, "source")));

    bool is_optional = !*json_get_text(candidate, "source");
    bool is_left_out = (is_optional && has_status(entry, "missing")) || is_reported(exam, entry);
    if (!is_left_out) {
        json_array_append(exam->drivers, entry);
        report_driver(exam, probe, entry, &result);
    }
    json_decref(entry);
    job_result_free(&result);
    return is_left_out ? NULL : entry;
}

/* Gives each finding of a crash or hang from `first` on the command that keeps the sound drivers alone. */
static void suggest_leaving_out(examination *exam, const backend_probe *probe, size_t first, const json_t *sound) {
    const char *other = strcmp(probe->backend, "opencl") == 0 ? "level_zero" : "opencl";
    bool can_choose = probe->setup->keep_only && json_array_size(sound) > 0;
    char *command = can_choose ? probe->setup->keep_only(sound) : command_to_set("AMBI_BACKEND", other);
    for (size_t i = first; i < json_array_size(exam->findings); i++) {
        json_t *finding = json_array_get(exam->findings, i);
        if (finding_is_fatal(finding)) json_object_set_new(finding, "command", json_text(command));
    }
    free(command);
}

static bool is_among(const json_t *devices, const char *backend, const char *name) {
    size_t index;
    json_t *device;
    json_array_foreach(devices, index, device) {
        bool same_backend = strcmp(json_get_text(device, "backend"), backend) == 0;
        if (same_backend && strstr(name, json_get_text(device, "name"))) return true;
    }
    return false;
}

static void report_unlisted(examination *exam, const backend_probe *probe, const json_t *offered) {
    size_t index;
    json_t *device;
    json_array_foreach(offered, index, device) {
        const char *name = json_get_text(device, "name");
        if (is_among(exam->devices, probe->backend, name) || is_among(exam->hidden, probe->backend, name)) continue;
        add_finding(
            exam, NOTE, "not-listed",
            format_text("A %s driver offers %s when asked alone, but Ambi does not list it.", probe->title, name),
            format_text("%s", probe->setup->unlisted_advice));
    }
}

void examine_drivers(examination *exam, const backend_probe *probe) {
    json_t *candidates = json_array(), *sound = json_array(), *offered = json_array(), *candidate;
    probe->setup->find_drivers(exam, candidates);
    size_t first_finding = json_array_size(exam->findings), index;
    json_array_foreach(candidates, index, candidate) {
        json_t *entry = examine_driver(exam, probe, candidate);
        if (!entry || !has_status(entry, "loads")) continue;
        json_array_append(sound, candidate);
        json_array_extend(offered, json_object_get(entry, "devices"));
    }
    suggest_leaving_out(exam, probe, first_finding, sound);

    bool is_needed = json_array_size(offered) > 0 || json_array_size(exam->devices) == 0;
    loader_need need = is_needed ? NEEDED : json_array_size(sound) > 0 ? MAYBE_NEEDED : NOT_NEEDED;
    if (examine_loader(exam, probe, need) && exam->listing_ended) report_unlisted(exam, probe, offered);
    json_decref(candidates);
    json_decref(sound);
    json_decref(offered);
}
