/* The IR as the passes and the builders of kernels use it, and the table of instructions. */
#include "spirv/ir/clone.h"
#include "spirv/ir/spirv_tools.h"
#include "spirv/module.h"
#include "spirv/pipeline.h"
#include "tests/unit/spirv/pure/pure.h"
#include "tests/unit/spirv/shapes.h"

#include "generic_llvm_O0.spv.h"
#include "generic_llvm_O2.spv.h"
#include "groups_llvm_O2.spv.h"
#include "halves_llvm_O2.spv.h"
#include "lanes_llvm_O2.spv.h"
#include "signatures_llvm_O2.spv.h"

#include <string.h>

static const char *disassemble(const spirv_output *output) {
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text;
    cr_assert_eq(spvBinaryToText(context, output->code, output->size / 4, 0, &text, NULL), SPV_SUCCESS);
    const char *copy = format("%s", text->str);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}

Test(instructions, all_of_opencl_std_is_known) {
    for (ir_op op = IR_STD(Acos); op <= IR_STD(UMad_hi); op++) {
        bool exists =
            op <= IR_STD(Fast_normalize) || (op >= IR_STD(SAbs) && op <= IR_STD(Select)) || op >= IR_STD(UAbs);
        cr_expect_eq(ir_describe_op(op) != NULL, exists, "number %u", op - IR_OP_FIRST_STD);
    }
}

Test(writer, asks_of_a_driver_only_what_it_has) {
    test_binary binaries[] = {EMBEDDED(generic_llvm_O2), EMBEDDED(groups_llvm_O2), EMBEDDED(halves_llvm_O2),
                              EMBEDDED(lanes_llvm_O2)};
    static const char *const features[] = {"OpCapability GenericPointer\n", "OpCapability Groups\n",
                                           "OpCapability Float16\n", "OpCapability GroupNonUniformBallot\n"};
    for (size_t i = 0; i < LENGTH(binaries); i++) {
        const char *plain = disassemble(emit(binaries[i], (spirv_options){SPIRV_FORMAT_BINARY, &plain_target}));
        expect_text(plain, "Version: 1.0");
        expect_text(plain, "OpEntryPoint");
        cr_expect_null(strstr(plain, features[i]), "%s", features[i]);
        cr_expect_null(strstr(plain, "OpExtension"));
        expect_text(disassemble(emit(binaries[i], (spirv_options){SPIRV_FORMAT_BINARY, &rich_target})), features[i]);
    }
}

static void expect_valid(const spirv_output *output) {
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_0);
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvValidateBinary(context, output->code, output->size / 4, &diagnostic);
    cr_expect_eq(result, SPV_SUCCESS, "%s", diagnostic ? diagnostic->error : "");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
}

Test(writer, modules_too_large_to_validate_whole_are_valid) {
    static const unsigned steps[SHAPE_COUNT] = {
        [MANY_KERNELS] = 450, [ONE_BLOCK] = 5000, [MANY_BLOCKS] = 150, [ONE_SWITCH] = 450, [GENERIC_POINTERS] = 3000};
    for (test_shape shape = 0; shape < SHAPE_COUNT; shape++)
        expect_valid(emit(make_shape(shape, steps[shape]), (spirv_options){SPIRV_FORMAT_BINARY}));
}

/* cross() of two components has types that fit its signature, so only the validator knows that it does not exist. It
 * follows one of four components, which does. */
Test(writer, the_validator_sees_every_instruction_at_any_size) {
    static const struct {
        const char *step;
        unsigned count;
    } leads[] = {
        {"", 0},
        {"OpBranch %b#  %b# = OpLabel\n", 1000},
        {"%v# = OpLoad %i64 %in  OpStore %out %v#\n", 12000},
    };
    for (size_t i = 0; i < LENGTH(leads); i++) {
        test_text body;
        text_open(&body);
        fputs(repeat(leads[i].step, leads[i].count), body.file);
        fputs("%q = OpBitcast %global_f32x4 %out  %a = OpLoad %f32x4 %q\n"
              "%c = OpExtInst %f32x4 %std cross %a %a  OpStore %q %c\n"
              "%p = OpBitcast %global_f32x2 %out  %x = OpLoad %f32x2 %p\n"
              "%y = OpExtInst %f32x2 %std cross %x %x  OpStore %p %y",
              body.file);
        const spirv_module *module = read_module(assemble_kernel((test_source){0}, text_close(&body)));
        spirv_output *output;
        spirv_error error;
        cr_assert_eq(spirv_emit(module, &(spirv_options){SPIRV_FORMAT_BINARY, &plain_target}, &output, &error),
                     SPIRV_INVALID);
        expect_text(error.message, "cross");
    }
}

Test(generic, pointers_that_can_be_resolved_carry_no_tag) {
    const char *code = print(assemble_kernel(
        (test_source){
            NULL, "%get = OpTypeFunction %i64 %generic_i64",
            "%f = OpFunction %i64 None %get  %p = OpFunctionParameter %generic_i64  %l = OpLabel\n"
            "%v = OpVariable %private_generic_i64 Function  OpStore %v %p  %next = OpPtrAccessChain %generic_i64 %p "
            "%i32_1\n"
            "OpStore %v %next  %q = OpLoad %generic_i64 %v  %x = OpLoad %i64 %q  OpReturnValue %x  OpFunctionEnd"},
        "%own = OpVariable %private_i64 Function  %a = OpPtrCastToGeneric %generic_i64 %own\n"
        "%b = OpPtrCastToGeneric %generic_i64 %in  %y = OpFunctionCall %i64 %f %a  %z = OpFunctionCall %i64 %f %b"));
    expect_text(code, "(private ulong *v");
    expect_text(code, "(global ulong *v");
    cr_expect_null(strstr(code, ">> 61"));
}

static void build_doubler(ir_module *module, void *context) {
    (void)context;
    module->address_bits = 64;
    ir_function *function = ir_new_function(module, ir_plain_type(module, IR_VOID));
    ir_value *data =
        ir_add_parameter(function, ir_pointer_type(module, SpvStorageClassCrossWorkgroup, ir_int_type(module, 32)));
    ir_builder builder = ir_at_end(ir_add_block(function));
    ir_value *id = ir_build_built_in(&builder, SpvBuiltInGlobalInvocationId, ir_constant_u32(module, 0));
    ir_value *own = IR_BUILD(&builder, SpvOpInBoundsPtrAccessChain, data->type, data, id);
    ir_build_store(&builder, own, ir_build_with_constant(&builder, SpvOpIMul, ir_build_load(&builder, own), 2));
    ir_build_return(&builder, NULL);
    ir_add_kernel(function, "twice");
    ir_prepare(module);
}

static const spirv_output *build_and_emit(void (*build)(ir_module *, void *), void *context, spirv_format format) {
    spirv_output *output;
    spirv_error error;
    cr_assert_eq(ir_build_and_emit(build, context, 0, &(spirv_options){format, &rich_target}, &output, &error),
                 SPIRV_OK, "%s", error.message);
    return keep(output);
}

Test(builder, a_kernel_from_nothing) {
    expect_text(build_and_emit(build_doubler, NULL, SPIRV_FORMAT_OPENCL_C)->code, " * 2u;");
    expect_text(disassemble(build_and_emit(build_doubler, NULL, SPIRV_FORMAT_BINARY)), "\"twice\"");
}

static void load_and_inline(ir_module *module, void *context) {
    const spirv_module **sources = context;
    for (int i = 0; i < 2; i++) ir_load(module, sources[i], NULL, 0);
    ir_prepare(module);
    for (uint32_t i = 0; i < module->kernels.count; i++)
        cr_expect(ir_inline_calls(module->kernels.items[i]->function, 10000));
    ir_order_functions(module);
}

Test(builder, two_modules_inlined_into_one) {
    const spirv_module *sources[] = {read_module(EMBEDDED(generic_llvm_O0)), read_module(EMBEDDED(signatures_llvm_O2))};
    const char *text = disassemble(build_and_emit(load_and_inline, sources, SPIRV_FORMAT_BINARY));
    expect_text(text, "\"resolved\"");
    expect_text(text, "\"chase\"");
    cr_expect_null(strstr(text, "OpFunctionCall"));
}
