/* The entry points of spirv.h. A module keeps its words, not its IR: each emit reads them again with its own constants,
 * so passes may change the IR freely and threads share nothing that changes. */
#include "spirv/module.h"
#include "spirv/analysis/reflect.h"
#include "spirv/pipeline.h"
#include "spirv/read/read.h"

#include <stdlib.h>
#include <string.h>

struct spirv_module {
    ir_arena arena; /* holds all of it, this struct too */
    ir_binary binary;
    spirv_reflection reflection;
};

typedef struct {
    spirv_output output;
    ir_arena arena;
} owned_output;

typedef struct {
    const void *bytes;
    size_t size;
    ir_reading reading;
    spirv_module *module;
} read_job;

static void read_module(ir_module *ir, void *context) {
    read_job *job = context;
    spirv_module *module = job->module = IR_NEW(ir->results, spirv_module, 1);
    module->binary = ir_identify(ir->results, job->bytes, job->size);
    ir_reading reading = job->reading;
    ir_read(ir, module->binary, &reading);
    ir_prepare(ir);

    spirv_constant *constants = IR_NEW(ir->results, spirv_constant, reading.constants.count);
    for (uint32_t i = 0; i < reading.constants.count; i++) {
        constants[i] = reading.constants.items[i];
        constants[i].name = ir_format(ir->results, "%s", constants[i].name);
    }
    module->reflection = (spirv_reflection){
        .version = module->binary.words[1],
        .address_bits = ir->address_bits,
        .producer = ir_producer_name(ir->results, module->binary),
        .constants = constants,
        .constant_count = reading.constants.count,
        .unresolved = reading.unresolved ? ir_format(ir->results, "%s", reading.unresolved) : NULL,
    };
    ir_reflect(ir, &module->reflection);
}

spirv_status spirv_read(const void *bytes, size_t size, spirv_module **module, spirv_error *error) {
    return spirv_read_specialized(bytes, size, NULL, 0, module, error);
}

spirv_status spirv_read_specialized(const void *bytes, size_t size, const spirv_constant_value *constants,
                                    uint32_t constant_count, spirv_module **module, spirv_error *error) {
    read_job job = {bytes, size, {.values = constants, .value_count = constant_count}, NULL};
    ir_arena results;
    spirv_status status = ir_run(read_module, &job, size, &results, error);
    *module = status == SPIRV_OK ? job.module : NULL;
    if (*module)
        (*module)->arena = results;
    else
        ir_arena_free(&results);
    return status;
}

void spirv_module_free(spirv_module *module) {
    if (module) ir_arena_free(&module->arena);
}

const spirv_reflection *spirv_reflect(const spirv_module *module) {
    return &module->reflection;
}

size_t ir_module_size(const spirv_module *module) {
    return module->binary.count * sizeof *module->binary.words;
}

static void load(ir_module *ir, const spirv_module *module, ir_reading reading) {
    const spirv_constant_value *constants = reading.values;
    ir_read(ir, module->binary, &reading);
    for (uint32_t i = 0; i < reading.value_count; i++) {
        if (!*ir_table_slot(&ir->arena, &reading.constants_by_id, &constants[i].id, sizeof constants[i].id))
            ir_fail(&ir->arena, SPIRV_BAD_OPTION, "the module has no specialisation constant with id %u",
                    constants[i].id);
    }
}

void ir_load(ir_module *ir, const spirv_module *module, const spirv_constant_value *constants,
             uint32_t constant_count) {
    load(ir, module, (ir_reading){.values = constants, .value_count = constant_count});
}

typedef struct {
    void (*build)(ir_module *ir, void *context);
    void *context;
    const spirv_options *options;
    owned_output *result;
} emit_job;

static void build_and_emit(ir_module *ir, void *context) {
    emit_job *job = context;
    job->build(ir, job->context);
    job->result = IR_NEW(ir->results, owned_output, 1);
    job->result->output = ir_emit(ir, job->options);
}

spirv_status ir_build_and_emit(void (*build)(ir_module *ir, void *context), void *context, size_t input_size,
                               const spirv_options *options, spirv_output **output, spirv_error *error) {
    emit_job job = {build, context, options, NULL};
    ir_arena results;
    spirv_status status = ir_run(build_and_emit, &job, input_size, &results, error);
    *output = status == SPIRV_OK ? &job.result->output : NULL;
    if (*output)
        job.result->arena = results;
    else
        ir_arena_free(&results);
    return status;
}

typedef struct {
    const spirv_module *module;
    const spirv_options *options;
} load_job;

static void load_one(ir_module *ir, void *context) {
    const load_job *job = context;
    const spirv_options *options = job->options;
    load(ir, job->module,
         (ir_reading){.values = options->constants,
                      .value_count = options->constant_count,
                      .only_kernel = options->only_kernel});
    ir_prepare(ir);
}

spirv_status spirv_emit(const spirv_module *module, const spirv_options *options, spirv_output **output,
                        spirv_error *error) {
    load_job job = {module, options};
    return ir_build_and_emit(load_one, &job, ir_module_size(module), options, output, error);
}

void spirv_output_free(spirv_output *output) {
    if (output) ir_arena_free(&((owned_output *)output)->arena);
}

void *spirv_copy_variables(const spirv_variables *variables) {
    void *bytes = variables->size <= SIZE_MAX ? calloc((size_t)variables->size, 1) : NULL;
    return bytes ? memcpy(bytes, variables->initial, variables->initial_size) : NULL;
}
