/* The disk cache of driver binaries. */
#include "tests/unit/runtime/support.h"

#include "base/os.h"
#include "constants.spv.h"

#include <criterion/redirect.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *folder;

static void use_cache(void) {
    folder = temporary_path("made/on demand");
    setenv("AMBI_CACHE", "", 1);
    setenv("AMBI_CACHE_DIR", folder, 1);
    use_spy("");
}

TestSuite(cache, .init = use_cache);

typedef enum { BUILT, CACHED, WRONG } outcome;

/* It asserts nothing, so that forked children can call it. */
static outcome load_and_run(uint32_t factor) {
    ambi_context *own = NULL;
    ambi_queue *own_queue = NULL;
    ambi_module *module = NULL;
    ambi_kernel *kernel = NULL;
    ambi_buffer *out = NULL;
    const ambi_module_info *info = NULL;
    uint32_t got = 0;
    ambi_module_desc desc = {sizeof desc, .constants = &(ambi_constant){7, 4, &factor}, .constant_count = 1};
    bool failed = ambi_context_create(NULL, &own) || ambi_queue_create(own, NULL, &own_queue) ||
                  ambi_module_load(own, constants_spv, constants_spv_size, &desc, &module) ||
                  ambi_module_get_info(module, &info) || ambi_kernel_create(module, "specialised", &kernel) ||
                  ambi_buffer_create(own, AMBI_MEMORY_DEVICE, 4, &out) ||
                  AMBI_LAUNCH(own_queue, kernel, ambi_range_1d(1), out) || ambi_read(own_queue, out, 0, &got, 4);
    outcome result = failed || got != 2 * factor ? WRONG : info->from_cache ? CACHED : BUILT;
    ambi_buffer_release(out);
    ambi_kernel_release(kernel);
    ambi_module_release(module);
    ambi_queue_release(own_queue);
    ambi_context_release(own);
    return result;
}

static const char *only_entry(void) {
    static glob_t found;
    globfree(&found);
    cr_assert_eq(glob(temporary_path("made/on demand/*"), 0, NULL, &found), 0);
    cr_assert_eq(found.gl_pathc, 1);
    return found.gl_pathv[0];
}

static mode_t mode_of(const char *path) {
    struct stat status;
    cr_assert_eq(stat(path, &status), 0);
    return status.st_mode & 0777;
}

Test(cache, a_second_load_takes_the_private_entry_of_the_same_constants) {
    cr_assert_eq(load_and_run(1), BUILT);
    cr_assert_eq(mode_of(folder), 0700);
    cr_assert_eq(mode_of(only_entry()), 0600);
    cr_assert_eq(load_and_run(1), CACHED);
    cr_assert_eq(load_and_run(2), BUILT);
    setenv("AMBI_CACHE", "OFF", 1);
    cr_assert_eq(load_and_run(1), BUILT);
}

Test(cache, its_default_place_is_under_the_xdg_folder) {
    unsetenv("AMBI_CACHE_DIR");
    use_simulator();
    setenv("POCL_CACHE_DIR", BUILD_FOLDER "/pocl-cache", 0); /* or PoCL's own cache would move too */
    setenv("XDG_CACHE_HOME", temporary_path("xdg"), 1);
    cr_assert_eq(load_and_run(1), BUILT);
    cr_assert_eq(load_and_run(1), CACHED);
    cr_assert_eq(mode_of(temporary_path("xdg/ambi")), 0700);
}

static void flip_bit(const char *path, long offset, int whence) {
    FILE *file = fopen(path, "r+b");
    cr_assert(file && fseek(file, offset, whence) == 0);
    int byte = fgetc(file);
    fseek(file, -1, SEEK_CUR);
    fputc(byte ^ 2, file);
    fclose(file);
}

Test(cache, a_damaged_or_foreign_entry_is_rebuilt_and_never_reaches_the_driver) {
    enum { VERSION_OFFSET = 4 };
    cr_assert_eq(load_and_run(1), BUILT);
    flip_bit(only_entry(), -20, SEEK_END);
    cr_assert_eq(load_and_run(1), BUILT);
    flip_bit(only_entry(), VERSION_OFFSET, SEEK_SET);
    cr_assert_eq(load_and_run(1), BUILT);
    for (off_t size = 300; size > 0; size /= 20) {
        cr_assert_eq(truncate(only_entry(), size), 0);
        cr_assert_eq(load_and_run(1), BUILT);
    }
    cr_assert_eq(spy()->binaries_loaded, 0);
    cr_assert_eq(load_and_run(1), CACHED);
    cr_assert_eq(spy()->binaries_loaded, 1);
}

static pid_t start_child(void) {
    pid_t child = fork();
    if (child == 0) _exit((int)load_and_run(1));
    return child;
}

static outcome await_child(pid_t child) {
    int ending;
    cr_assert_eq(waitpid(child, &ending, 0), child);
    return WIFEXITED(ending) ? (outcome)WEXITSTATUS(ending) : WRONG;
}

Test(cache, sixteen_processes_share_a_cold_cache_and_a_new_driver_starts_afresh) {
    use_simulator();
    pid_t children[16];
    for (int i = 0; i < 16; i++) children[i] = start_child();
    for (int i = 0; i < 16; i++) cr_assert_neq(await_child(children[i]), WRONG);
    only_entry();
    cr_assert_eq(await_child(start_child()), CACHED);
    setenv("AMBI_SIM_DRIVER_VERSION", "1.3.24596", 1);
    cr_assert_eq(await_child(start_child()), BUILT);
}

Test(cache, a_folder_that_cannot_be_written_or_trusted_only_costs_time) {
    use_simulator();
    cr_assert_eq(load_and_run(1), BUILT);
    static const mode_t modes[] = {0757, 0770, 0755};
    for (int i = 0; i < 3; i++) {
        cr_assert_eq(chmod(folder, modes[i]), 0);
        cr_assert_eq(load_and_run(1), modes[i] == 0755 ? CACHED : BUILT);
    }

    const char *unusable[] = {"/proc/self", "/dev/null/below", "/dev/full"};
    for (int i = 0; i < 3; i++) {
        setenv("AMBI_CACHE_DIR", unusable[i], 1);
        cr_assert_eq(load_and_run(1), BUILT);
    }
}

Test(cache, a_build_warns_once_of_a_folder_that_it_cannot_use, .init = cr_redirect_stderr) {
    use_simulator();
    setenv("AMBI_LOG", "warning", 1);
    setenv("AMBI_CACHE_DIR", "/dev/null/below", 1);
    cr_assert_eq(load_and_run(1), BUILT);
    fclose(stderr);
    int warnings = 0;
    for (char line[1024]; fgets(line, sizeof line, cr_get_redirected_stderr());)
        warnings += strstr(line, "/dev/null/below is not used") != NULL;
    cr_assert_eq(warnings, 1);
}

Test(cache, a_full_disk_leaves_no_partial_entry) {
    use_simulator();
    use_full_disk(true);
    cr_assert_eq(load_and_run(1), BUILT);
    cr_assert_str_eq(output_of(0, "ls -A '%s'", folder), "");
    use_full_disk(false);
    cr_assert_eq(load_and_run(1), BUILT);
    cr_assert_eq(load_and_run(1), CACHED);
}

/* Without a driver, whose own files would suffer. */
Test(cache, what_it_makes_is_private_and_usable_under_any_umask) {
    const char *top = temporary_path("made"), *entry = temporary_path("made/on demand/entry");
    static const mode_t masks[] = {0, 0002, 0777};
    for (int i = 0; i < 3; i++) {
        mode_t before = umask(masks[i]);
        cr_assert(os_make_private_folder(folder) == 0 && os_replace_file(entry, "head", 4, "body", 4) == 0);
        umask(before);
        cr_assert(mode_of(top) == 0700 && mode_of(folder) == 0700 && mode_of(entry) == 0600);
        output_of(0, "rm -r '%s'", top);
    }
}

Test(cache, a_word_for_off_or_a_relative_standard_place_makes_no_folder) {
    use_simulator();
    setenv("POCL_CACHE_DIR", BUILD_FOLDER "/pocl-cache", 0);
    cr_assert_eq(chdir(temporary_path("")), 0);
    setenv("AMBI_CACHE_DIR", "Off", 1);
    cr_assert_eq(load_and_run(1), BUILT);
    unsetenv("AMBI_CACHE_DIR");
    setenv("XDG_CACHE_HOME", "off", 1);
    setenv("HOME", temporary_path("home"), 1);
    cr_assert_eq(load_and_run(1), BUILT);
    cr_assert_str_eq(output_of(0, "ls -A . home/.cache"), ".:\nhome\n\nhome/.cache:\nambi\n");
}

Test(cache, another_file_under_an_entrys_name_is_kept) {
    use_simulator();
    cr_assert_eq(load_and_run(1), BUILT);
    const char *entry = only_entry();
    output_of(0, "echo AMBIENT >'%s'", entry);
    cr_assert_eq(load_and_run(1), BUILT);
    cr_assert_eq(load_and_run(1), CACHED);
    cr_assert_str_eq(output_of(0, "cat '%s'", entry), "AMBIENT\n");

    output_of(0, "rm '%s'/* && ln -s nowhere '%s'", folder, entry);
    cr_assert_eq(load_and_run(1), BUILT);
    cr_assert_str_eq(output_of(0, "readlink '%s'", entry), "nowhere\n");
}

/* A sparse file that starts as 1.0.0's entry for `key` does, unless that is 0. */
static void plant(unsigned number, const char *suffix, uint64_t key, const char *size, const char *age) {
    char path[512];
    snprintf(path, sizeof path, "%s/%032x%s", folder, number, suffix);
    FILE *file = fopen(path, "wb");
    cr_assert(file);
    if (key) fwrite("AMBI\1\0\0\0", 1, 8, file);
    fwrite((uint64_t[]){0, key}, 8, 2, file);
    fclose(file);
    output_of(0, "truncate -s %s '%s' && touch -d '%s ago' '%s'", size, path, age, path);
}

static const char *planted_files(void) {
    return output_of(0, "LC_ALL=C ls '%s' | sed -n 's/^0\\{31\\}//p' | xargs", folder);
}

Test(cache, the_entries_used_longest_ago_make_room_and_other_files_stay) {
    use_simulator();
    cr_assert_eq(load_and_run(1), BUILT);
    plant(1, ".bin", 1, "400M", "1 day");
    plant(2, ".bin", 2, "400M", "2 days");
    plant(3, ".bin", 3, "400M", "3 days");
    plant(3, ".bin.backup", 3, "400M", "9 days");
    plant(4, ".bin", 0, "2G", "1 hour");
    plant(5, ".bin", 0, "1M", "9 days");
    plant(5, ".bin.json", 0, "1M", "9 days");
    plant(5, ".binpb", 0, "1M", "9 days");
    plant(6, ".bin", 7, "1M", "9 days");
    cr_assert_eq(load_and_run(2), BUILT);
    cr_assert_str_eq(planted_files(), "1.bin 2.bin 3.bin.backup 4.bin 5.bin 5.bin.json 5.binpb 6.bin\n");
    cr_assert_eq(load_and_run(1), CACHED);
}

Test(cache, only_its_own_abandoned_drafts_are_removed) {
    use_simulator();
    cr_assert_eq(load_and_run(1), BUILT);
    plant(1, ".bin.ambi-draft-AbCdEf", 1, "1K", "1 day");
    plant(2, ".bin.ambi-draft-AbCdEf", 2, "1K", "1 minute");
    plant(3, ".bin.ambi-draft-AbCdEf", 0, "1K", "1 day");
    cr_assert_eq(load_and_run(2), BUILT);
    cr_assert_str_eq(planted_files(), "2.bin.ambi-draft-AbCdEf 3.bin.ambi-draft-AbCdEf\n");
}
