/* ambi inspect */
#include "spirv/spirv.h"
#include "tools/cli/module_file.h"
#include "tools/cli/numbers.h"
#include "tools/cli/refusals.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {
    [AMBI_ARG_VALUE] = "value", [AMBI_ARG_STRUCT] = "struct", [AMBI_ARG_BUFFER] = "buffer",
    [AMBI_ARG_LOCAL] = "local", [AMBI_ARG_IMAGE] = "image",   [AMBI_ARG_SAMPLER] = "sampler",
};
static const char *const number_names[] = {
    [AMBI_NUMBER_BOOL] = "bool", [AMBI_NUMBER_INT] = "int", [AMBI_NUMBER_FLOAT] = "float"};

/* NULL for an argument that is not memory. */
static const char *access_name(const ambi_arg_info *arg) {
    static const char *const names[] = {"unused", "read", "write", "read-write"};
    return arg->kind == AMBI_ARG_BUFFER || arg->kind == AMBI_ARG_IMAGE ? names[arg->access] : NULL;
}

/* As --spec would take it, with enough digits to give the same bits. The caller frees it. */
static char *default_text(const ambi_constant_info *constant) {
    if (constant->number == AMBI_NUMBER_BOOL) return format_text("%s", constant->default_bits ? "true" : "false");
    if (constant->number == AMBI_NUMBER_INT) return format_text("%" PRIu64, constant->default_bits);
    double value = scalar_as_double(constant->default_bits, constant->size);
    for (int digits = 6;; digits++) {
        char *text = format_text("%.*g", digits, value);
        if (!isfinite(value) || (constant->size == 8 ? strtod(text, NULL) : strtof(text, NULL)) == value) return text;
        free(text);
    }
}

/* ---- Builds ---- */

/* With --build, the module in a context of the selected device; otherwise NULL. */
static ambi_module *build_module(const command_line *line, const module_file *file) {
    if (!line->build) return NULL;
    ambi_context *context = NULL;
    must(ambi_context_create(NULL, &context));
    ambi_module *built = module_file_load(file, context);
    ambi_context_release(context);
    return built;
}

/* If the device cannot run the kernel, this says why. */
static bool build_kernel(ambi_module *built, const ambi_kernel_info *kernel, ambi_kernel_build_info *copy) {
    ambi_kernel *created = NULL;
    if (!built) return false;
    if (ambi_kernel_create(built, kernel->name, &created) != AMBI_OK) {
        complain("%s", ambi_error_message());
        return false;
    }
    const ambi_kernel_build_info *info = NULL;
    must(ambi_kernel_get_build_info(created, &info));
    *copy = *info;
    ambi_kernel_release(created);
    return true;
}

/* ---- JSON ---- */

static json_t *describe_build(ambi_module *built, const ambi_kernel_info *kernel) {
    ambi_kernel_build_info info;
    if (!build_kernel(built, kernel, &info)) return NULL;
    return json_pack("{s:I, s:I, s:o?, s:I, s:I}", "max_group_size", (json_int_t)info.max_group_size,
                     "group_size_multiple", (json_int_t)info.group_size_multiple, "sub_group_size",
                     info.sub_group_size ? json_integer(info.sub_group_size) : NULL, "local_memory_size",
                     (json_int_t)info.local_memory_size, "private_memory_size", (json_int_t)info.private_memory_size);
}

static json_t *describe_math(const ambi_kernel_info *kernel) {
    json_t *options = json_array();
    spirv_math_options spelled = spirv_spell_math((uint32_t)kernel->math);
    for (const char *at = spelled.text, *end; (end = strchr(at, ' ')); at = end + 1)
        json_array_append_new(options, json_stringn(at, (size_t)(end - at)));
    return options;
}

static json_t *describe_arg(const ambi_arg_info *arg) {
    return json_pack("{s:o, s:o, s:s, s:s?, s:s?, s:I, s:I, s:I, s:I}", "name", json_text(arg->name), "type",
                     json_text(arg->type_name), "kind", kind_names[arg->kind], "access", access_name(arg), "number",
                     number_names[arg->number], "bits", (json_int_t)arg->bits, "components",
                     (json_int_t)arg->components, "size", (json_int_t)arg->size, "alignment",
                     (json_int_t)arg->alignment);
}

static json_t *describe_kernel(const ambi_module *module, ambi_module *built, const ambi_kernel_info *kernel,
                               const char *refusal) {
    json_t *args = json_array();
    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        const ambi_arg_info *arg = NULL;
        must(ambi_module_get_arg(module, kernel->index, i, &arg));
        json_array_append_new(args, describe_arg(arg));
    }
    const uint32_t *size = kernel->required_group_size;
    json_t *group = size[0] ? json_pack("[III]", (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2]) : NULL;
    json_t *sub_group = kernel->required_sub_group_size ? json_integer(kernel->required_sub_group_size) : NULL;
    return json_pack("{s:o, s:o, s:o?, s:o?, s:o, s:o, s:o, s:o?}", "name", json_text(kernel->name), "source_name",
                     json_text(kernel->source_name), "required_group_size", group, "required_sub_group_size", sub_group,
                     "math", describe_math(kernel), "args", args, "refusal", json_text(refusal), "build",
                     describe_build(built, kernel));
}

/* The default is a string, since JSON's numbers hold neither infinity nor every 64-bit integer. */
static json_t *describe_constant(const ambi_constant_info *constant) {
    char *value = default_text(constant);
    json_t *object =
        json_pack("{s:I, s:o, s:s?, s:I, s:s}", "id", (json_int_t)constant->id, "name", json_text(constant->name),
                  "number", number_names[constant->number], "size", (json_int_t)constant->size, "default", value);
    free(value);
    return object;
}

static json_t *describe_variables(const module_file *file) {
    json_t *variables = json_array();
    for (uint32_t i = 0; i < file->info->variable_count; i++) {
        const ambi_variable_info *variable = NULL;
        must(ambi_module_get_variable(file->module, i, &variable));
        json_array_append_new(variables,
                              json_pack("{s:o, s:o, s:o, s:I, s:I, s:b}", "name", json_text(variable->name),
                                        "source_name", json_text(variable->source_name), "type",
                                        json_text(variable->type_name), "size", (json_int_t)variable->size, "alignment",
                                        (json_int_t)variable->alignment, "is_fixed", variable->is_fixed));
    }
    return variables;
}

static void print_module_as_json(const module_file *file, ambi_module *built, char *const *refusals) {
    json_t *kernels = json_array(), *constants = json_array();
    for (uint32_t i = 0; i < file->info->kernel_count; i++) {
        const ambi_kernel_info *kernel = NULL;
        must(ambi_module_get_kernel(file->module, i, &kernel));
        json_array_append_new(kernels, describe_kernel(file->module, built, kernel, refusals[i]));
    }
    for (uint32_t i = 0; i < file->info->constant_count; i++) {
        const ambi_constant_info *constant = NULL;
        must(ambi_module_get_constant(file->module, i, &constant));
        json_array_append_new(constants, describe_constant(constant));
    }
    json_t *module = json_pack("{s:o, s:o, s:I, s:o, s:o, s:o, s:o}", "file", json_text(file->path), "spirv_version",
                               json_spirv_version(file->info->spirv_version), "address_bits",
                               (json_int_t)file->info->address_bits, "producer", json_text(file->info->producer),
                               "kernels", kernels, "constants", constants, "variables", describe_variables(file));
    print_json(module);
    json_decref(module);
}

/* ---- Text ---- */

static void print_build(ambi_module *built, const ambi_kernel_info *kernel) {
    ambi_kernel_build_info info;
    if (!build_kernel(built, kernel, &info)) return;
    printf("  runs in groups of up to %zu, best in multiples of %zu", info.max_group_size, info.group_size_multiple);
    if (info.sub_group_size) printf(", with sub-groups of %u", info.sub_group_size);
    printf("\n  takes %zu bytes of local memory, and %zu of private\n", info.local_memory_size,
           info.private_memory_size);
}

static void print_kernel(const ambi_module *module, ambi_module *built, const ambi_kernel_info *kernel,
                         const char *refusal) {
    putchar('\n');
    print_line("kernel %s", kernel->source_name);
    if (strcmp(kernel->name, kernel->source_name) != 0) print_line("  symbol %s", kernel->name);
    if (refusal) print_line("  cannot run on any device: it %s", refusal);
    const uint32_t *size = kernel->required_group_size;
    if (size[0]) printf("  needs groups of %u x %u x %u\n", size[0], size[1], size[2]);
    if (kernel->required_sub_group_size) printf("  needs sub-groups of %u\n", kernel->required_sub_group_size);
    spirv_math_options math = spirv_spell_math((uint32_t)kernel->math);
    if (kernel->math) printf("  math %.*s\n", (int)strlen(math.text) - 1, math.text);
    print_build(built, kernel);

    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        const ambi_arg_info *arg = NULL;
        must(ambi_module_get_arg(module, kernel->index, i, &arg));
        char *declaration = format_text("%s %s", arg->type_name, arg->name);
        char *line = format_text("  %2u  %-34s %s", i, declaration, kind_names[arg->kind]);
        if (access_name(arg)) append_text(&line, ", %s", access_name(arg));
        if (arg->kind == AMBI_ARG_VALUE || arg->kind == AMBI_ARG_STRUCT)
            append_text(&line, ", %zu byte%s", arg->size, plural(arg->size));
        print_line("%s", line);
        free(line);
        free(declaration);
    }
}

static void print_constant(const ambi_constant_info *constant) {
    char *type = scalar_type_name(constant->number, constant->size), *value = default_text(constant);
    print_line("constant %u%s%s: %s, %s by default", constant->id, *constant->name ? " " : "", constant->name, type,
               value);
    free(type);
    free(value);
}

static void print_module(const module_file *file, ambi_module *built, char *const *refusals) {
    const ambi_module_info *info = file->info;
    json_t *version = json_spirv_version(info->spirv_version);
    print_line("%s: SPIR-V %s, %u-bit addresses, %u kernel%s, from %s", file->path, json_string_value(version),
               info->address_bits, info->kernel_count, plural(info->kernel_count), info->producer);
    json_decref(version);

    for (uint32_t i = 0; i < info->kernel_count; i++) {
        const ambi_kernel_info *kernel = NULL;
        must(ambi_module_get_kernel(file->module, i, &kernel));
        print_kernel(file->module, built, kernel, refusals[i]);
    }
    if (info->constant_count) putchar('\n');
    for (uint32_t i = 0; i < info->constant_count; i++) {
        const ambi_constant_info *constant = NULL;
        must(ambi_module_get_constant(file->module, i, &constant));
        print_constant(constant);
    }
    if (info->variable_count) putchar('\n');
    for (uint32_t i = 0; i < info->variable_count; i++) {
        const ambi_variable_info *variable = NULL;
        must(ambi_module_get_variable(file->module, i, &variable));
        print_line("variable %s: %s, %zu byte%s%s", variable->source_name, variable->type_name, variable->size,
                   plural(variable->size), variable->is_fixed ? ", fixed" : "");
    }
}

int command_inspect(const command_line *line) {
    module_file file = module_file_open(line);
    char **refusals = find_refusals(&file);
    ambi_module *built = build_module(line, &file);
    (line->json ? print_module_as_json : print_module)(&file, built, refusals);
    ambi_module_release(built);

    int status = EXIT_SUCCESS;
    for (uint32_t i = 0; i < file.info->kernel_count; i++) {
        if (!refusals[i]) continue;
        const ambi_kernel_info *kernel = NULL;
        must(ambi_module_get_kernel(file.module, i, &kernel));
        complain("%s: no device can run kernel \"%s\": it %s", file.path, kernel->source_name, refusals[i]);
        free(refusals[i]);
        status = EXIT_FAILURE;
    }
    free(refusals);
    module_file_close(&file);
    return status;
}
