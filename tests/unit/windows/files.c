/* Paths are UTF-8, files are binary, the cache is where Windows keeps such things, and C has Windows' own habits. */
#include "tests/support/fixture.h"
#include "tests/unit/windows/folder.h"

#include "constants.spv.h"
#include "kernels.spv.h"

#include <windows.h>

static void expect_to_run(ambi_module *module) {
    ambi_kernel *kernel;
    ambi_buffer *data = filled(new_buffer(AMBI_MEMORY_DEVICE, 64), 1);
    OK(ambi_kernel_create(module, "mix_in", &kernel));
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(16), data, 2));
    expect_all(data, 33);
    OK(ambi_kernel_release(kernel));
}

static void expect_to_load(const char *path) {
    ambi_module *module;
    OK(ambi_module_load_file(context, path, NULL, &module));
    expect_to_run(module);
    OK(ambi_module_release(module));
}

Test(files, of_modules_have_any_name, .init = fixture_open, .fini = fixture_close) {
    cr_assert(memchr(kernels_spv, 0x1a, kernels_spv_size)); /* where reading as text would stop */
    expect_to_load(copy_to_folder(KERNELS, "ядро 🙂.spv"));
    cr_assert(SetCurrentDirectoryW(WIDE(in_folder(""))));
    expect_to_load("./ядро 🙂.spv");

    ambi_module *module;
    REFUSED(ambi_module_load_file(context, in_folder("нет.spv"), NULL, &module), AMBI_ERROR_IO, "нет.spv");
    REFUSED(ambi_module_load_file(context, "\xff.spv", NULL, &module), AMBI_ERROR_IO, ".spv");
}

Test(files, the_trace_is_whole_after_each_context, .fini = fixture_close) {
    setenv("AMBI_TRACE", in_folder("след.json"), 1);
    fixture_open();
    for (size_t round = 1; round <= 2; round++) {
        ambi_context *own;
        ambi_queue *own_queue;
        ambi_buffer *data;
        OK(ambi_context_create(NULL, &own));
        OK(ambi_queue_create(own, NULL, &own_queue));
        OK(ambi_buffer_create(own, AMBI_MEMORY_DEVICE, 64, &data));
        OK(ambi_fill(own_queue, data, 0, "x", 1, 64));
        OK(ambi_buffer_release(data));
        OK(ambi_queue_release(own_queue));
        OK(ambi_context_release(own));
        cr_assert_eq(count_in_trace(in_folder("след.json"), "fill"), round);
    }
}

static bool comes_from_cache(void) {
    ambi_module *module;
    const ambi_module_info *info;
    OK(ambi_module_load(context, constants_spv, constants_spv_size, NULL, &module));
    OK(ambi_module_get_info(module, &info));
    bool from_cache = info->from_cache;
    ambi_kernel *kernel;
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 4);
    OK(ambi_kernel_create(module, "specialised", &kernel));
    OK(AMBI_LAUNCH(queue, kernel, ambi_range_1d(1), out));
    expect_all(out, 42);
    OK(ambi_kernel_release(kernel));
    OK(ambi_module_release(module));
    return from_cache;
}

static void expect_cache_in(const char *entries) {
    unsetenv("AMBI_CACHE");
    fixture_open();
    cr_assert_not(comes_from_cache());
    cr_assert_eq(count_files(entries), 1);
    cr_assert(comes_from_cache());

    /* While another program has a damaged entry open, it may not be replaced. Afterwards it is. */
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(WIDE(entries), &entry);
    while (entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) cr_assert(FindNextFileW(search, &entry));
    FindClose(search);
    wchar_t *path = WIDE(entries);
    wcscpy(wcsrchr(path, L'\\') + 1, entry.cFileName);
    HANDLE file = CreateFileW(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    cr_assert(SetFilePointer(file, 100, NULL, FILE_BEGIN) == 100 && SetEndOfFile(file));
    cr_assert_not(comes_from_cache());
    cr_assert_eq(count_files(entries), 1, "a draft is left");
    CloseHandle(file);
    comes_from_cache();
    cr_assert(comes_from_cache());
}

Test(files, the_cache_is_under_localappdata, .fini = fixture_close) {
    setenv("LOCALAPPDATA", in_folder("Local"), 1);
    expect_cache_in(in_folder("Local\\ambi\\*"));
}

Test(files, the_cache_can_be_anywhere, .fini = fixture_close) {
    setenv("AMBI_CACHE_DIR", in_folder("кэш/made on\\demand"), 1);
    expect_cache_in(in_folder("кэш\\made on\\demand\\*"));
}

Test(arguments, a_long_of_the_host_is_explained, .init = fixture_open, .fini = fixture_close) {
    ambi_buffer *out = new_buffer(AMBI_MEMORY_DEVICE, 64);
    INVALID(
        AMBI_LAUNCH(queue, test_kernel("take_values"), ambi_range_1d(1), out, (char)1, (short)2, 3, 4L, 0, 0, 0, out),
        "cast it to int64_t");
}

/* A program's free() may belong to another C library than Ambi's. */
Test(files, translated_text_goes_back_to_ambi, .init = fixture_open, .fini = fixture_close) {
    char *text;
    OK(ambi_module_translate(test_module(), device, &text));
    cr_assert(strstr(text, "mix_in(") && !strchr(text, '\r'));
    ambi_free(text);
    ambi_free(NULL);
}
