/* Runs command lines and checks what they leave. */
#include "tests/tools/cli/shell.h"

#include <linux/capability.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char base[] = "/tmp/ambi-cli-XXXXXX";
static char *command, *out, *err;
static json_t *parsed;

static char *read_whole(const char *path, size_t *size) {
    struct stat status = {0};
    FILE *file = fopen(path, "rb");
    cr_assert(file && stat(path, &status) == 0, "%s is missing after: %s", path, command);
    char *bytes = calloc((size_t)status.st_size + 1, 1);
    cr_assert_not_null(bytes);
    *size = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return bytes;
}

static void forget_command(void) {
    free(command);
    free(out);
    free(err);
    command = out = err = NULL;
}

outcome shell(int status, const char *format, ...) {
    char *typed = NULL, *line = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&typed, format, arguments);
    va_end(arguments);
    cr_assert_geq(length, 0);
    forget_command();
    command = typed;

    cr_assert_geq(asprintf(&line, "PATH=\"$PROGRAMS:$PATH\"; exec </dev/null >../out 2>../err\n%s", command), 0);
    int ending = system(line);
    free(line);
    size_t size = 0;
    out = read_whole("../out", &size);
    err = read_whole("../err", &size);
    outcome result = {command, WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending), out, err};
    cr_assert_eq(result.status, status, "%s\nended with %d, not %d:\n%s%s", command, result.status, status, out, err);
    return result;
}

void enter_folder(void) {
    static const char folder[] = "my café files";
    cr_assert(mkdtemp(base) && chdir(base) == 0 && mkdir(folder, 0700) == 0 && chdir(folder) == 0);
    setenv("BUILD", BUILD_FOLDER, 1);
    setenv("PROGRAMS", PROGRAM_FOLDER, 1);
    setenv("STDIN", UNDER_WINE ? "-" : "/dev/stdin", 1);
    setenv("SOURCE", SOURCE_FOLDER, 1);
    setenv("SIMULATOR", BUILD_FOLDER "/lib/libambi-ze-sim.so", 1);
    setenv("FAKES", BUILD_FOLDER "/tests/tools/cli/fakes", 1);
    setenv("OCL_ICD_VENDORS", BUILD_FOLDER "/vendors/pocl", 1);
    setenv("AMBI_BACKEND", "opencl", 1);
    unsetenv("ZE_ENABLE_ALT_DRIVERS");
    shell(0, "cp \"$BUILD\"/tests/tools/cli/modules/*.spv .");
}

void leave_folder(void) {
    char line[64];
    snprintf(line, sizeof line, "chmod -R u+rwx %s", base);
    cr_expect_eq(system(line), 0);
    snprintf(line, sizeof line, "rm -r %s", base);
    cr_expect_eq(system(line), 0);
    forget_command();
    json_decref(parsed);
}

void expect_text(const char *text, const char *part) {
    cr_expect(text && strstr(text, part), "%s\nshould have given '%s' in:\n%s", command, part, text ? text : "");
}

void expect_refusal(int status, const char *line, const char *message) {
    outcome result = shell(status, "%s", line);
    expect_text(result.err, message);
    cr_expect_str_empty(result.out, "%s\nprinted: %s", line, result.out);
}

json_t *printed_json(void) {
    json_error_t error;
    json_decref(parsed);
    parsed = json_loads(out, 0, &error);
    cr_assert_not_null(parsed, "%s\nprinted no JSON (%s):\n%s", command, error.text, out);
    return parsed;
}

void expect_json(const json_t *root, const char *path, const char *expected) {
    const json_t *found = root;
    for (const char *key = path; found && *key; key += *key == '/') {
        size_t length = strcspn(key, "/");
        found =
            json_is_array(found) ? json_array_get(found, strtoul(key, NULL, 10)) : json_object_getn(found, key, length);
        key += length;
    }
    json_t *wanted = json_loads(expected, JSON_DECODE_ANY, NULL);
    cr_expect(json_equal(found, wanted), "%s\nshould have given %s at %s in:\n%s", command, expected, path, out);
    json_decref(wanted);
}

void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s", path);
}

void expect_file(const char *path, const void *bytes, size_t size) {
    size_t found_size = 0;
    char *found = read_whole(path, &found_size);
    cr_expect(found_size == size && memcmp(found, bytes, size) == 0, "%s\nleft the wrong bytes in %s", command, path);
    free(found);
}

void obey_file_modes(void) {
    if (geteuid() != 0) return;
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
    if (*shell(0, "touch probe; chmod 0 probe; test -w probe && echo writable; rm -f probe").out)
        cr_skip_test("root's commands ignore file modes here");
}
