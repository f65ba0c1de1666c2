/* The entry points of spirv.h. A module keeps the words of its binaries, not its IR: each emit reads and links them
 * again with its own constants, so passes may change the IR freely and threads share nothing that changes. */
#include "spirv/module.h"
#include "spirv/analysis/reflect.h"
#include "spirv/link/link.h"
#include "spirv/pipeline.h"

#include <stdlib.h>
#include <string.h>

struct spirv_module {
    IR_LIST(ir_binary) binaries;
    spirv_reflection reflection;

    /* In place of binaries: see ir_generate_module(). */
    void (*generate)(ir_module *ir, void *context);
    void *context;
    size_t input_size;
};

/* ---- Making a module ---- */

/* It is made from `bytes`, or else from `inputs`. */
typedef struct {
    const void *bytes;
    size_t size;
    const spirv_link_input *inputs;
    size_t input_count;
    ir_reading reading;
} make_job;

static void copy_binaries(ir_arena *arena, spirv_module *to, const spirv_link_input *input, size_t place) {
    for (uint32_t i = 0; i < input->module->binaries.count; i++) {
        ir_binary binary = input->module->binaries.items[i];
        binary.words = ir_duplicate(arena, binary.words, binary.count, sizeof *binary.words);
        binary.name = input->name ? ir_format(arena, "%s", input->name) : ir_format(arena, "module %zu", place + 1);

        /* The last value for an id counts, and one that was fixed before stays so. */
        IR_LIST(spirv_constant_value) fixed = {0};
        for (uint32_t c = 0; c < input->constant_count; c++) IR_PUSH(arena, fixed, input->constants[c]);
        for (uint32_t c = 0; c < binary.fixed_count; c++) IR_PUSH(arena, fixed, binary.fixed[c]);
        binary.fixed = fixed.items;
        binary.fixed_count = fixed.count;
        binary.math |= input->math;
        IR_PUSH(arena, to->binaries, binary);
    }
}

static void describe(ir_module *ir, spirv_module *module, const ir_reading *reading) {
    spirv_constant *constants = IR_NEW(ir->results, spirv_constant, reading->constants.count);
    for (uint32_t i = 0; i < reading->constants.count; i++) {
        constants[i] = reading->constants.items[i];
        constants[i].name = ir_format(ir->results, "%s", constants[i].name);
    }
    const ir_binary *binaries = module->binaries.items;
    spirv_reflection *reflection = &module->reflection;
    *reflection = (spirv_reflection){
        .address_bits = ir->address_bits,
        .producer = ir_producer_name(ir->results, binaries[0]),
        .constants = constants,
        .constant_count = reading->constants.count,
        .unresolved = reading->unresolved ? ir_format(ir->results, "%s", reading->unresolved) : NULL,
    };
    for (uint32_t i = 0; i < module->binaries.count; i++) {
        if (binaries[i].words[1] > reflection->version) reflection->version = binaries[i].words[1];
        if (binaries[i].words[2] != binaries[0].words[2]) reflection->producer = "several producers";
    }
    ir_reflect(ir, reflection);
}

static void fill_module(ir_module *ir, void *context) {
    make_job *job = context;
    spirv_module *module = ir_new_result(ir, sizeof *module);
    for (size_t i = 0; i < job->input_count; i++) copy_binaries(ir->results, module, &job->inputs[i], i);
    if (!job->input_count) {
        ir_binary binary = ir_identify(ir->results, job->bytes, job->size);
        binary.name = "the module";
        IR_PUSH(ir->results, module->binaries, binary);
    }
    ir_link(ir, module->binaries.items, module->binaries.count, &job->reading, NULL);
    ir_prepare(ir);
    describe(ir, module, &job->reading);
}

static spirv_status make_module(make_job job, spirv_module **module, spirv_error *error) {
    size_t size = job.size;
    for (size_t i = 0; i < job.input_count; i++) size += ir_module_size(job.inputs[i].module);
    spirv_status status;
    *module = ir_run(fill_module, &job, size, &status, error);
    return status;
}

spirv_status spirv_read(const void *bytes, size_t size, spirv_module **module, spirv_error *error) {
    return make_module((make_job){.bytes = bytes, .size = size}, module, error);
}

spirv_status spirv_link(const spirv_link_input *inputs, size_t count, spirv_module **linked, spirv_error *error) {
    return make_module((make_job){.inputs = inputs, .input_count = count}, linked, error);
}

spirv_status spirv_specialize(const spirv_module *module, const spirv_constant_value *constants,
                              uint32_t constant_count, spirv_module **copy, spirv_error *error) {
    spirv_link_input input = {.module = module};
    ir_reading reading = {.values = constants, .value_count = constant_count};
    return make_module((make_job){.inputs = &input, .input_count = 1, .reading = reading}, copy, error);
}

static void describe_generated(ir_module *ir, void *blank) {
    spirv_module *module = ir_new_result(ir, sizeof *module);
    *module = *(spirv_module *)blank;
    module->generate(ir, module->context);
    module->reflection = (spirv_reflection){.address_bits = ir->address_bits, .producer = "Ambi"};
    ir_reflect(ir, &module->reflection);
}

spirv_status ir_generate_module(void (*generate)(ir_module *ir, void *context), void *context, size_t input_size,
                                spirv_module **module, spirv_error *error) {
    spirv_module blank = {.generate = generate, .context = context, .input_size = input_size};
    spirv_status status;
    *module = ir_run(describe_generated, &blank, input_size, &status, error);
    return status;
}

void spirv_module_free(spirv_module *module) {
    ir_free_result(module);
}

const spirv_reflection *spirv_reflect(const spirv_module *module) {
    return &module->reflection;
}

size_t ir_module_size(const spirv_module *module) {
    size_t size = 0;
    for (uint32_t i = 0; i < module->binaries.count; i++) size += module->binaries.items[i].count * sizeof(uint32_t);
    return size;
}

/* ---- Emitting ---- */

static void load(ir_module *ir, const spirv_module *module, const spirv_options *options) {
    const spirv_constant_value *constants = options->constants;
    ir_reading reading = {.values = constants, .value_count = options->constant_count, .math = options->math};
    ir_link(ir, module->binaries.items, module->binaries.count, &reading, options->only_kernel);
    for (uint32_t i = 0; i < reading.value_count; i++) {
        if (!*ir_table_slot(&ir->arena, &reading.constants_by_id, &constants[i].id, sizeof constants[i].id))
            ir_fail(&ir->arena, SPIRV_BAD_OPTION, "the module has no specialisation constant with id %u",
                    constants[i].id);
    }
}

void ir_load(ir_module *ir, const spirv_module *module, const spirv_constant_value *constants,
             uint32_t constant_count) {
    load(ir, module, &(spirv_options){.constants = constants, .constant_count = constant_count});
}

typedef struct {
    void (*build)(ir_module *ir, void *context);
    void *context;
    const spirv_options *options;
} emit_job;

static void build_and_emit(ir_module *ir, void *context) {
    emit_job *job = context;
    ir->watcher = job->options->watcher;
    job->build(ir, job->context);
    spirv_output *output = ir_new_result(ir, sizeof *output);
    *output = ir_emit(ir, job->options);
}

spirv_status ir_build_and_emit(void (*build)(ir_module *ir, void *context), void *context, size_t input_size,
                               const spirv_options *options, spirv_output **output, spirv_error *error) {
    emit_job job = {build, context, options};
    spirv_status status;
    *output = ir_run(build_and_emit, &job, input_size, &status, error);
    return status;
}

typedef struct {
    const spirv_module *module;
    const spirv_options *options;
    bool stays_linkable;
} load_job;

static void load_one(ir_module *ir, void *context) {
    const load_job *job = context;
    ir->stays_linkable = job->stays_linkable;
    load(ir, job->module, job->options);
    ir_prepare(ir);
}

spirv_status spirv_emit(const spirv_module *module, const spirv_options *options, spirv_output **output,
                        spirv_error *error) {
    if (module->generate)
        return ir_build_and_emit(module->generate, module->context, module->input_size, options, output, error);
    load_job job = {module, options, false};
    return ir_build_and_emit(load_one, &job, ir_module_size(module), options, output, error);
}

spirv_status spirv_save(const spirv_module *module, spirv_output **output, spirv_error *error) {
    static const spirv_target any_device = {.features = SPIRV_FEATURE_ALL, .spirv_version = SPIRV_VERSION(1, 6)};
    spirv_options options = {.format = SPIRV_FORMAT_BINARY, .target = &any_device};
    load_job job = {module, &options, true};
    return ir_build_and_emit(load_one, &job, ir_module_size(module), &options, output, error);
}

void spirv_output_free(spirv_output *output) {
    ir_free_result(output);
}

void *spirv_copy_variables(const spirv_variables *variables) {
    void *bytes = variables->size <= SIZE_MAX ? calloc((size_t)variables->size, 1) : NULL;
    return bytes ? memcpy(bytes, variables->initial, variables->initial_size) : NULL;
}
