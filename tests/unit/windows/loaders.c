/* Loaders come from the system's folder alone. Wine has an OpenCL.dll there, and no ze_loader.dll. */
#include "tests/support/fixture.h"
#include "tests/support/windows/case.h"
#include "tests/support/windows/process.h"
#include "tests/unit/windows/folder.h"

#include <windows.h>

/* These two are also run as victims, with a loader planted. */
Test(victims, ambi, .init = fixture_open, .fini = fixture_close) {
    cr_assert_eq(device->backend, AMBI_BACKEND_OPENCL);
}

Test(victims, careless) {
    cr_assert(!LoadLibraryW(L"ze_loader.dll") && LoadLibraryW(L"OpenCL.dll"));
}

static void expect_only_the_careless_to_load_it(const char *program) {
    cr_expect_eq(process_run(program, "--case victims/careless", 60).status, PLANTED_STATUS);
    process_result result = process_run(program, "--case victims/ambi", 60);
    cr_expect_eq(result.status, CASE_PASSED, "it ended with %u: %s", result.status, result.output);
}

Test(loaders, are_not_taken_from_the_programs_folder) {
    const char *program = copy_to_folder(process_own_program(), "victim.exe");
    copy_to_folder(LIBRARY, "ambi.dll");
    copy_to_folder(PLANTED, "OpenCL.dll");
    expect_only_the_careless_to_load_it(program);
    cr_assert(MoveFileW(WIDE(in_folder("OpenCL.dll")), WIDE(in_folder("ze_loader.dll"))));
    expect_only_the_careless_to_load_it(program);
}

Test(loaders, are_not_taken_from_the_current_folder_or_the_path) {
    copy_to_folder(PLANTED, "OpenCL.dll");
    copy_to_folder(PLANTED, "ze_loader.dll");
    cr_assert(SetCurrentDirectoryW(WIDE(in_folder(""))));
    expect_only_the_careless_to_load_it(process_own_program());
    cr_assert(SetCurrentDirectoryW(L"\\"));
    setenv("PATH", in_folder(""), 1);
    expect_only_the_careless_to_load_it(process_own_program());
}
