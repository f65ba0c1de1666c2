#include "tools/compile/options.h"

#include "tools/compile/host.h"
#include "tools/compile/math.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In these lists, which end with NULL, a * stands for any ending. */

/* Options for a driver's own compiler, which clang does not know. None changes what a kernel must compute. */
static const char *const ignored[] = {"-cl-nv-*", "-cl-intel-*", "-cl-no-subgroup-ifp", NULL};

/* The same for nvcc, and those that are always on. nvcc takes a long name after one dash or two. */
/* clang-format off */
static const char *const ignored_of_nvcc[] = {
    "-expt-*", "-extended-lambda", "-dc", "-device-c", "-res-usage", "-resource-usage",
    "-forward-unknown-to-host-compiler", "-Wno-deprecated-gpu-targets", NULL};
static const char *const keeping_lines[] = {"-lineinfo", "-generate-line-info", "-G", "-device-debug", NULL};

/* These have a value, after an = or as the next word. */
static const char *const ignored_with_value[] = {
    "-Xcompiler", "-compiler-options", "-Xptxas", "-ptxas-options", "-Xlinker", "-linker-options", "-Xcudafe",
    "-diag-suppress", "-ccbin", "-compiler-bindir", "-maxrregcount", "-rdc", "-relocatable-device-code", "-code",
    "-gpu-code", "-cudart", "-default-stream", NULL};
static const char *const architectures[] = {"-arch", "-gpu-architecture", "-gencode", "-generate-code", NULL};
/* clang-format on */

/* nvcc also takes the value of these as the next word. */
static const char *const switches_of_nvcc[] = {"-ftz", "-prec-div", "-prec-sqrt", "-fmad", NULL};

/* The next word is a value, whatever it looks like. */
static const char *const with_value[] = {"-D", "-U", "-I", "-include", "-isystem", "-iquote", "-mllvm", NULL};

/* clang-format off */
static const char *const refused[] = {
    /* These write a file. */
    "-o*", "--output*", "-M*", "--write-*", "-dependency-*", "-header-include-file", "-save-*", "--save-*",
    "-serialize-diagnostic*", "--serialize-diagnostics", "-diagnostic-log-file", "-stats-file*", "-ftime-trace*",
    "-fproc-stat-report*", "-fsave-optimization-record*", "-foptimization-record-*",
    /* These give something other than code. */
    "-E", "--preprocess", "--dependencies", "--user-dependencies", "-fsyntax-only", "--analyze", "--precompile",
    "-emit-*", "-ast-*", "-dump*", "-print-*", "--print-*", "-###", "-help", "--help*", "--version",
    NULL};
/* clang-format on */

static bool is_among(const char *word, const char *const *list) {
    for (; *list; list++) {
        size_t length = strcspn(*list, "*");
        if (strncmp(word, *list, length) == 0 && ((*list)[length] || !word[length])) return true;
    }
    return false;
}

static void check(const char *word, int depth);

static void check_each(const char *text, const char *separators, int depth) {
    strings words = {0};
    for (bool is_value = false; *(text += strspn(text, separators)); text += strcspn(text, separators)) {
        const char *word = strings_add(&words, "%.*s", (int)strcspn(text, separators), text);
        if (!is_value) check(word, depth);
        is_value = !is_value && is_among(word, with_value);
    }
    strings_free(&words);
}

/* `depth` counts the files of options, @FILE, that have led here. */
static void check(const char *word, int depth) {
    enum { DEEPEST = 16 };
    if (is_among(word, refused) && strcmp(word, "-emit-llvm") != 0)
        compile_fail("the option %s is refused, as it changes what clang writes or where. Only the module is written, "
                     "and a makefile rule for a plain -MD.",
                     word);
    if (starts_with(word, "-Wp,") || starts_with(word, "-Xclang=")) check_each(word + strcspn(word, ",="), ",=", depth);
    if (word[0] != '@' || !host_is_plain_file(word + 1)) return;
    if (depth == DEEPEST) compile_fail("files of options are nested more than %d deep at %s", DEEPEST, word);
    blob text = host_read(word + 1);
    check_each(text.data, " \t\r\n\"'", depth + 1);
    blob_free(&text);
}

/* That of -MF, -MT or -MQ, which is joined to it or is the next word. */
static const char *take_value(const char *const *words, size_t count, size_t *at) {
    const char *option = words[*at];
    if (option[strlen("-MF")]) return option + strlen("-MF");
    if (++*at == count) compile_fail("the option %s needs a value", option);
    return words[*at];
}

/* Returns whether words[*at] is among the options of nvcc's above, and then takes it with its value. */
static bool take_from_nvcc(strings *for_clang, const char *const *words, size_t count, size_t *at) {
    const char *word = words[*at] + starts_with(words[*at], "--");
    if (is_among(word, ignored_of_nvcc)) return true;
    if (is_among(word, keeping_lines)) {
        strings_add(for_clang, "-gline-tables-only");
        return true;
    }
    char name[32];
    int length = snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    bool is_architecture = is_among(name, architectures);
    if (!is_architecture && !is_among(name, ignored_with_value)) return false;
    if (!word[length] && ++*at == count) compile_fail("the option %s needs a value", word);
    const char *value = word[length] ? word + length : words[*at];
    long number = strtol(value + strcspn(value, "0123456789"), NULL, 10); /* "native" and "all" have none */
    if (is_architecture && number) {
        strings_add(for_clang, "-U__CUDA_ARCH__");
        strings_add(for_clang, "-D__CUDA_ARCH__=%ld0", number);
    }
    return true;
}

static void take_switch(user_options *options, const char *name, const char *value) {
    strings joined = {0};
    if (!math_take_option(&options->math, &options->for_clang, strings_add(&joined, "%s=%s", name, value)))
        compile_fail("the option %s takes true or false", name);
    strings_free(&joined);
}

user_options options_sort(const char *const *words, size_t count) {
    user_options options = {0};
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        if (strcmp(word, "-MD") == 0 || strcmp(word, "-MMD") == 0) {
            options.wants_rule = true;
        } else if (strcmp(word, "-MP") == 0) {
            options.rule.has_empty_rules = true;
        } else if (starts_with(word, "-MF")) {
            options.rule.path = take_value(words, count, &i);
        } else if (starts_with(word, "-MT") || starts_with(word, "-MQ")) {
            rule_add_target(&options.rule, take_value(words, count, &i), starts_with(word, "-MQ"));
        } else if (is_among(word + starts_with(word, "--"), switches_of_nvcc)) {
            take_switch(&options, word, ++i < count ? words[i] : "");
        } else if (!is_among(word, ignored) && !math_take_option(&options.math, &options.for_clang, word) &&
                   !take_from_nvcc(&options.for_clang, words, count, &i)) {
            check(word, 0);
            if (starts_with(word, "-cl-std=") || starts_with(word, "-std=")) options.standard = strchr(word, '=') + 1;
            strings_add(&options.for_clang, "%s", word);
            if (is_among(word, with_value) && i + 1 < count) strings_add(&options.for_clang, "%s", words[++i]);
        }
    }
    return options;
}

void options_free(user_options *options) {
    strings_free(&options->for_clang);
    blob_free(&options->rule.targets);
}
