/* Runs a job in a child process with a time limit. The child is this program, started anew with CHILD_OPTION. Its
 * standard input is a file with [job, argument], to which it adds its answer. */
#include "tools/cli/doctor/isolate.h"

#include "base/numbers.h"
#include "tools/compile/calls_windows.h"
#include "tools/support/files.h"
#include "tools/support/system.h"
#include "tools/support/text.h"

#include <stdlib.h>

#define CHILD_OPTION "--doctors-child"

static isolated_job *const jobs[] = {listing_job, opening_job, probe_job, check_job};

void do_job_if_child(int argc, char **argv) {
    if (argc != 2 || strcmp(argv[1], CHILD_OPTION) != 0) return;
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX); /* nobody would close a dialogue */
    setvbuf(stderr, NULL, _IONBF, 0);                             /* or a crash would lose a driver's last words */
    set_variable("AMBI_TRACE", NULL);                             /* or each child would overwrite the user's trace */
    byte_string text = {0};
    json_t *request = read_file("-", SIZE_MAX, &text) == 0 ? json_loads(text.data, 0, NULL) : NULL;
    size_t job = (size_t)json_integer_value(json_array_get(request, 0));
    if (!request || job >= COUNT_OF(jobs)) fail_usage("%s is for 'ambi doctor' alone", CHILD_OPTION);
    char *answer = allocated(json_dumps(jobs[job](json_array_get(request, 1)), JSON_ENCODE_ANY));
    windows_write(GetStdHandle(STD_INPUT_HANDLE), &(blob){answer, strlen(answer)});
    end_process(EXIT_SUCCESS);
}

static blob write_request(isolated_job *job, const json_t *argument) {
    int index = 0;
    while (jobs[index] != job) index++;
    json_t *request = json_pack("[iO*]", index, argument);
    char *text = json_dumps(request, 0);
    json_decref(request);
    if (!text) fail("a driver's path is not ASCII, for which the doctor needs Windows 10 version 1903");
    return (blob){text, strlen(text)};
}

static char *take_end(const scratch_file *file) {
    blob all = scratch_take(file);
    char *text = allocate(JOB_OUTPUT_KEPT + 1);
    size_t length = 0;
    for (size_t i = all.size > JOB_OUTPUT_KEPT ? all.size - JOB_OUTPUT_KEPT : 0; i < all.size; i++)
        if (all.data[i] != '\r') text[length++] = all.data[i];
    while (length > 0 && text[length - 1] == '\n') text[--length] = '\0';
    blob_free(&all);
    return text;
}

static job_result judge_ending(DWORD status, const char *answer_text) {
    if (status == EXCEPTION_ACCESS_VIOLATION)
        return (job_result){.ending = JOB_CRASHED, .fate = format_text("crashes (access violation)")};
    if (windows_status_is_crash(status))
        return (job_result){.ending = JOB_CRASHED, .fate = format_text("crashes (exception 0x%08lx)", status)};
    json_t *answer = json_loads(answer_text, JSON_DECODE_ANY, NULL);
    if (answer) return (job_result){.ending = JOB_ANSWERED, .answer = answer};
    return (job_result){.ending = JOB_EXITED, .fate = format_text("ends the process (status %lu)", status)};
}

job_result isolate(isolated_job *job, const json_t *argument, double seconds) {
    strings command = {0};
    strings_add_words(&command, "ambi " CHILD_OPTION);
    blob request = write_request(job, argument);
    scratch_file exchange = scratch_create(&request), output = scratch_create(NULL);

    DWORD limit = seconds < INFINITE / 1000.0 ? (DWORD)(seconds * 1000) : INFINITE, status;
    HANDLE streams[] = {exchange.handle, output.handle, output.handle};
    bool has_ended = windows_await(windows_start(windows_own_program(), &command, streams, NULL), limit, &status);
    blob exchanged = scratch_take(&exchange);
    job_result result =
        has_ended ? judge_ending(status, exchanged.size > request.size ? exchanged.data + request.size : "")
                  : (job_result){.ending = JOB_HUNG, .fate = format_text("hangs (no answer in %g s)", seconds)};
    result.output = take_end(&output);
    blob_free(&exchanged);
    blob_free(&request);
    strings_free(&command);
    return result;
}
