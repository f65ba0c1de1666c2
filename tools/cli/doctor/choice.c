/* What a program would meet: the devices that Ambi lists, the one it chooses, and why. */
#include "tools/cli/doctor/doctor.h"

#include "tools/cli/devices.h"
#include "tools/cli/doctor/system.h"
#include "tools/support/system.h"

#include <stdlib.h>

bool device_is_gpu(const json_t *device) {
    return strstr(json_get_text(device, "type"), "GPU") != NULL;
}

json_t *listing_job(const json_t *variables_to_unset) {
    size_t index;
    json_t *name;
    json_array_foreach(variables_to_unset, index, name) {
        set_variable(json_string_value(name), NULL);
    }
    json_t *devices = json_array();
    const ambi_device_info *chosen = NULL;
    if (describe_devices(AMBI_BACKEND_DEFAULT, devices) != AMBI_OK || ambi_device_select(NULL, &chosen) != AMBI_OK)
        return json_pack("{s:o, s:o}", "devices", devices, "error", json_text(ambi_error_message()));
    return json_pack("{s:o, s:o}", "devices", devices, "chosen", describe_device(chosen));
}

job_result list_devices(examination *exam) {
    job_result listing = isolate(listing_job, NULL, exam->timeout);
    exam->listing_ended = listing.ending == JOB_ANSWERED;
    json_array_extend(exam->devices, json_object_get(listing.answer, "devices"));
    return listing;
}

/* Answers null, or the error. */
json_t *opening_job(const json_t *unused) {
    (void)unused;
    ambi_context *context = NULL;
    ambi_queue *queue = NULL;
    bool opened = ambi_context_create(NULL, &context) == AMBI_OK && ambi_queue_create(context, NULL, &queue) == AMBI_OK;
    return json_text(opened ? NULL : ambi_error_message());
}

static void try_to_open(examination *exam, const json_t *device) {
    static const char remedy[] = "Choose another device with AMBI_DEVICE, or update or reinstall this one's driver.";
    char *subject = format_text("Opening %s", json_get_text(device, "name"));
    job_result result = isolate(opening_job, NULL, exam->timeout);
    if (!result.answer)
        add_fatal_finding(exam, subject, &result, format_text("%s", remedy));
    else if (json_is_string(result.answer))
        add_finding(exam, PROBLEM, "cannot-open",
                    format_text("%s fails: %s", subject, json_string_value(result.answer)), format_text("%s", remedy));
    job_result_free(&result);
    free(subject);
}

static char *explain_choice(const examination *exam, const json_t *chosen) {
    const char *selector = getenv("AMBI_DEVICE"), *backend = getenv("AMBI_BACKEND");
    const char *type = json_get_text(chosen, "type");
    char *reason = NULL;
    if (selector && *selector)
        reason = format_text("AMBI_DEVICE=%s asks for it", selector);
    else if (json_array_size(exam->devices) == 1)
        reason = format_text("it is the only device");
    else if (strcmp(type, device_type_name(AMBI_DEVICE_DISCRETE_GPU)) == 0)
        reason = format_text("it is the first discrete GPU");
    else if (device_is_gpu(chosen))
        reason = format_text("there is no discrete GPU, and it is the first integrated one");
    else if (strcmp(type, device_type_name(AMBI_DEVICE_CPU)) == 0)
        reason = format_text("there is no GPU, and it is the first CPU");
    else
        reason = format_text("there is no GPU or CPU, and it is the first device");
    if (backend && *backend) append_text(&reason, " (with AMBI_BACKEND=%s)", backend);

    size_t index;
    json_t *device;
    json_array_foreach(exam->devices, index, device) {
        if (json_equal(json_object_get(device, "same_as"), json_object_get(chosen, "id")))
            append_text(&reason, "; OpenCL offers the same GPU as %s, but Level Zero comes first",
                        json_get_text(device, "id"));
    }
    return reason;
}

static bool has_fatal_finding(const examination *exam) {
    size_t index;
    json_t *finding;
    json_array_foreach(exam->findings, index, finding) {
        if (finding_is_fatal(finding)) return true;
    }
    return false;
}

void conclude(examination *exam, job_result *listing) {
    json_t *chosen = json_object_get(listing->answer, "chosen");
    char *reason = NULL;
    if (chosen) {
        try_to_open(exam, chosen);
        reason = explain_choice(exam, chosen);
    } else if (listing->answer) {
        reason = format_text("%s", json_get_text(listing->answer, "error"));
        char *referral = strstr(reason, "\nRun `ambi doctor`");
        if (referral) *referral = '\0';
    } else {
        reason = format_text("a program %s when it lists the devices", listing->fate);
        if (!has_fatal_finding(exam))
            add_fatal_finding(
                exam, "No driver fails on its own, but listing all their devices", listing,
                format_text("Two drivers clash, or a loader or layer is at fault. Try AMBI_BACKEND=opencl "
                            "or AMBI_BACKEND=level_zero, then %s.",
                            advice.one_driver_alone));
    }
    json_object_set_new(exam->report, "choice",
                        json_pack("{s:O?, s:o}", "device", chosen, "reason", json_text(reason)));
    free(reason);
    job_result_free(listing);
}
