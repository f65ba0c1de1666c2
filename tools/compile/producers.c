#include "tools/compile/producers.h"

#include "tools/compile/edits/disguise.h"
#include "tools/compile/edits/loop_hints.h"
#include "tools/compile/edits/pointers.h"
#include "tools/compile/edits/source_lines.h"
#include "tools/compile/math.h"

#include <stdlib.h>
#include <string.h>

/* cmake/AmbiKernels.cmake looks for the same programs, and names those that it found in the same variables. */
enum { NEWEST_LLVM = 24, OLDEST_TRANSLATOR = 14, OLDEST_BACKEND = 20, OLDEST_FOR_CUDA = 22 };

/* Those that Ambi reads. A producer uses one only where the source calls for it. */
#define SPIRV_EXTENSIONS                                                                                               \
    "+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max,+SPV_INTEL_subgroups,"                      \
    "+SPV_KHR_bit_instructions,+SPV_KHR_expect_assume,+SPV_KHR_integer_dot_product,"                                   \
    "+SPV_KHR_linkonce_odr,+SPV_KHR_no_integer_wrap_decoration"

/* Neither producer takes flags that are no constant, as a helper's parameter is not until it is inlined. */
#define FENCES                                                                                                         \
    "barrier", "work_group_barrier", "sub_group_barrier", "mem_fence", "read_mem_fence", "write_mem_fence",            \
        "atomic_work_item_fence"

/* These would need an extension of SPIR-V that is newer than the oldest producers. */
#define ROTATIONS "sub_group_rotate", "sub_group_clustered_rotate"

/* What __builtin_add_overflow() and its like become. Each producer lacks some of them or gets them wrong. */
#define OVERFLOW_TESTS                                                                                                 \
    "llvm.sadd.with", "llvm.uadd.with", "llvm.ssub.with", "llvm.usub.with", "llvm.smul.with", "llvm.umul.with"

/* What __builtin_ldexp() and its like become, and so std::ldexp() of an integer. */
#define RARE_MATH "llvm.ldexp.", "llvm.exp10.", "llvm.lrint.", "llvm.llrint.", "llvm.lround.", "llvm.llround."

/* Contractions become mad() too, and could not be told from the source's own. The last letter is that of the type. */
#define MAD "madf", "madd", "madD"

struct producer {
    const char *name, *needs;
    bool (*find)(toolchain *tools);
    void (*add_target)(const toolchain *tools, strings *command);
    run_result (*translate)(const toolchain *tools, blob *code, const strings *options);
    const char *const *mistranslated; /* built-in functions; see disguise.h */
};

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static run_result run_and_free(strings *command, const blob *input) {
    run_result result = host_run(command, input);
    strings_free(command);
    return result;
}

/* What a program prints when it is given one option. */
static blob ask(const char *program, const char *option) {
    strings command = {0};
    strings_add(&command, "%s", program);
    strings_add(&command, "%s", option);
    run_result answer = run_and_free(&command, NULL);
    blob_free(&answer.messages);
    blob_free(&answer.side_output);
    return answer.output;
}

static int version_of(const char *clang) {
    blob text = ask(clang, "-dumpversion");
    int version = (int)strtol(text.data, NULL, 10);
    blob_free(&text);
    return version;
}

static int version_of_translator(const char *translator) {
    static const char label[] = "LLVM version ";
    blob text = ask(translator, "--version");
    const char *line = strstr(text.data, label);
    int version = line ? (int)strtol(line + strlen(label), NULL, 10) : 0;
    blob_free(&text);
    return version;
}

static strings command_for_code(const toolchain *tools, const char *options) {
    strings command = {0};
    strings_add(&command, "%s", tools->clang);
    tools->producer->add_target(tools, &command);
    strings_add_words(&command, "-w -fno-crash-diagnostics -x ir - -o -");
    strings_add_words(&command, options);
    return command;
}

/* Has clang compile IR, with those of the user's options that concern this step. -O0 keeps a backend from optimising.
 */
static run_result compile_ir(const toolchain *tools, const blob *code, const char *own_options,
                             const strings *options) {
    strings command = command_for_code(tools, "-O0 -Xclang -disable-llvm-passes -c");
    strings_add_words(&command, own_options);
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (starts_with(option, "--target=")) strings_add(&command, "%s", option);
        if (strcmp(option, "-mllvm") != 0 || i + 1 == options->count) continue;
        strings_add(&command, "%s", option);
        strings_add(&command, "%s", options->items[++i]);
    }
    return run_and_free(&command, code);
}

/* ---- llvm-spirv ---- */

/* It reads only the bitcode of its own LLVM version. */
static bool find_translator(toolchain *tools) {
    tools->translator = setting("AMBI_LLVM_SPIRV");
    tools->clang = setting("AMBI_LLVM_SPIRV_CLANG");
    if (!tools->translator != !tools->clang)
        compile_fail("set both AMBI_LLVM_SPIRV and AMBI_LLVM_SPIRV_CLANG, or neither");
    if (tools->clang) return true;
    for (int version = NEWEST_LLVM; version >= OLDEST_TRANSLATOR; version--) {
        tools->translator = strings_add(&tools->storage, "llvm-spirv-%d", version);
        tools->clang = strings_add(&tools->storage, "clang-%d", version);
        if (host_has_program(tools->translator) && host_has_program(tools->clang)) return true;
    }
    tools->translator = "llvm-spirv";
    tools->clang = "clang";
    if (!host_has_program(tools->translator) || !host_has_program(tools->clang)) return false;
    int version = version_of(tools->clang);
    return version >= OLDEST_TRANSLATOR && version == version_of_translator(tools->translator);
}

static void add_translator_target(const toolchain *tools, strings *command) {
    strings_add(command, "--target=spir64");
    /* clang 15 defaults to a form of pointer that its llvm-spirv misreads. */
    if (tools->version == 15) strings_add_words(command, "-Xclang -no-opaque-pointers");
}

/* clang 15 marks a constant C++ global as invariant through a cast that it cannot read back. The mark is only a hint,
 * so it gets a null pointer, and the rest of its line becomes a comment. */
static void mend_invariant_marks(blob *code) {
    static const char mark[] = "@llvm.invariant.start.p0i8(i64 ", cast[] = "i8* bitcast", nothing[] = "i8* null) ;";
    for (char *at = code->data; (at = strstr(at, mark)) && (at = strstr(at, "i8*"));)
        if (starts_with(at, cast)) memcpy(at, nothing, sizeof nothing - 1);
}

static run_result run_translator(const toolchain *tools, blob *code, const strings *options) {
    mend_invariant_marks(code);
    run_result bitcode = compile_ir(tools, code, "-emit-llvm", options);
    if (!bitcode.succeeded) return bitcode;
    strings command = {0};
    strings_add(&command, "%s", tools->translator);
    strings_add_words(&command, "- -o - --spirv-ext=" SPIRV_EXTENSIONS ",+SPV_INTEL_arbitrary_precision_integers");
    run_result result = run_and_free(&command, &bitcode.output);
    run_result_free(&bitcode);
    return result;
}

static const char *const mistranslated_by_translator[] = {
    FENCES, OVERFLOW_TESTS, RARE_MATH, MAD, ROTATIONS, "atomic_compare_exchange_", /* it stops at those of floats */
    NULL,
};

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

static void add_backend_target(const toolchain *tools, strings *command) {
    (void)tools;
    strings_add(command, "--target=spirv64");
}

/* Without the first, clang 22 takes some formats of printf() for being outside constant memory. The second has changed
 * its vendor. */
#define BACKEND_EXTENSIONS(vendor)                                                                                     \
    "-mllvm --spirv-ext=" SPIRV_EXTENSIONS ",+SPV_EXT_relaxed_printf_string_address_space,"                            \
    "+SPV_INTEL_function_pointers,+SPV_" vendor "_arbitrary_precision_integers"

static run_result run_backend(const toolchain *tools, blob *code, const strings *options) {
    /* clang can write a list of constructors that it cannot read. It becomes a comment: Ambi finds them by name. */
    char *constructors = strstr(code->data, "\n@llvm.global_ctors = ");
    if (constructors) constructors[1] = ';';
    /* It writes the variables along with the first function, so a file of tables needs one. */
    static const char function[] = "define internal spir_func void @ambi.nothing() {\n  ret void\n}\n";
    if (!strstr(code->data, "\ndefine ")) blob_append(code, function, strlen(function));
    keep_loop_hints(code);
    loosen_contractions(code);
    step_over_integers(code);
    strings files = carry_source_lines(code);
    run_result result = compile_ir(
        tools, code, tools->version >= 22 ? BACKEND_EXTENSIONS("ALTERA") : BACKEND_EXTENSIONS("INTEL"), options);
    if (result.succeeded) restore_source_lines(&result.output, &files);
    strings_free(&files);
    return result;
}

static const char *const mistranslated_by_backend[] = {
    FENCES,
    OVERFLOW_TESTS,
    RARE_MATH,
    MAD,
    ROTATIONS,
    "convert_",                    /* it takes an integer for having the sign that the result lacks */
    "llvm.trap",                   /* it drops it */
    "vloada_half3",                /* it steps by three halves, not four */
    "get_image_channel_data_type", /* it numbers them from 0 */
    "async_work_group_",           /* it goes by the pointers' types, which it has lost */
    /* It gives these a narrower scope or a weaker order than the source does. */
    "atomic_load",
    "atomic_store",
    "atomic_exchange",
    "atomic_compare_exchange_",
    "atomic_fetch_",
    "atomic_flag_",
    NULL,
};

/* ---- Choosing ---- */

/* In order of preference. */
static const producer producers[] = {
    {"llvm-spirv", "clang and llvm-spirv of one version (Debian: clang-15 llvm-spirv-15)", find_translator,
     add_translator_target, run_translator, mistranslated_by_translator},
    {"clang", "clang 20 or later (Debian: clang-22)", find_backend, add_backend_target, run_backend,
     mistranslated_by_backend},
};

toolchain toolchain_find(const char *name) {
    for (const producer *candidate = producers; candidate < producers + LENGTH(producers); candidate++) {
        if (name && strcmp(name, candidate->name) != 0) continue;
        toolchain tools = {.producer = candidate, .name = candidate->name};
        if (candidate->find(&tools)) {
            tools.version = version_of(tools.clang);
            return tools;
        }
        toolchain_free(&tools);
        if (name) compile_fail("the producer '%s' is not installed. Install %s.", name, candidate->needs);
    }
    if (name) compile_fail("there is no producer '%s'; choose %s or %s", name, producers[0].name, producers[1].name);
    compile_fail("no SPIR-V producer is installed. Install %s, or %s.%s", producers[0].needs, producers[1].needs,
                 host_producer_advice);
}

void toolchain_free(toolchain *tools) {
    strings_free(&tools->storage);
}

void toolchain_check_for_cuda(const toolchain *tools, const char *path) {
    if (tools->producer->find != find_backend || tools->version < OLDEST_FOR_CUDA)
        compile_fail("%s is CUDA, which needs the producer 'clang' of version %d or later (Debian: clang-22)", path,
                     OLDEST_FOR_CUDA);
}

strings toolchain_front_end(const toolchain *tools, bool is_cuda) {
    strings command = {0};
    strings_add(&command, "%s", tools->clang);
    if (!is_cuda) tools->producer->add_target(tools, &command);
    strings_add_words(&command, "-emit-llvm -S");
    return command;
}

run_result toolchain_run_on_code(const toolchain *tools, const blob *code, const char *options) {
    strings command = command_for_code(tools, options);
    return run_and_free(&command, code);
}

run_result toolchain_finish(const toolchain *tools, blob *code, const strings *options) {
    bool some_were_not_ascii = disguise_symbols(code, tools->producer->mistranslated);
    run_result result = tools->producer->translate(tools, code, options);
    reveal_symbols(&result.output, some_were_not_ascii);
    return result;
}
