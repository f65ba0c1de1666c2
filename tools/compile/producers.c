#include "tools/compile/producers.h"

#include <stdlib.h>
#include <string.h>

/* cmake/AmbiKernels.cmake looks for the same programs, and names those that it found in the same variables. */
enum { NEWEST_LLVM = 24, OLDEST_TRANSLATOR = 14, OLDEST_BACKEND = 20 };

/* Those that Ambi reads. A producer uses one only where the source calls for it. */
#define SPIRV_EXTENSIONS                                                                                               \
    "+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max,+SPV_INTEL_subgroups,"                      \
    "+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product,+SPV_KHR_linkonce_odr"

struct producer {
    const char *name, *needs;
    bool (*find)(toolchain *tools);
    void (*add_front_end_options)(const toolchain *tools, strings *command);
    run_result (*finish)(const toolchain *tools, const blob *code);
};

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* What a program prints when it is given one option. */
static blob ask(const char *program, const char *option) {
    strings command = {0};
    strings_add(&command, "%s", program);
    strings_add(&command, "%s", option);
    run_result answer = host_run(&command, NULL);
    strings_free(&command);
    blob_free(&answer.messages);
    blob_free(&answer.side_output);
    return answer.output;
}

/* ---- llvm-spirv ---- */

/* It reads only the bitcode of its own LLVM version. */
static bool find_translator(toolchain *tools) {
    tools->translator = setting("AMBI_LLVM_SPIRV");
    tools->clang = setting("AMBI_LLVM_SPIRV_CLANG");
    if (!tools->translator != !tools->clang)
        compile_fail("set both AMBI_LLVM_SPIRV and AMBI_LLVM_SPIRV_CLANG, or neither");
    if (tools->clang) {
        blob version = ask(tools->clang, "-dumpversion");
        tools->version = (int)strtol(version.data, NULL, 10);
        blob_free(&version);
        return true;
    }
    for (tools->version = NEWEST_LLVM; tools->version >= OLDEST_TRANSLATOR; tools->version--) {
        tools->translator = strings_add(&tools->storage, "llvm-spirv-%d", tools->version);
        tools->clang = strings_add(&tools->storage, "clang-%d", tools->version);
        if (host_has_program(tools->translator) && host_has_program(tools->clang)) return true;
    }
    return false;
}

static void add_translator_options(const toolchain *tools, strings *command) {
    strings_add_words(command, "--target=spir64 -emit-llvm -c");
    /* clang 15 defaults to a form of pointer that its llvm-spirv misreads. */
    if (tools->version == 15) strings_add_words(command, "-Xclang -no-opaque-pointers");
}

static run_result run_translator(const toolchain *tools, const blob *code) {
    strings command = {0};
    strings_add(&command, "%s", tools->translator);
    strings_add_words(&command, "--spirv-ext=" SPIRV_EXTENSIONS " - -o -");
    run_result result = host_run(&command, code);
    strings_free(&command);
    return result;
}

/* ---- clang's own backend ---- */

static bool has_backend(const char *clang) {
    if (!host_has_program(clang)) return false;
    blob targets = ask(clang, "-print-targets");
    bool has_target = strstr(targets.data, "spirv64");
    blob_free(&targets);
    return has_target;
}

static bool find_backend(toolchain *tools) {
    tools->clang = setting("AMBI_SPIRV_CLANG");
    if (tools->clang) return true;
    for (int version = NEWEST_LLVM; version >= OLDEST_BACKEND; version--) {
        tools->clang = strings_add(&tools->storage, "clang-%d", version);
        if (has_backend(tools->clang)) return true;
    }
    tools->clang = "clang";
    return has_backend(tools->clang);
}

static void add_backend_options(const toolchain *tools, strings *command) {
    (void)tools;
    /* Without the last extension, clang 22 takes some formats of printf() for being outside constant memory. */
    strings_add_words(command, "--target=spirv64 -c -mllvm --spirv-ext=" SPIRV_EXTENSIONS
                               ",+SPV_EXT_relaxed_printf_string_address_space");
}

static run_result run_backend(const toolchain *tools, const blob *code) {
    (void)tools;
    run_result result = {.succeeded = true};
    blob_append(&result.output, code->data, code->size);
    return result;
}

/* ---- Choosing ---- */

/* In order of preference. */
static const producer producers[] = {
    {"llvm-spirv", "clang and llvm-spirv of one version (Debian: clang-15 llvm-spirv-15)", find_translator,
     add_translator_options, run_translator},
    {"clang", "clang 20 or later (Debian: clang-22)", find_backend, add_backend_options, run_backend},
};

toolchain toolchain_find(const char *name) {
    for (const producer *candidate = producers; candidate < producers + LENGTH(producers); candidate++) {
        if (name && strcmp(name, candidate->name) != 0) continue;
        toolchain tools = {.producer = candidate, .name = candidate->name};
        if (candidate->find(&tools)) return tools;
        toolchain_free(&tools);
        if (name) compile_fail("the producer '%s' is not installed. Install %s.", name, candidate->needs);
    }
    if (name) compile_fail("there is no producer '%s'; choose %s or %s", name, producers[0].name, producers[1].name);
    compile_fail("no SPIR-V producer is installed. Install %s, or %s.", producers[0].needs, producers[1].needs);
}

void toolchain_free(toolchain *tools) {
    strings_free(&tools->storage);
}

strings toolchain_front_end(const toolchain *tools) {
    strings command = {0};
    strings_add(&command, "%s", tools->clang);
    tools->producer->add_front_end_options(tools, &command);
    return command;
}

run_result toolchain_finish(const toolchain *tools, const blob *code) {
    return tools->producer->finish(tools, code);
}
