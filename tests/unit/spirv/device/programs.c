/* Small programs in assembly, with what no compiler here writes on request: repairs, phis, layouts, odd accesses. */
#include "tests/unit/spirv/device/device.h"

#include <inttypes.h>

/* Each becomes a function that returns `%.r`, an i64. Ids that start with a dot are its own. It can use %.in, which
 * points to the bytes 0, 1, 2 and so on, and %.n, a 5 that the compiler cannot see. Its first block is %.entry. */
typedef struct {
    const char *name;
    uint64_t expected;
    const char *body, *declarations, *header;
} program;

#define BYTES_OF_IN "%.b = OpBitcast %global_i8 %.in\n"

static const program control_flow[] = {
    {"phis that swap", 0x21,
     "OpBranch %.loop %.loop = OpLabel\n"
     "%.a = OpPhi %i64 %i64_1 %.entry %.b %.loop  %.b = OpPhi %i64 %i64_2 %.entry %.a %.loop\n"
     "%.i = OpPhi %i64 %i64_0 %.entry %.j %.loop  %.j = OpIAdd %i64 %.i %i64_1  %.more = OpULessThan %bool %.i %.n\n"
     "OpBranchConditional %.more %.loop %.end  %.end = OpLabel\n"
     "%.h = OpIMul %i64 %.a %i64_16  %.r = OpIAdd %i64 %.h %.b"},
    {"a phi read after its loop", 4,
     "OpBranch %.loop %.loop = OpLabel  %.r = OpPhi %i64 %i64_0 %.entry %.j %.loop\n"
     "%.j = OpIAdd %i64 %.r %i64_1  %.more = OpULessThan %bool %.j %.n\n"
     "OpLoopMerge %.end %.loop Unroll  OpBranchConditional %.more %.loop %.end  %.end = OpLabel"},
    {"a phi on one edge of a conditional", 7,
     "%.c = OpIEqual %bool %.n %i64_5  OpBranchConditional %.c %.other %.end\n"
     "%.other = OpLabel OpBranch %.end  %.end = OpLabel  %.r = OpPhi %i64 %i64_3 %.entry %i64_7 %.other"},
    {"a phi that names a parent twice, and one that is never reached", 9,
     "OpSwitch %.n %.other 5 %.end 0x100000005 %.end  %.other = OpLabel OpBranch %.end  %.dead = OpLabel OpBranch "
     "%.end\n"
     "%.end = OpLabel  %.r = OpPhi %i64 %i64_9 %.entry %i64_9 %.entry %i64_1 %.other %i64_2 %.dead"},
    {"a block before its dominator", 12,
     "OpBranch %.first  %.second = OpLabel  %.r = OpIAdd %i64 %.x %i64_2  OpBranch %.end\n"
     "%.first = OpLabel  %.x = OpIAdd %i64 %.n %.n  OpBranch %.second  %.end = OpLabel"},
    {"a variable outside the entry block", 8,
     "OpBranch %.next %.next = OpLabel  %.v = OpVariable %private_i64 Function %i64_3\n"
     "%.x = OpLoad %i64 %.v  %.y = OpIAdd %i64 %.x %.n  OpStore %.v %.y  %.r = OpLoad %i64 %.v"},
    {"a shared merge block and repeated decorations", 6,
     "OpSelectionMerge %.end None OpBranchConditional %true %.a %.end\n"
     "%.a = OpLabel OpSelectionMerge %.end None OpBranchConditional %false %.end %.end\n"
     "%.end = OpLabel %.r = OpIAdd %i64 %.n %i64_1",
     NULL, "OpDecorate %.r NoSignedWrap OpDecorate %.r NoSignedWrap"},
};

/* On its own: PoCL 7.1 crashes on such a loop beside another, also in OpenCL C that is written by hand. */
static const program irreducible[] = {
    {"an irreducible loop", 12,
     "%.odd = OpIEqual %bool %.n %i64_5  OpBranchConditional %.odd %.b %.a\n"
     "%.a = OpLabel %.x = OpPhi %i64 %i64_0 %.entry %.r %.b  %.x1 = OpIAdd %i64 %.x %i64_1 OpBranch %.b\n"
     "%.b = OpLabel %.y = OpPhi %i64 %i64_1 %.entry %.x1 %.a  %.r = OpIMul %i64 %.y %i64_3\n"
     "%.more = OpULessThan %bool %.r %i64_12  OpBranchConditional %.more %.a %.c\n"
     "%.c = OpLabel"},
};

static const program memory[] = {
    {"a constant array of 3-vectors as a value", 4,
     "%.v = OpVariable %.to_rows Function  OpStore %.v %.rows  %.i = OpISub %i64 %.n %i64_3\n"
     "%.p = OpAccessChain %private_i64 %.v %.i %i32_1  %.r = OpLoad %i64 %.p",
     "%.three = OpTypeVector %i64 3  %.array = OpTypeArray %.three %i32_3  %.to_rows = OpTypePointer Function %.array\n"
     "%.a = OpConstantComposite %.three %i64_1 %i64_2 %i64_3  %.b = OpConstantComposite %.three %i64_5 %i64_4 %i64_7\n"
     "%.rows = OpConstantComposite %.array %.a %.a %.b"},
    {"a negative 32-bit index", 0x0f0e0d0c0b0a0908,
     "%.p = OpPtrAccessChain %global_i64 %.in %.n  %.w = OpUConvert %i32 %.n  %.i = OpISub %i32 %i32_1 %.w\n"
     "%.q = OpPtrAccessChain %global_i64 %.p %.i  %.r = OpLoad %i64 %.q"},
    {"a negative 64-bit index", 0x1716151413121110,
     "%.p = OpPtrAccessChain %global_i64 %.in %.n  %.q = OpInBoundsPtrAccessChain %global_i64 %.p %i64_m3\n"
     "%.r = OpLoad %i64 %.q"},
    {"an under-aligned vector", 0x14131211100f0e0d,
     BYTES_OF_IN "%.p = OpPtrAccessChain %global_i8 %.b %.n  %.q = OpBitcast %global_i64x2 %.p\n"
                 "%.v = OpLoad %i64x2 %.q Aligned 1  %.r = OpCompositeExtract %i64 %.v 1"},
    {"type punning", 0x3f800000,
     "%.z = OpISub %i64 %.n %i64_5  %.v = OpVariable %.pointer Function  %.p = OpAccessChain %private_i32 %.v %i64_0\n"
     "%.q = OpAccessChain %private_i32 %.v %.z  %.f = OpBitcast %private_f32 %.q\n"
     "OpStore %.p %i32_7  OpStore %.f %f32_1  %.x = OpLoad %i32 %.p  %.r = OpUConvert %i64 %.x",
     "%.array = OpTypeArray %i32 %i32_4  %.pointer = OpTypePointer Function %.array"},
    {"a copy of 1 byte", 0xffffffffffffff05,
     BYTES_OF_IN "%.v = OpVariable %private_i64 Function %i64_m1  %.p = OpPtrAccessChain %global_i8 %.b %.n\n"
                 "OpCopyMemorySized %.v %.p %i64_1  %.r = OpLoad %i64 %.v"},
    {"a copy of 7 bytes", 0xff06050403020100,
     "%.v = OpVariable %private_i64 Function %i64_m1  OpCopyMemorySized %.v %.in %i64_7 Aligned 8  %.r = OpLoad %i64 "
     "%.v"},
    {"a copy of 100 bytes", 0xffffffff63626160,
     "%.v = OpVariable %.pointer Function  %.last = OpAccessChain %private_i64 %.v %i32_12  OpStore %.last %i64_m1\n"
     "OpCopyMemorySized %.v %.in %i32_100  %.r = OpLoad %i64 %.last",
     "%.array = OpTypeArray %i64 %i32_13  %.pointer = OpTypePointer Function %.array"},
    {"a copy whose size is a variable", 0xffffff0403020100,
     "%.v = OpVariable %private_i64 Function %i64_m1  OpCopyMemorySized %.v %.in %.n  %.r = OpLoad %i64 %.v"},
    {"a store of three components", 0xffff000300020001,
     "%.v = OpVariable %private_i64 Function %i64_m1  %.p = OpBitcast %private_i16x3 %.v  OpStore %.p %.three\n"
     "%.r = OpLoad %i64 %.v",
     "%.three = OpConstantComposite %i16x3 %i16_1 %i16_2 %i16_3"},
    {"24 bits in memory", 0xffffffffff020100,
     "%.v = OpVariable %private_i64 Function %i64_m1  %.p = OpBitcast %private_i24 %.v\n"
     "%.q = OpBitcast %global_i24 %.in  %.x = OpLoad %i24 %.q  OpStore %.p %.x  %.r = OpLoad %i64 %.v"},
    {"{int; long} is 16 bytes", 0x1f1e1d1c1b1a1918,
     "%.s = OpBitcast %.pointer %.in  %.p = OpPtrAccessChain %global_i64 %.s %i32_1 %i32_1  %.r = OpLoad %i64 %.p",
     "%.struct = OpTypeStruct %i32 %i64  %.pointer = OpTypePointer CrossWorkgroup %.struct"},
    {"{int; char} is 8 bytes, and a 3-vector takes four", 16 + 32 + 8 + 4,
     "%.s = OpBitcast %.pointer %.in  %.p = OpAccessChain %global_i8 %.s %i32_2 %i32_3 %i32_1\n"
     "%.x = OpLoad %i8 %.p  %.r = OpUConvert %i64 %.x",
     "%.inner = OpTypeStruct %i32 %i8  %.array = OpTypeArray %.inner %i32_4\n"
     "%.outer = OpTypeStruct %i8 %f32x3 %.array  %.pointer = OpTypePointer CrossWorkgroup %.outer"},
    {"a packed struct", 0x11100f0e0d0c0b0a,
     "%.s = OpBitcast %.pointer %.in  %.p = OpPtrAccessChain %global_i64 %.s %i32_1 %i32_1  %.r = OpLoad %i64 %.p",
     "%.struct = OpTypeStruct %i8 %i64  %.pointer = OpTypePointer CrossWorkgroup %.struct",
     "OpDecorate %.group CPacked  %.group = OpDecorationGroup  OpGroupDecorate %.group %.struct"},
    {"a struct that points to itself", 5,
     "%.a = OpVariable %.pointer Function  %.b = OpVariable %.pointer Function\n"
     "%.tail = OpCompositeConstruct %.node %.n %.b  OpStore %.b %.tail\n"
     "%.head = OpCompositeConstruct %.node %i64_1 %.b  OpStore %.a %.head\n"
     "%.link = OpAccessChain %.link_type %.a %i32_1  %.next = OpLoad %.pointer %.link\n"
     "%.p = OpAccessChain %private_i64 %.next %i32_0  %.r = OpLoad %i64 %.p",
     "OpTypeForwardPointer %.pointer Function  %.node = OpTypeStruct %i64 %.pointer\n"
     "%.pointer = OpTypePointer Function %.node  %.link_type = OpTypePointer Function %.pointer"},
    {"a constant that points into another", 30, "%.p = OpLoad %constant_i64 %.holder  %.r = OpLoad %i64 %.p",
     "%.array = OpTypeArray %i64 %i32_3  %.pointer = OpTypePointer UniformConstant %.array\n"
     "%.holder = OpVariable %constant_constant_i64 UniformConstant %.third\n"
     "%.third = OpSpecConstantOp %constant_i64 InBoundsPtrAccessChain %.table %i32_0 %i32_2\n"
     "%.values = OpConstantComposite %.array %i64_10 %i64_20 %i64_30\n"
     "%.table = OpVariable %.pointer UniformConstant %.values"},
    {"a private table at module scope", 20,
     "%.i = OpISub %i64 %.n %i64_4  %.p = OpAccessChain %private_i64 %.table %.i  %.r = OpLoad %i64 %.p",
     "%.array = OpTypeArray %i64 %i32_2  %.pointer = OpTypePointer Function %.array\n"
     "%.values = OpConstantComposite %.array %i64_10 %i64_20  %.table = OpVariable %.pointer Function %.values"},
    {"a local variable in a callee", 5, "OpStore %.shared %.n  %.r = OpLoad %i64 %.shared Volatile",
     "%.shared = OpVariable %local_i64 Workgroup"},
    {"pointer difference and comparison", 5,
     "%.p = OpPtrAccessChain %global_i64 %.in %.n  %.d = OpPtrDiff %i64 %.p %.in\n"
     "%.same = OpPtrEqual %bool %.p %.in  %.r = OpSelect %i64 %.same %i64_0 %.d"},
};

#define PAIR "%.pair = OpTypeStruct %i32 %i32\n"
#define JOIN_PAIR                                                                                                      \
    "%.lo = OpCompositeExtract %i32 %.x 0  %.hi = OpCompositeExtract %i32 %.x 1\n"                                     \
    "%.both = OpCompositeConstruct %i32x2 %.lo %.hi  %.r = OpBitcast %i64 %.both"

static const program values[] = {
    {"arrays as values", 25,
     "%.a = OpCompositeInsert %.array %.n %.tens 1  %.c = OpIEqual %bool %.n %i64_5\n"
     "%.b = OpSelect %.array %.c %.a %.tens  %.x = OpCompositeExtract %i64 %.b 1\n"
     "%.y = OpCompositeExtract %i64 %.tens 1  %.r = OpIAdd %i64 %.x %.y",
     "%.array = OpTypeArray %i64 %i32_2  %.tens = OpConstantComposite %.array %i64_10 %i64_20"},
    {"a Boolean vector built from scalars", 0x0007000900070009,
     "%.t = OpIEqual %bool %.n %i64_5  %.m = OpCompositeConstruct %boolx4 %.t %false %false %false\n"
     "%.k = OpCompositeInsert %boolx4 %.t %.m 2  %.v = OpSelect %i16x4 %.k %.nines %.sevens  %.r = OpBitcast %i64 %.v",
     "%.nines = OpConstantComposite %i16x4 %i16_9 %i16_9 %i16_9 %i16_9\n"
     "%.sevens = OpConstantComposite %i16x4 %i16_7 %i16_7 %i16_7 %i16_7"},
    {"any, all and the bits of a Boolean vector", 2,
     "%.t = OpIEqual %bool %.n %i64_5  %.m = OpCompositeConstruct %boolx4 %false %.t %false %false\n"
     "%.any = OpAny %bool %.m  %.all = OpAll %bool %.m  %.some = OpLogicalNotEqual %bool %.any %.all\n"
     "%.bits = OpBitcast %i4 %.m  %.x = OpUConvert %i64 %.bits  %.r = OpSelect %i64 %.some %.x %i64_99"},
    {"dynamic components and a shuffle", 0x0005000000090003,
     "%.v = OpLoad %i64 %.in  %.w = OpBitcast %i8x8 %.v  %.x = OpVectorExtractDynamic %i8 %.w %.n\n"
     "%.y = OpVectorInsertDynamic %i8x8 %.w %i8_9 %.n  %.z = OpCompositeConstruct %i8x2 %.x %i8_0\n"
     "%.s = OpVectorShuffle %i8x4 %.y %.z 3 5 9 8  %.u = OpUConvert %i16x4 %.s  %.r = OpBitcast %i64 %.u"},
    {"a signalling NaN and -0.0", 0x800000007f800001, "%.r = OpBitcast %i64 %.v",
     "%.a = OpConstant %f32 0x1.000002p+128  %.b = OpConstant %f32 -0.0  %.v = OpConstantComposite %f32x2 %.a %.b"},
    {"a denormal and -infinity", 0xff80000000000003, "%.r = OpBitcast %i64 %.v",
     "%.a = OpConstant %f32 0x1.8p-148  %.b = OpConstant %f32 -0x1p+128  %.v = OpConstantComposite %f32x2 %.a %.b"},
    {"a NaN's payload in constant memory", 0xfff8000000000123,
     "%.x = OpLoad %f64 %.g Volatile  %.r = OpBitcast %i64 %.x",
     "%.a = OpConstant %f64 -0x1.8000000000123p+1024  %.g = OpVariable %constant_f64 UniformConstant %.a"},
    {"no contraction", 0, /* fused, (1 + 2^-13)^2 - (1 + 2^-12) would leave 2^-26 */
     "%.w = OpUConvert %i32 %.n  %.k = OpIAdd %i32 %.w %i32_0x3f8003fb  %.a = OpBitcast %f32 %.k\n"
     "%.p = OpFMul %f32 %.a %.a  %.d = OpFSub %f32 %.p %.c  %.x = OpBitcast %i32 %.d  %.r = OpUConvert %i64 %.x",
     "%.c = OpConstant %f32 0x1.001p+0", "OpExecutionMode %test ContractionOff"},
    {"a carry", 0x100000003, "%.w = OpUConvert %i32 %.n  %.x = OpIAddCarry %.pair %.w %i32_m2\n" JOIN_PAIR, PAIR},
    {"a borrow", 0x1ffffffff, "%.w = OpUConvert %i32 %.n  %.x = OpISubBorrow %.pair %.w %i32_6\n" JOIN_PAIR, PAIR},
    {"a wide product", (uint64_t)-10, "%.w = OpUConvert %i32 %.n  %.x = OpSMulExtended %.pair %.w %i32_m2\n" JOIN_PAIR,
     PAIR},
    {"a signed bit field", (uint64_t)-3, "%.r = OpBitFieldSExtract %i64 %i64_0x3a0 %.n %.n"},
    {"a bit field as wide as its integer", 0x1234, "%.r = OpBitFieldInsert %i64 %i64_m1 %i64_0x1234 %i32_0 %i32_64"},
    {"an inserted bit field", 0xfffffffffffffe3f, "%.r = OpBitFieldInsert %i64 %i64_m1 %i64_0x21 %.n %i32_4"},
    {"a packed dot product", (uint64_t)-505, "%.r = OpSUDot %i64 %i32_0xfe01 %i32_0xff05 PackedVectorFormat4x8Bit"},
    {"a built-in that is missing from the interface", 1,
     "%.sizes = OpLoad %i64x3 %.size  %.r = OpVectorExtractDynamic %i64 %.sizes %.n",
     "%.pointer = OpTypePointer Input %i64x3  %.size = OpVariable %.pointer Input",
     "OpDecorate %.size BuiltIn GlobalSize"},
};

static void write_with_own_ids(FILE *out, const char *text, size_t index) {
    for (; text && *text; text++) {
        fputc(*text, out);
        if (*text != '%' || text[1] != '.') continue;
        fprintf(out, "p%zu_", index);
        text++;
    }
    fputc('\n', out);
}

static void check(const program *tests, size_t count) {
    test_text header, declarations, functions, calls;
    text_open(&header);
    text_open(&declarations);
    text_open(&functions);
    text_open(&calls);
    fputs("%case_type = OpTypeFunction %i64 %global_i64 %i64\n", declarations.file);
    fputs("%first = OpLoad %i64 %in  %high = OpShiftRightLogical %i64 %first %i64_40\n"
          "%five = OpBitwiseAnd %i64 %high %i64_255\n",
          calls.file);
    for (size_t i = 0; i < count; i++) {
        write_with_own_ids(header.file, tests[i].header, i);
        write_with_own_ids(declarations.file, tests[i].declarations, i);
        write_with_own_ids(functions.file,
                           format("%%.function = OpFunction %%i64 None %%case_type\n"
                                  "%%.in = OpFunctionParameter %%global_i64  %%.n = OpFunctionParameter %%i64\n"
                                  "%%.entry = OpLabel\n%s\nOpReturnValue %%.r OpFunctionEnd",
                                  tests[i].body),
                           i);
        write_with_own_ids(
            calls.file,
            format("%%.result = OpFunctionCall %%i64 %%.function %%in %%five\n"
                   "%%.place = OpPtrAccessChain %%global_i64 %%out %%i32_%zu  OpStore %%.place %%.result",
                   i),
            i);
    }
    uint64_t results[64] = {0};
    uint8_t bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)i;
    test_source around = {text_close(&header), text_close(&declarations), text_close(&functions)};
    test_program built = build(assemble_kernel(around, text_close(&calls)));
    RUN(&built, "test", RANGE(1, 1), BUFFER(results), BUFFER(bytes));
    release(&built);
    for (size_t i = 0; i < count; i++)
        cr_expect_eq(results[i], tests[i].expected, "%s: 0x%" PRIx64 ", not 0x%" PRIx64, tests[i].name, results[i],
                     tests[i].expected);
}

Test(programs, control_flow) {
    check(control_flow, LENGTH(control_flow));
}

Test(programs, an_irreducible_loop) {
    check(irreducible, LENGTH(irreducible));
}

Test(programs, memory) {
    check(memory, LENGTH(memory));
}

Test(programs, values) {
    check(values, LENGTH(values));
}

Test(programs, names_never_become_code) {
    static const char *const names[] = {"float4", "sin", "convert_int_sat", "a b\\\"); }", "", "twin",
                                        "twin",   "v1",  "\xc3\xa9"};
    test_text header;
    text_open(&header);
    for (size_t i = 0; i < LENGTH(names); i++) fprintf(header.file, "OpEntryPoint Kernel %%test \"%s\"\n", names[i]);
    fputs("OpName %out \"*/ while\"  OpName %x \"#define\"  OpName %test \"kernel\"", header.file);
    test_program built =
        build(assemble_kernel((test_source){.header = text_close(&header)}, "%x = OpLoad %i64 %in OpStore %out %x"));
    for (size_t i = 0; i < LENGTH(names); i++) {
        cl_kernel kernel = clCreateKernel(built.program, built.output->kernels[1 + i].entry, NULL);
        cr_assert_not_null(kernel, "the driver lost '%s'", names[i]);
        clReleaseKernel(kernel);
    }
    cr_expect_str_eq(emitted(&built, "twin")->entry, "twin");
    cr_expect_str_eq(emitted(&built, "v1")->entry, "v1");
    uint64_t in[] = {42}, out[] = {0};
    RUN(&built, "sin", RANGE(1, 1), BUFFER(out), BUFFER(in));
    cr_expect_eq(out[0], 42);
    release(&built);
}

Test(programs, specialisation_reaches_operations_and_array_lengths) {
    test_source around = {
        "OpDecorate %length SpecId 7  OpDecorate %flag SpecId 8  OpDecorate %scale SpecId 9",
        "%length = OpSpecConstant %i32 2  %flag = OpSpecConstantFalse %bool  %scale = OpSpecConstant %i64 10\n"
        "%twice = OpSpecConstantOp %i32 IMul %length %i32_2  %chosen = OpSpecConstantOp %i64 Select %flag %scale "
        "%i64_0\n"
        "%row = OpTypeArray %i64 %twice  %rows = OpTypePointer CrossWorkgroup %row",
        NULL};
    spirv_constant_value values_given[] = {{7, 4, 3}, {8, 1, 1}};
    test_program built =
        build_with(assemble_kernel(around, "%r = OpBitcast %rows %out\n"
                                           "%p = OpPtrAccessChain %global_i64 %r %i32_1 %i32_0  OpStore %p %chosen"),
                   (spirv_options){.constants = values_given, .constant_count = 2});
    uint64_t out[8] = {0}, unused[1] = {0};
    RUN(&built, "test", RANGE(1, 1), BUFFER(out), BUFFER(unused));
    release(&built);
    cr_expect_eq(out[6], 10);
}
