/* The limits that docs/spirv.md states: at each one, just past it and far past it, with little memory and time. */
#include "tests/support/system.h"
#include "tests/unit/spirv/pure/pure.h"
#include "tests/unit/spirv/shapes.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, BOUND = 3, FAR = 20000 };

TestSuite(limits, .init = cap_resources);

static void expect_accepted(test_binary binary) {
    for (spirv_format format = SPIRV_FORMAT_BINARY; format <= SPIRV_FORMAT_OPENCL_C; format++) {
        const spirv_output *output = emit(binary, (spirv_options){format});
        cr_expect_null(output->kernels[0].refusal, "%s", output->kernels[0].refusal);
    }
}

/* ---- Sizes ---- */

/* A kernel behind as many long and empty OpSourceExtension as make up the size. */
static test_binary module_of_size(size_t size) {
    test_binary kernel = assemble_kernel((test_source){0}, "");
    size_t header_size = HEADER_WORDS * sizeof(uint32_t), rest = kernel.size - header_size;
    uint32_t *words = memcpy(calloc(1, size + sizeof(uint32_t)), kernel.bytes, header_size),
             *end = words + (size - rest) / sizeof *words;
    for (uint32_t *at = words + HEADER_WORDS; at < end; at += *at >> SpvWordCountShift)
        *at = (uint32_t)(end - at < UINT16_MAX ? end - at : UINT16_MAX) << SpvWordCountShift | SpvOpSourceExtension;
    memcpy(end, (const char *)kernel.bytes + header_size, rest);
    return (test_binary){keep(words), size};
}

/* The module is followed by a word of zeros, which counts. */
Test(limits, of_a_modules_size) {
    spirv_error error;
    test_binary binary = module_of_size(256 << 20);
    cr_expect_eq(translate(binary, SPIRV_FORMAT_OPENCL_C, &error), SPIRV_OK, "%s", error.message);
    binary.size += sizeof(uint32_t);
    expect_error(binary, SPIRV_UNSUPPORTED, "larger than the limit of 256 MiB");
}

/* A name at the end has the highest id that the bound allows. */
static test_binary module_with_bound(uint32_t bound) {
    test_binary kernel = assemble_kernel((test_source){0}, "");
    const uint32_t last[] = {3 << SpvWordCountShift | SpvOpString, bound - 1, 0};
    uint32_t *words = keep(malloc(kernel.size + sizeof last));
    memcpy(mempcpy(words, kernel.bytes, kernel.size), last, sizeof last);
    words[BOUND] = bound;
    return (test_binary){words, kernel.size + sizeof last};
}

Test(limits, of_the_id_bound) {
    expect_accepted(module_with_bound(1 << 24));
    expect_error(module_with_bound((1 << 24) + 1), SPIRV_UNSUPPORTED, "16777217, is over the limit of 16777216");
    expect_error(module_with_bound(UINT32_MAX), SPIRV_UNSUPPORTED, "over the limit of 16777216");
}

/* Stores to the start of a global array of bytes: the kernel's argument, or a variable. */
static test_binary array_of_size(uint64_t size, bool is_variable) {
    const char *declarations = format(
        "%%array = OpTypeArray %%i8 %%i64_%llu  %%to = OpTypePointer CrossWorkgroup %%array", (unsigned long long)size);
    if (is_variable) declarations = format("%s  %%whole = OpVariable %%to CrossWorkgroup", declarations);
    return assemble_kernel((test_source){NULL, declarations, NULL},
                           format("%s  %%first = OpAccessChain %%global_i8 %%whole %%i64_0  OpStore %%first %%i8_1",
                                  is_variable ? "" : "%whole = OpBitcast %to %out"));
}

Test(limits, of_a_types_size) {
    expect_accepted(array_of_size(UINT64_C(1) << 40, false));
    expect_error(array_of_size((UINT64_C(1) << 40) + 1, false), SPIRV_UNSUPPORTED, "limit of 2^40 bytes");
    expect_error(array_of_size(INT64_MAX, false), SPIRV_UNSUPPORTED, "limit of 2^40 bytes");
}

/* An array of bytes, after a first byte that is 1. */
static test_binary initialised_variable(uint64_t size) {
    const char *declarations = format(
        "%%rest = OpTypeArray %%i8 %%i64_%llu  %%zeros = OpConstantNull %%rest  %%type = OpTypeStruct %%i8 %%rest\n"
        "%%value = OpConstantComposite %%type %%i8_1 %%zeros  %%to = OpTypePointer CrossWorkgroup %%type\n"
        "%%whole = OpVariable %%to CrossWorkgroup %%value",
        (unsigned long long)size - 1);
    return assemble_kernel((test_source){NULL, declarations, NULL},
                           "%first = OpAccessChain %global_i8 %whole %i32_0  OpStore %first %i8_2");
}

Test(limits, of_program_scope_variables) {
    static const char refusal[] = "more than the limit of 128 MiB of initialised program-scope variables";
    spirv_options options = {SPIRV_FORMAT_OPENCL_C, .variables = true};
    cr_expect_eq(emit(initialised_variable(128 << 20), options)->variables.initial_size, 128 << 20);
    expect_refusal(emit(initialised_variable((128 << 20) + 1), options), 0, refusal);
    expect_refusal(emit(initialised_variable(UINT64_C(1) << 40), options), 0, refusal);

    spirv_variables zeros = emit(array_of_size(UINT64_C(1) << 40, true), options)->variables;
    cr_expect(zeros.size == UINT64_C(1) << 40 && zeros.initial_size == 0);
}

/* ---- Nesting ---- */

/* Level 0 is a byte. The kernel loads or stores the last level, so that the writers have to spell it. */
static test_binary nested(const char *step, unsigned depth, const char *use) {
    const char *declarations = format("%%t0 = OpTypeInt 8 0  %%k0 = OpConstant %%t0 1\n%s"
                                      "%%to = OpTypePointer CrossWorkgroup %%t%u",
                                      repeat(step, depth), depth);
    return assemble_kernel((test_source){NULL, declarations, NULL},
                           format("%%p = OpBitcast %%to %%out  %%q = OpBitcast %%to %%in  %s", format(use, depth)));
}

Test(limits, of_nesting_in_types_and_constants) {
    static const char copy[] = "%%v = OpLoad %%t%u %%q  OpStore %%p %%v";
    static const struct {
        const char *step, *use;
    } kinds[] = {
        {"%t$ = OpTypeStruct %t#\n", copy},
        {"%t$ = OpTypeArray %t# %i32_1\n", copy},
        {"%t$ = OpTypePointer CrossWorkgroup %t#\n", copy},
        {"%t$ = OpTypeStruct %t#  %k$ = OpConstantComposite %t$ %k#\n", "OpStore %%p %%k%u"},
    };
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        /* The kernel's pointer is one more level. */
        expect_accepted(nested(kinds[i].step, 254, kinds[i].use));
        expect_error(nested(kinds[i].step, 255, kinds[i].use), SPIRV_UNSUPPORTED, "deeper than the limit of 255");
        expect_error(nested(kinds[i].step, FAR, kinds[i].use), SPIRV_UNSUPPORTED, "deeper than the limit of 255");
    }
    expect_error(nested("%t$ = OpTypeStruct %t# %t#\n", 60, copy), SPIRV_UNSUPPORTED, "limit of 2^40 bytes");
}

/* Each constant is made of the one before, and all have the same type. */
static test_binary chain_of_constants(const char *first, const char *step, unsigned length, const char *use) {
    return assemble_kernel((test_source){NULL, format("%s\n%s", first, repeat(step, length)), NULL},
                           format(use, length));
}

static test_binary chain_of_addresses(unsigned length) {
    return chain_of_constants("%k0 = OpVariable %constant_i64 UniformConstant %i64_1",
                              "%k$ = OpSpecConstantOp %constant_i64 PtrAccessChain %k# %i64_1\n", length,
                              "%%v = OpLoad %%i64 %%k%u  OpStore %%out %%v");
}

static test_binary chain_of_variables(unsigned length) {
    return chain_of_constants("%k0 = OpVariable %constant_i64 UniformConstant %i64_1",
                              "%a$ = OpSpecConstantOp %i64 ConvertPtrToU %k#\n"
                              "%k$ = OpVariable %constant_i64 UniformConstant %a$\n",
                              length, "%%v = OpLoad %%i64 %%k%u  OpStore %%out %%v");
}

/* Operations on constants are evaluated as they are read, and so do not nest. */
Test(limits, none_is_on_chains_of_operations) {
    test_binary sums = chain_of_constants("%k0 = OpSpecConstant %i64 7",
                                          "%k$ = OpSpecConstantOp %i64 IAdd %k# %i64_1\n", FAR, "OpStore %%out %%k%u");
    expect_text(print(sums), format("%u", FAR + 7));
    expect_accepted(chain_of_addresses(FAR));
}

Test(limits, of_variables_that_point_to_each_other) {
    spirv_error error;
    expect_accepted(chain_of_variables(500));
    print(chain_of_variables(FAR));
    cr_expect_eq(translate(chain_of_variables(FAR), SPIRV_FORMAT_BINARY, &error), SPIRV_OK);
    spirv_options without_buffer = {SPIRV_FORMAT_BINARY, .target = &rich_target};
    spirv_output *output;
    cr_expect_eq(spirv_emit(read_module(chain_of_variables(FAR)), &without_buffer, &output, &error), SPIRV_UNSUPPORTED);
    expect_text(error.message, "in a chain deeper than the limit of 1020");
}

/* A pass that recursed along blocks or values would overflow the stack here. */
Test(limits, none_is_on_the_length_of_a_function) {
    for (test_shape shape = ONE_BLOCK; shape < SHAPE_COUNT; shape++) expect_accepted(make_shape(shape, FAR / 4));
}

/* The kernel's own call is the first. */
static test_binary nested_calls(unsigned depth) {
    const char *functions = repeat("%fn$ = OpFunction %void None %plain  %l$ = OpLabel\n"
                                   "%c$ = OpFunctionCall %void %fn#  OpReturn  OpFunctionEnd\n",
                                   depth - 1);
    test_source around = {
        NULL, "%plain = OpTypeFunction %void",
        format("%%fn0 = OpFunction %%void None %%plain  %%l0 = OpLabel  OpReturn  OpFunctionEnd\n%s", functions)};
    return assemble_kernel(around, format("%%c = OpFunctionCall %%void %%fn%u", depth - 1));
}

Test(limits, of_the_depth_of_calls) {
    expect_accepted(nested_calls(255));
    expect_error(nested_calls(256), SPIRV_UNSUPPORTED, "calls are nested deeper than the limit of 255");
    expect_error(nested_calls(FAR), SPIRV_UNSUPPORTED, "calls are nested deeper than the limit of 255");
}

/* ---- Growth ---- */

Test(limits, a_constant_that_doubles_at_each_level_is_stopped) {
    const char *declarations = repeat("%t$ = OpTypeArray %t# %i32_2\n"
                                      "%k$ = OpConstantComposite %t$ %k# %k#\n",
                                      34);
    test_source around = {NULL,
                          format("%%t0 = OpTypeStruct %%i8  %%k0 = OpConstantComposite %%t0 %%i8_1\n%s"
                                 "%%pointer = OpTypePointer CrossWorkgroup %%t34",
                                 declarations),
                          NULL};
    spirv_error error;
    test_binary binary = assemble_kernel(around, "%p = OpBitcast %pointer %out  OpStore %p %k34");
    cr_expect_eq(translate(binary, SPIRV_FORMAT_OPENCL_C, &error), SPIRV_UNSUPPORTED);
    expect_text(error.message, "takes more than the limit of 384 MiB");
}

/* Each level calls the next with one more pointer changed, or not: 2^depth combinations of spaces. */
static test_binary doubling_calls(unsigned depth) {
    test_text functions;
    text_open(&functions);
    for (unsigned level = 0; level <= depth; level++) {
        const char *kept = "";
        fprintf(functions.file, "%%fn%u = OpFunction %%void None %%wide\n", level);
        for (unsigned i = 0; i < depth; i++) {
            fprintf(functions.file, "%%p%u_%u = OpFunctionParameter %%generic_i64\n", level, i);
            if (i) kept = format("%s %%p%u_%u", kept, level, i);
        }
        write_step(functions.file, "%l# = OpLabel  OpStore %p#_0 %i64_1\n", level);
        if (level < depth)
            write_step(
                functions.file,
                format("%%s# = OpPtrCastToGeneric %%generic_i64 %%shared\n"
                       "%%a# = OpFunctionCall %%void %%fn$ %s %%p#_0  %%b# = OpFunctionCall %%void %%fn$ %s %%s#\n",
                       kept, kept),
                level);
        fputs("OpReturn OpFunctionEnd\n", functions.file);
    }
    test_source around = {NULL,
                          format("%%shared = OpVariable %%local_i64 Workgroup  %%wide = OpTypeFunction %%void %s",
                                 repeat("%generic_i64 ", depth)),
                          text_close(&functions)};
    return assemble_kernel(around, format("%%g = OpPtrCastToGeneric %%generic_i64 %%out\n"
                                          "%%c = OpFunctionCall %%void %%fn0 %s",
                                          repeat("%g ", depth)));
}

Test(limits, specialisation_gives_way_to_tagged_pointers) {
    static const char tag[] = ">> 61";
    cr_expect_null(strstr(print(doubling_calls(11)), tag));
    expect_text(print(doubling_calls(12)), tag);
    const char *code = print(doubling_calls(40));
    cr_expect_lt(strlen(code), 32 << 20);
    expect_text(code, tag);
    expect_accepted(doubling_calls(40));
}
