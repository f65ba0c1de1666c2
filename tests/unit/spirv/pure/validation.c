/* A module too large to be validated at once is still validated throughout. These tests break its IR on purpose. */
#include "spirv/module.h"
#include "spirv/pipeline.h"
#include "spirv/print/dump.h"
#include "spirv/write/write.h"
#include "tests/unit/spirv/pure/pure.h"
#include "tests/unit/spirv/shapes.h"

typedef struct {
    const spirv_module *module;
    ir_op broken; /* the last such instruction gets an operand of the wrong type; OpNop for none */
} job;

static void break_and_write(ir_module *module, void *context) {
    const job *wanted = context;
    ir_load(module, wanted->module, NULL, 0);
    ir_prepare(module);
    ir_value *last = NULL;
    for (uint32_t i = 0; i < module->kernels.count; i++)
        module->kernels.items[i]->entry = module->kernels.items[i]->name;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        IR_FOR_INSTRUCTIONS(instruction, module->functions.items[i])
        last = instruction->op == wanted->broken ? instruction : last;
    }
    if (last) last->operands[0] = ir_null(module, ir_float_type(module, 32));
    const char *before = ir_dump(module);
    ir_write(module, &plain_target);
    cr_expect(strcmp(ir_dump(module), before) == 0, "writing has changed the IR");
}

static void expect_validation(test_binary binary, ir_op broken) {
    const spirv_module *module = read_module(binary);
    spirv_status status;
    spirv_error error = {""};
    ir_run(break_and_write, &(job){module, SpvOpNop}, binary.size, &status, &error);
    cr_expect_eq(status, SPIRV_OK, "%s", error.message);
    ir_run(break_and_write, &(job){module, broken}, binary.size, &status, &error);
    cr_expect_eq(status, SPIRV_INVALID);
    expect_text(error.message, "not valid SPIR-V");
}

Test(validation, reaches_the_end_of_a_large_function) {
    expect_validation(make_shape(MANY_BLOCKS, 300), SpvOpBranchConditional);
    expect_validation(make_shape(MANY_BLOCKS, 300), SpvOpPhi);
    expect_validation(make_shape(ONE_SWITCH, 600), SpvOpStore);
    expect_validation(make_shape(ONE_BLOCK, 6000), SpvOpIMul);
}

Test(validation, sees_calls_between_pieces) {
    test_text calls, functions;
    text_open(&calls);
    text_open(&functions);
    for (int i = 0; i < 600; i++) {
        fprintf(calls.file, "%%c%d = OpFunctionCall %%void %%g%d %%out %%in\n", i, i);
        fprintf(functions.file,
                "%%g%d = OpFunction %%void None %%test_type  %%a%d = OpFunctionParameter %%global_i64\n"
                "%%b%d = OpFunctionParameter %%global_i64  %%l%d = OpLabel  OpReturn  OpFunctionEnd\n",
                i, i, i, i);
    }
    expect_validation(assemble_kernel((test_source){.functions = text_close(&functions)}, text_close(&calls)),
                      SpvOpFunctionCall);
}

static void use_too_early(ir_module *module, void *source) {
    ir_load(module, source, NULL, 0);
    ir_prepare(module);
    ir_function *function = module->functions.items[0];
    cr_expect_null(ir_find_broken_structure(function));
    ir_value *load = ir_first_instruction(function), *store = load->next;
    ir_remove(store);
    ir_insert(store, load->block, load);
    expect_text(ir_find_broken_structure(function), "not defined on every path");
    ir_remove(load);
    expect_text(ir_find_broken_structure(function), "not in its function");
}

Test(validation, between_passes_finds_a_misplaced_value) {
    test_binary binary = assemble_kernel((test_source){0}, "%x = OpLoad %i64 %in  OpStore %out %x");
    spirv_status status;
    ir_run(use_too_early, (void *)read_module(binary), binary.size, &status, NULL);
    cr_expect_eq(status, SPIRV_OK);
}
