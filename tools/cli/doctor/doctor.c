/* ambi doctor: takes the steps in order, and keeps their findings. */
#include "tools/cli/doctor/doctor.h"

#include "tools/cli/commands.h"
#include "tools/cli/doctor/drivers.h"
#include "tools/cli/numbers.h"

#include <stdlib.h>

enum { REPORT_FORMAT = 1, DEFAULT_TIMEOUT = 10 };

json_t *add_finding(examination *exam, severity level, const char *kind, char *cause, char *remedy) {
    json_t *finding = json_pack("{s:s, s:s, s:o, s:o, s:n}", "severity", level == PROBLEM ? "problem" : "note", "kind",
                                kind, "cause", json_text(cause), "remedy", json_text(remedy), "command");
    json_array_append_new(exam->findings, finding);
    free(cause);
    free(remedy);
    return finding;
}

json_t *add_fatal_finding(examination *exam, const char *subject, const job_result *result, char *remedy) {
    char *cause = format_text("%s %s.", subject, result->fate);
    if (*result->output) append_text(&cause, " It printed:\n%s", result->output);
    return add_finding(exam, PROBLEM, result->ending == JOB_HUNG ? "hang" : "crash", cause, remedy);
}

void job_result_free(job_result *result) {
    json_decref(result->answer);
    free(result->fate);
    free(result->output);
}

bool finding_is_fatal(const json_t *finding) {
    const char *kind = json_get_text(finding, "kind");
    return strcmp(kind, "crash") == 0 || strcmp(kind, "hang") == 0;
}

static double parse_timeout(const char *text) {
    if (!text) return DEFAULT_TIMEOUT;
    double seconds = scalar_as_double(parse_scalar("--timeout", text, AMBI_NUMBER_FLOAT, 8), 8);
    if (!(seconds > 0)) fail_usage("--timeout: give a number of seconds above 0, not '%s'", text);
    return seconds;
}

static json_t *add_array(json_t *report, const char *key) {
    json_t *array = json_array();
    json_object_set_new(report, key, array);
    return array;
}

static examination begin(const command_line *line) {
    examination exam = {.root = line->root ? line->root : "", .timeout = parse_timeout(line->timeout)};
    exam.report =
        json_pack("{s:i, s:s, s:o}", "format", REPORT_FORMAT, "ambi", ambi_version(), "system", describe_system());
    exam.variables = add_array(exam.report, "variables");
    exam.loaders = add_array(exam.report, "loaders");
    exam.drivers = add_array(exam.report, "drivers");
    exam.gpus = add_array(exam.report, "gpus");
    exam.devices = add_array(exam.report, "devices");
    exam.hidden = add_array(exam.report, "hidden_devices");
    exam.findings = add_array(exam.report, "findings");
    return exam;
}

static bool is_healthy(const examination *exam) {
    size_t index;
    json_t *finding;
    json_array_foreach(exam->findings, index, finding) {
        if (strcmp(json_get_text(finding, "severity"), "problem") == 0) return false;
    }
    return true;
}

int command_doctor(const command_line *line) {
    examination exam = begin(line);
    json_t *filters = record_variables(&exam);
    if (line->root) use_root(line->root);
    job_result listing = list_devices(&exam);
    examine_variables(&exam, filters);
    json_decref(filters);
    examine_drivers(&exam, &level_zero_probe);
    examine_drivers(&exam, &opencl_probe);
    examine_system(&exam);
    conclude(&exam, &listing);

    const json_t *device = json_object_get(json_object_get(exam.report, "choice"), "device");
    if (line->self_test && json_is_object(device)) run_self_test(&exam, device);

    bool healthy = is_healthy(&exam) && json_is_object(device);
    json_object_set_new(exam.report, "healthy", json_boolean(healthy));
    if (line->json)
        print_json(exam.report);
    else
        print_report(exam.report);
    json_decref(exam.report);
    return healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}
