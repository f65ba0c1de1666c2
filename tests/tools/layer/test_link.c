/* clCompileProgram and clLinkProgram with modules. */
#include "tests/tools/layer/fixture.h"

#include "caller.spv.h"
#include "library.spv.h"

#include <byteswap.h>
#include <stdio.h>
#include <string.h>

TestSuite(link, .init = open_pocl);

/* caller.cl: 7 * weights[0] + weights[1] */
enum { CALLER_RESULT = 1700 };

static cl_program link_expecting(cl_int expected, const char *options, cl_program first, cl_program second) {
    cl_program inputs[] = {first, second};
    cl_int status;
    cl_program linked = clLinkProgram(context, 0, NULL, options, second ? 2 : 1, inputs, NULL, NULL, &status);
    cr_assert_eq(status, expected, "%d: %s", status, linked ? build_text(linked, CL_PROGRAM_BUILD_LOG) : "");
    return linked;
}

static cl_program linked(cl_program first, cl_program second) {
    return link_expecting(CL_SUCCESS, NULL, first, second);
}

static void assert_link_fails(cl_program first, cl_program second, const char *message) {
    cl_program failed = link_expecting(CL_LINK_PROGRAM_FAILURE, NULL, first, second);
    cr_expect_eq(clBuildProgram(failed, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    const char *log = build_text(failed, CL_PROGRAM_BUILD_LOG);
    cr_assert_not_null(strstr(log, message), "%s", log);
}

static cl_program caller(void) {
    return compiled(load(caller_spv, caller_spv_size));
}

static cl_program library(void) {
    return compiled(load(library_spv, library_spv_size));
}

static cl_int result_of(cl_program program, const char *kernel) {
    return run(kernel_of(program, kernel), 1).at[0];
}

/* A module that exports `type NAME()`, which returns `value`. */
static cl_program exporting(const char *name, const char *linkage, const char *type, int value) {
    char preamble[128], declarations[128], function[256];
    snprintf(preamble, sizeof preamble, "OpDecorate %%f LinkageAttributes \"%s\" %s", name, linkage);
    snprintf(declarations, sizeof declarations, "%%f_type = OpTypeFunction %s %%value = OpConstant %s %d", type, type,
             value);
    snprintf(function, sizeof function,
             "%%f = OpFunction %s None %%f_type %%a = OpLabel OpReturnValue %%value OpFunctionEnd", type);
    return compiled(load_assembly(preamble, declarations, function));
}

/* A kernel `ask` that stores what `int answer()` returns. */
static cl_program asking(void) {
    return compiled(
        load_assembly("OpEntryPoint Kernel %ask \"ask\" OpDecorate %f LinkageAttributes \"answer\" Import",
                      "%f_type = OpTypeFunction %int",
                      "%f = OpFunction %int None %f_type OpFunctionEnd\n"
                      "%ask = OpFunction %void None %kernel_type %out = OpFunctionParameter %out_type\n"
                      "%a = OpLabel %got = OpFunctionCall %int %f OpStore %out %got OpReturn OpFunctionEnd"));
}

Test(link, functions_and_variables_cross_producers_in_either_order) {
    cr_assert_eq(result_of(linked(caller(), library()), "caller"), CALLER_RESULT);
    cr_assert_eq(result_of(linked(library(), caller()), "caller"), CALLER_RESULT);
}

Test(link, libraries_and_stored_objects_link_again) {
    cl_program object = reloaded_from_binary(caller());
    cl_program archive = reloaded_from_binary(link_expecting(CL_SUCCESS, "-create-library", library(), NULL));
    cr_assert_eq(binary_type(object), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cr_assert_eq(binary_type(archive), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program program = linked(object, archive);
    assert_cl(clReleaseProgram(object));
    assert_cl(clReleaseProgram(archive));
    cr_assert_eq(binary_type(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    cr_assert_eq(result_of(program, "caller"), CALLER_RESULT);
}

Test(link, exact_division_lasts_through_libraries_and_binaries) {
    static const char exact[] = "-cl-fp32-correctly-rounded-divide-sqrt";
    cl_program object = load(library_spv, library_spv_size);
    assert_cl(clCompileProgram(object, 0, NULL, exact, 0, NULL, NULL, NULL, NULL));
    cl_program archive = link_expecting(CL_SUCCESS, "-create-library", reloaded_from_binary(object), NULL);
    cr_expect(driver_was_given(linked(caller(), reloaded_from_binary(archive)), "caller", exact));
    cr_expect_not(driver_was_given(linked(caller(), library()), "caller", exact));
}

Test(link, an_input_may_be_byte_swapped_and_padded) {
    size_t count = library_spv_size / sizeof(uint32_t);
    uint32_t *words = calloc(count + 3, sizeof *words);
    memcpy(words, library_spv, library_spv_size);
    for (size_t i = 0; i < count; i++) words[i] = bswap_32(words[i]);
    cl_program swapped = compiled(load(words, (count + 3) * sizeof *words));
    free(words);
    cr_assert_eq(result_of(linked(caller(), swapped), "caller"), CALLER_RESULT);
}

Test(link, each_input_keeps_the_constants_it_was_compiled_with) {
    cl_program first = load_specialisable("first"), second = load_specialisable("second");
    assert_cl(clSetProgramSpecializationConstant(first, 1, sizeof(cl_int), &(cl_int){11}));
    assert_cl(clSetProgramSpecializationConstant(second, 2, 1, &(cl_uchar){1}));
    compiled(first);
    compiled(second);
    assert_cl(clSetProgramSpecializationConstant(first, 1, sizeof(cl_int), &(cl_int){99}));

    cl_program program = linked(first, second);
    results one = run(kernel_of(program, "first"), 1), two = run(kernel_of(program, "second"), 1);
    cr_assert(one.at[0] == 11 && one.at[1] == 0);
    cr_assert(two.at[0] == 5 && two.at[1] == 1);
}

Test(link, a_stored_library_keeps_the_constants_of_each_input) {
    cl_program first = load_specialisable("first");
    assert_cl(clSetProgramSpecializationConstant(first, 1, sizeof(cl_int), &(cl_int){11}));
    cl_program both =
        link_expecting(CL_SUCCESS, "-create-library", compiled(first), compiled(load_specialisable("second")));
    cl_program program = linked(reloaded_from_binary(both), NULL);
    cr_expect(result_of(program, "first") == 11 && result_of(program, "second") == 5);
}

/* Release 1.0.0 stored a library as one module, after this header. */
Test(link, a_library_in_the_first_form_of_binary_still_links) {
    struct {
        char magic[8];
        uint32_t version;
        uint16_t type, divides_exactly;
        uint32_t constant_count, options_size;
        uint64_t code_size;
    } header = {"AmbiSPV", 1, CL_PROGRAM_BINARY_TYPE_LIBRARY, 0, 0, 0, library_spv_size};
    size_t size = sizeof header + library_spv_size;
    unsigned char *binary = malloc(size);
    memcpy(mempcpy(binary, &header, sizeof header), library_spv, library_spv_size);
    cl_program old = clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    cr_assert_eq(result_of(linked(caller(), kept(old)), "caller"), CALLER_RESULT);
}

Test(link, link_once_definitions_may_repeat) {
    cl_program both = link_expecting(CL_SUCCESS, "-create-library", exporting("answer", "LinkOnceODR", "%int", 42),
                                     exporting("answer", "LinkOnceODR", "%int", 42));
    cr_assert_eq(result_of(linked(asking(), both), "ask"), 42);
}

Test(link, failures_name_the_symbol) {
    assert_link_fails(asking(), NULL, "'answer' is used");
    assert_link_fails(asking(), exporting("answer", "Export", "%long", 1), "'answer' different types");
    assert_link_fails(exporting("answer", "Export", "%int", 1), exporting("answer", "Export", "%int", 2),
                      "'answer' is defined twice");
    assert_link_fails(asking(), asking(), "'ask' is defined twice");
}

Test(link, an_input_has_to_be_compiled) {
    cr_assert_null(link_expecting(CL_INVALID_OPERATION, NULL, caller(), load(library_spv, library_spv_size)));
}

Test(link, an_input_has_to_be_of_the_same_context) {
    cl_program foreign = library();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cr_assert_null(link_expecting(CL_INVALID_CONTEXT, NULL, caller(), foreign));
}

Test(link, wrong_options_are_refused) {
    cr_assert_null(link_expecting(CL_INVALID_LINKER_OPTIONS, "-enable-link-options", caller(), library()));
    cr_assert_null(link_expecting(CL_INVALID_LINKER_OPTIONS, "-create-library -no-such-option", library(), NULL));
}

Test(link, every_standard_link_option_is_taken) {
    static const char options[] = "-create-library -enable-link-options -cl-denorms-are-zero -cl-no-signed-zeros "
                                  "-cl-no-signed-zeroes -cl-unsafe-math-optimizations -cl-finite-math-only "
                                  "-cl-fast-relaxed-math -cl-no-subgroup-ifp";
    cl_program archive = link_expecting(CL_SUCCESS, options, library(), NULL);
    cl_program program = link_expecting(CL_SUCCESS, strstr(options, "-cl-"), caller(), archive);
    cr_assert_eq(result_of(program, "caller"), CALLER_RESULT);

    cl_program source = compiled(load_source("kernel void from_source(global int *out) { *out = 3; }"));
    archive = link_expecting(CL_SUCCESS, options, compiled(load_specialisable("show")), source);
    cr_expect_eq(binary_type(archive), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cr_expect_eq(result_of(link_expecting(CL_SUCCESS, "-cl-no-signed-zeroes", archive, NULL), "from_source"), 3);
}

Test(link, what_is_linked_or_stored_for_linking_can_be_built) {
    cl_program object = compiled(load_specialisable("show"));
    cr_expect_eq(result_of(built(linked(object, NULL)), "show"), 5);
    cr_expect_eq(result_of(built(reloaded_from_binary(object)), "show"), 5);
}

Test(link, a_build_keeps_the_options_of_the_link) {
    cl_program program = built(link_expecting(CL_SUCCESS, "-cl-finite-math-only", caller(), library()));
    cr_expect(driver_was_given(program, "caller", "-cl-finite-math-only"));
}

Test(link, a_build_leaves_a_program_with_opencl_c_whole) {
    cl_program source = compiled(load_source("kernel void from_source(global int *out) { *out = 3; }"));
    cl_program object = compiled(load_specialisable("show"));
    cl_program archive = link_expecting(CL_SUCCESS, "-create-library", object, source);
    cr_expect_eq(clBuildProgram(archive, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);

    cl_program program = built(linked(object, source)), stored = built(reloaded_from_binary(program));
    cr_expect(result_of(program, "from_source") == 3 && result_of(program, "show") == 5);
    cr_expect(result_of(stored, "from_source") == 3 && result_of(stored, "show") == 5);
    cr_expect_eq(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION, "it has kernels");
}

Test(link, modules_and_opencl_c_share_a_program) {
    cl_program source = compiled(load_source("kernel void from_source(global int *out) { *out = 3; }"));
    cl_program program = linked(compiled(load_specialisable("not a name")), source);
    cr_assert_eq(result_of(program, "from_source"), 3);
    cr_assert_eq(result_of(program, "not a name"), 5);
}
