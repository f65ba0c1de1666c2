/* How a process ends, or lets go of ambi.dll, with work pending. The suite itself is not linked with Ambi. */
#include "tests/support/windows/process.h"
#include "tests/unit/windows/folder.h"

#include <ambi/ambi.h>
#include <criterion/criterion.h>
#include <stdlib.h>
#include <windows.h>

static const char *const programs[] = {ENDING, STATIC_ENDING};
static const char *const ways[] = {"return", "thread", "ExitProcess", "releasing"};
enum { PROGRAMS = sizeof programs / sizeof *programs, WAYS = sizeof ways / sizeof *ways };

/* Returns whether the transfers were still pending. */
static bool expect_to_end(const char *program, const char *way, unsigned milliseconds) {
    char arguments[64];
    snprintf(arguments, sizeof arguments, "%s %u", way, milliseconds);
    process_result result = process_run(program, arguments, 60);
    cr_assert(!result.timed_out, "%s %s hangs", program, arguments);
    cr_assert_eq(result.status, 0, "%s %s ended with 0x%x: %s", program, arguments, result.status, result.output);
    bool was_pending = strstr(result.output, "pending");
    free(result.output);
    return was_pending;
}

static void expect_each_to_end(unsigned times) {
    for (size_t i = 0; i < (size_t)PROGRAMS * WAYS; i++)
        for (unsigned ended = 0, tries = 0; ended < times; tries++) {
            cr_assert_lt(tries, 10 * times, "the transfers are over too soon");
            ended += expect_to_end(programs[i / WAYS], ways[i % WAYS], tries % 8);
        }
}

Test(exits, end_once_in_each_way) {
    expect_each_to_end(1);
}

Test(exits, end_a_hundred_times, .timeout = 800) {
    expect_each_to_end(100 / (PROGRAMS * WAYS) + 1);
}

/* This also shows that the transfers are staged. */
Test(exits, finish_the_work_and_the_trace) {
    setenv("AMBI_TRACE", in_folder("trace.json"), 1);
    for (size_t i = 0; i < PROGRAMS; i++) {
        expect_to_end(programs[i], "return", 0);
        size_t packed = count_in_trace(in_folder("trace.json"), "pack");
        cr_expect(packed > 0 && count_in_trace(in_folder("trace.json"), "unpack") == packed, "%s", programs[i]);
    }
}

#define CALL(name, ...)                                                                                                \
    cr_assert_eq(((__typeof__(&(name)))(void (*)(void))GetProcAddress(library, #name))(__VA_ARGS__), AMBI_OK)

Test(unloading, leaves_the_work_to_finish_and_the_library_loads_again) {
    enum { BYTES = 32 << 20 };
    static unsigned char sent[BYTES], received[BYTES];
    HMODULE library = LoadLibraryW(L"ambi.dll");
    cr_assert(library && FreeLibrary(library)); /* before any call */
    for (int round = 1; round <= 3; round++) {
        ambi_context *context;
        ambi_queue *queue;
        ambi_buffer *buffer;
        cr_assert(library = LoadLibraryW(L"ambi.dll"));
        CALL(ambi_context_create, NULL, &context);
        CALL(ambi_queue_create, context, NULL, &queue);
        CALL(ambi_buffer_create, context, AMBI_MEMORY_DEVICE, BYTES, &buffer);
        CALL(ambi_write_async, queue, buffer, 0, memset(sent, round, BYTES), BYTES);
        CALL(ambi_read_async, queue, buffer, 0, received, BYTES);
        cr_assert(FreeLibrary(library));
        Sleep(20);

        cr_assert(library = LoadLibraryW(L"ambi.dll"));
        CALL(ambi_queue_finish, queue);
        cr_assert_arr_eq(received, sent, BYTES);
        CALL(ambi_buffer_release, buffer);
        CALL(ambi_queue_release, queue);
        CALL(ambi_context_release, context);
        cr_assert(FreeLibrary(library));
    }
}

Test(unloading, a_plug_in_may_work_in_its_constructor_and_its_destructor, .timeout = 60) {
    static const char *const stages[] = {"constructor", "destructor"};
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        setenv("PLUG_IN_WORK", stages[i], 1);
        HMODULE plug_in = LoadLibraryW(WIDE(PLUG_IN));
        cr_assert(plug_in && FreeLibrary(plug_in));
        cr_assert_null(GetModuleHandleW(WIDE(PLUG_IN)));
    }
}
