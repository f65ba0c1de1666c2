/* Runs clang and llvm-spirv, and keeps what they write. An empty module records that they gave up. */
#include "tests/stress/generator/producer.h"

#include "tests/stress/generator/source.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

const char *producer_name(producer which) {
    return which == PRODUCER_CLANG ? "clang" : "llvm-spirv";
}

__attribute__((format(printf, 2, 3))) static void format_path(char path[PATH_MAX], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX) errx(EXIT_FAILURE, "the folder's name is too long");
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) err(EXIT_FAILURE, "writing %s", path);
}

/* On some kernels clang's backend never ends, and takes all the memory there is. */
static void limit_resources(pid_t child, const char *program) {
    const struct rlimit bytes = {2UL << 30, 2UL << 30}, seconds = {15, 15}, no_core = {0, 0};
#ifdef __SANITIZE_ADDRESS__
    bool is_sanitised = strcmp(program, AMBI_COMMAND) == 0; /* and so needs terabytes of addresses */
#else
    bool is_sanitised = false;
    (void)program;
#endif
    if (!is_sanitised) prlimit(child, RLIMIT_AS, &bytes, NULL);
    prlimit(child, RLIMIT_CPU, &seconds, NULL);
    prlimit(child, RLIMIT_CORE, &no_core, NULL);
}

static bool succeeds(const char *const *command) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status = 0;
    errno = posix_spawn(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (errno) err(EXIT_FAILURE, "running %s", command[0]);
    limit_resources(child, command[0]);
    if (waitpid(child, &status, 0) < 0) err(EXIT_FAILURE, "waiting for %s", command[0]);
    return status == 0;
}

static bool compile(producer which, bool optimises, const char *source, const char *module) {
    if (!optimises)
        return succeeds((const char *[]){AMBI_COMMAND, "compile", source, "-o", module, "--producer",
                                         producer_name(which), "--", "-w", NULL});
#define COMMON_OPTIONS "-c", "-cl-std=CL1.2", "-w", "-fno-crash-diagnostics", "-O2", source
    if (which == PRODUCER_CLANG)
        return succeeds((const char *[]){SPIRV_CLANG, "--target=spirv64", COMMON_OPTIONS, "-o", module, NULL});

    /* clang 15 defaults to a form that its llvm-spirv misreads. */
    const char *pointers = strstr(LLVM_SPIRV, "-15") ? "-no-opaque-pointers" : "-w";
    char bitcode[PATH_MAX];
    format_path(bitcode, "%s.bc", module);
    bool compiled = succeeds((const char *[]){LLVM_SPIRV_CLANG, "--target=spir64", "-emit-llvm", "-Xclang", pointers,
                                              COMMON_OPTIONS, "-o", bitcode, NULL}) &&
                    succeeds((const char *[]){LLVM_SPIRV, bitcode, "-o", module, NULL});
    unlink(bitcode);
    return compiled;
}

static void read_module(produced_module *module) {
    struct stat facts;
    FILE *file = fopen(module->path, "rb");
    if (!file || fstat(fileno(file), &facts) != 0) err(EXIT_FAILURE, "reading %s", module->path);
    module->size = (size_t)facts.st_size;
    if (module->size) {
        module->code = malloc(module->size);
        if (!module->code || fread(module->code, module->size, 1, file) != 1)
            err(EXIT_FAILURE, "reading %s", module->path);
    }
    fclose(file);
}

static void find_stem(const uint32_t *seeds, unsigned count, const char *text, const char *folder,
                      char stem[PATH_MAX]) {
    format_path(stem, "%s/k%" PRIu32 "-%u-%08" PRIx32, folder, seeds[0], count, XXH32(text, strlen(text), 0));
}

void find_record(const uint32_t *seeds, unsigned count, const char *folder, char path[PATH_MAX]) {
    char *text = generate_program(seeds, count, false), stem[PATH_MAX];
    find_stem(seeds, count, text, folder, stem);
    format_path(path, "%s.results", stem);
    free(text);
}

produced_module produce(producer which, bool optimises, const uint32_t *seeds, unsigned count, bool plants,
                        const char *folder) {
    char *text = generate_program(seeds, count, plants);
    char stem[PATH_MAX], source[PATH_MAX], unfinished[PATH_MAX];
    produced_module module = {0};
    find_stem(seeds, count, text, folder, stem);
    format_path(module.path, "%s-%s%s.spv", stem, producer_name(which), optimises ? "-O2" : "");

    if (access(module.path, F_OK) != 0) {
        format_path(source, "%s.cl", stem);
        format_path(unfinished, "%s.%d", module.path, (int)getpid());
        write_file(source, text);
        if (!compile(which, optimises, source, unfinished)) write_file(unfinished, "");
        if (rename(unfinished, module.path) != 0) err(EXIT_FAILURE, "writing %s", module.path);
    }
    free(text);
    read_module(&module);
    return module;
}
