/* ambi doctor --self-test: runs each check on the chosen device, in a process of its own. */
#include "tools/cli/doctor/checks.h"
#include "tools/cli/doctor/doctor.h"
#include "tools/support/system.h"

#include "self_test.spv.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CHECK_TIMEOUT_FACTOR = 6 }; /* a check compiles kernels, which a mere probe does not */

/* ---- In the child ---- */

ambi_buffer *rig_buffer(test_rig *rig, ambi_memory_kind kind, size_t count) {
    ambi_buffer **buffer = &rig->buffers[rig->buffer_count++];
    must(ambi_buffer_create(rig->context, kind, count * sizeof *rig->words, buffer));
    must(ambi_write(rig->queue, *buffer, 0, rig->words, count * sizeof *rig->words));
    return *buffer;
}

ambi_kernel *rig_kernel(test_rig *rig, const char *name, const ambi_module_desc *desc) {
    ambi_module *module = NULL;
    ambi_kernel **kernel = &rig->kernels[rig->kernel_count++];
    must(ambi_module_load(rig->context, self_test_spv, self_test_spv_size, desc, &module));
    must(ambi_kernel_create(module, name, kernel));
    ambi_module_release(module);
    return *kernel;
}

const uint32_t *rig_read(test_rig *rig, ambi_buffer *buffer, size_t count) {
    memset(rig->result, 0, count * sizeof *rig->result);
    must(ambi_read(rig->queue, buffer, 0, rig->result, count * sizeof *rig->result));
    return rig->result;
}

void expect_equal(const char *what, size_t index, uint64_t found, uint64_t expected) {
    if (found != expected) fail("%s: element %zu is 0x%" PRIx64 ", not 0x%" PRIx64, what, index, found, expected);
}

static uint32_t *make_words(void) {
    uint32_t *words = allocate(RIG_WORDS * sizeof *words), state = 1;
    for (size_t i = 0; i < RIG_WORDS; i++) {
        state = state * 1664525 + 1013904223;
        words[i] = state ^ state >> 15;
    }
    return words;
}

static const self_check *const lists[] = {memory_checks, kernel_checks, ordering_checks};

/* The argument is the place of the check's list, and its place in that. */
json_t *check_job(const json_t *argument) {
    int list = 0, place = 0;
    json_unpack((json_t *)argument, "[ii]", &list, &place);
    test_rig rig = {.words = make_words(), .result = allocate(RIG_WORDS * sizeof *rig.result)};
    must(ambi_context_create(NULL, &rig.context));
    must(ambi_queue_create(rig.context, NULL, &rig.queue));
    lists[list][place].run(&rig);

    for (size_t i = 0; i < rig.buffer_count; i++) must(ambi_buffer_release(rig.buffers[i]));
    for (size_t i = 0; i < rig.kernel_count; i++) must(ambi_kernel_release(rig.kernels[i]));
    must(ambi_queue_release(rig.queue));
    must(ambi_context_release(rig.context));
    free(rig.words);
    free(rig.result);
    return json_true();
}

/* ---- In the doctor ---- */

typedef struct {
    json_t *results;
    size_t run, failed;
    bool has_hung;
} tally;

static void add_result(tally *so_far, const self_check *check, const char *result, json_t *detail) {
    json_array_append_new(so_far->results,
                          json_pack("{s:s, s:s, s:o?}", "name", check->name, "result", result, "detail", detail));
}

static json_t *describe_failure(const job_result *result) {
    const char *message = own_message(result->output);
    if (result->ending == JOB_EXITED && message) return json_text(message);
    return json_text_format("It %s.\n%s", result->fate, result->output);
}

static void run_check(const examination *exam, const json_t *device, int list, int place, tally *so_far) {
    const self_check *check = &lists[list][place];
    if (so_far->has_hung) {
        add_result(so_far, check, "skipped", json_string("An earlier check hung."));
        return;
    }
    if (check->needs && !json_is_true(json_object_get(device, check->needs))) {
        add_result(so_far, check, "skipped", json_sprintf("The device has no %s.", check->needs));
        return;
    }
    json_t *request = json_pack("[ii]", list, place);
    job_result result = isolate(check_job, request, CHECK_TIMEOUT_FACTOR * exam->timeout);
    json_decref(request);
    add_result(so_far, check, result.answer ? "passed" : "failed", result.answer ? NULL : describe_failure(&result));
    so_far->run++;
    so_far->failed += !result.answer;
    so_far->has_hung = result.ending == JOB_HUNG;
    job_result_free(&result);
}

void run_self_test(examination *exam, const json_t *device) {
    bool shows_progress = messages_go_to_terminal();
    tally so_far = {.results = json_array()};
    for (int list = 0; list < (int)(sizeof lists / sizeof *lists); list++)
        for (int place = 0; lists[list][place].name; place++) {
            if (shows_progress) fprintf(stderr, "Checking %s...", lists[list][place].name);
            run_check(exam, device, list, place, &so_far);
            if (shows_progress) fputs("\r\033[K", stderr);
        }

    json_object_set_new(exam->report, "self_test", so_far.results);
    if (so_far.failed > 0)
        add_finding(
            exam, PROBLEM, "self-test",
            format_text("%zu of %zu checks failed on %s.", so_far.failed, so_far.run, json_get_text(device, "name")),
            format_text("Do not trust results from this device. Try the other backend (AMBI_BACKEND) or "
                        "AMBI_SPIRV=translate, and send this whole report to Ambi's bug tracker."));
}
