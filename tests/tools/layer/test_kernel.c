/* Kernels from SPIR-V: names, arguments and lifetimes are the module's, whatever was printed. */
#include "tests/tools/layer/fixture.h"

#include "basic.spv.h"
#include "constructed.spv.h"
#include "in_place.spv.h"
#include "leftovers.spv.h"
#include "state.spv.h"

TestSuite(kernel, .init = open_pocl);

static cl_program program_of(cl_kernel kernel) {
    cl_program program;
    assert_cl(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    return program;
}

static cl_uint context_references(void) {
    cl_uint references;
    assert_cl(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, NULL));
    return references;
}

Test(kernel, keeps_its_program_and_then_frees_everything) {
    cl_uint references_before = context_references();
    cl_program program = built(load(state_spv, state_spv_size));
    cl_kernel kernel = kernel_of(program, "accumulate");
    cr_assert_eq(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    assert_cl(clReleaseProgram(program));

    cl_int status;
    cl_kernel clone = clCloneKernel(kernel, &status);
    assert_cl(status);
    assert_cl(clRetainKernel(clone));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseKernel(clone));
    cr_assert_eq(program_of(clone), program);
    size_t size;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &size));
    cr_assert_eq(size, state_spv_size);

    assert_cl(clReleaseKernel(clone));
    cr_assert_eq(context_references(), references_before);
}

Test(kernel, any_name_survives) {
    static const char name[] = "for(x) 1";
    cl_program program = built(load_specialisable(name));
    char text[64];
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    cr_assert_str_eq(text, name);

    cl_kernel kernel;
    cl_uint count;
    assert_cl(clCreateKernelsInProgram(program, 1, &kernel, &count));
    cr_assert_eq(count, 1);
    cr_assert_eq(program_of(kernel), program);
    assert_cl(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof text, text, NULL));
    cr_assert_str_eq(text, name);
    cr_assert_eq(run(kernel_of(program, name), 1).at[0], 5);
}

Test(kernel, describes_its_arguments) {
    static const struct {
        const char *name, *type;
        cl_kernel_arg_address_qualifier space;
    } expected[] = {
        {"in", "float*", CL_KERNEL_ARG_ADDRESS_GLOBAL},
        {"table", "int*", CL_KERNEL_ARG_ADDRESS_CONSTANT},
        {"scratch", "float*", CL_KERNEL_ARG_ADDRESS_LOCAL},
        {"scale", "float4", CL_KERNEL_ARG_ADDRESS_PRIVATE},
    };
    cl_kernel kernel = kernel_of(built(load(basic_spv, basic_spv_size)), "described");
    char text[64];
    for (cl_uint i = 0; i < sizeof expected / sizeof *expected; i++) {
        assert_cl(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
        cr_expect_str_eq(text, expected[i].name);
        assert_cl(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
        cr_expect_str_eq(text, expected[i].type);
        cl_kernel_arg_address_qualifier space;
        assert_cl(clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
        cr_expect_eq(space, expected[i].space);
    }
    cl_kernel_arg_type_qualifier qualifiers;
    assert_cl(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL));
    cr_expect_eq(qualifiers, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
    cr_expect_eq(clGetKernelArgInfo(kernel, 5, CL_KERNEL_ARG_NAME, sizeof text, text, NULL), CL_INVALID_ARG_INDEX);
}

static cl_int accumulate(cl_program program, cl_int amount) {
    cl_kernel kernel = kernel_of(program, "accumulate");
    assert_cl(clSetKernelArg(kernel, 1, sizeof amount, &amount));
    cl_int total = run(kernel, 1).at[0];
    assert_cl(clReleaseKernel(kernel));
    return total;
}

Test(kernel, program_variables_last_as_long_as_the_build) {
    cl_program program = built(load(state_spv, state_spv_size));
    cr_assert_eq(accumulate(program, 1), 41);
    cr_assert_eq(accumulate(program, 2), 43);
    cr_assert_eq(accumulate(built(reloaded_from_binary(program)), 5), 45);
    cr_assert_eq(accumulate(built(program), 1), 41);
}

static void expect_constructed(cl_program program) {
    cl_kernel kernel = kernel_of(program, "take");
    cr_expect_arr_eq(run(kernel, 1).at, ((results){{6, 120, 4}}).at, sizeof(results));
    cr_expect_arr_eq(run(kernel, 1).at, ((results){{7, 121, 4}}).at, sizeof(results));
    assert_cl(clReleaseKernel(kernel));

    cl_bool has_constructors;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, sizeof has_constructors,
                               &has_constructors, NULL));
    cr_expect(has_constructors);
    size_t size;
    assert_cl(
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof size, &size, NULL));
    cr_expect_geq(size, sizeof(cl_int[4]));
}

Test(kernel, globals_are_constructed_by_each_build_and_link) {
    cl_program program = built(load(constructed_spv, constructed_spv_size));
    expect_constructed(program);
    expect_constructed(built(reloaded_from_binary(program)));
    expect_constructed(built(program));

    cl_program objects[] = {compiled(program), compiled(load_source("kernel void other(void) {}"))};
    cl_int status;
    cl_program linked = clLinkProgram(context, 0, NULL, NULL, 1, objects, NULL, NULL, &status);
    assert_cl(status);
    expect_constructed(linked);
    clLinkProgram(context, 0, NULL, NULL, 2, objects, NULL, NULL, &status);
    cr_expect_eq(status, CL_LINK_PROGRAM_FAILURE);
}

Test(kernel, the_argument_for_program_variables_is_hidden) {
    cl_kernel kernel = kernel_of(built(load(state_spv, state_spv_size)), "accumulate");
    cl_uint count;
    assert_cl(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    cr_assert_eq(count, 2);
    cr_assert_eq(clSetKernelArg(kernel, 2, sizeof(cl_mem), NULL), CL_INVALID_ARG_INDEX);
}

static size_t sub_group_fact(cl_kernel kernel, cl_kernel_sub_group_info name, size_t input) {
    size_t answer;
    assert_cl(clGetKernelSubGroupInfo(kernel, device, name, sizeof input, &input, sizeof answer, &answer, NULL));
    return answer;
}

Test(kernel, sub_group_queries_match_what_runs) {
    enum { ITEMS = 6 };
    cl_kernel kernel = kernel_of(built(load(state_spv, state_spv_size)), "lanes");
    results seen = run(kernel, ITEMS);
    cr_assert_eq(sub_group_fact(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, ITEMS), (size_t)seen.at[0]);
    cr_assert_eq(sub_group_fact(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, ITEMS), (size_t)seen.at[1]);
    cr_assert_eq(sub_group_fact(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3), 3 * (size_t)seen.at[0]);
}

Test(kernel, functions_that_clang_leaves_as_imports_run) {
    cl_program program = built(load(leftovers_spv, leftovers_spv_size));
    const results atomics = {{-1, 0, 0x3f800000, CL_INT_MIN + 1}}, conversions = {{1, -3, 253, 3}};
    cr_expect_arr_eq(run(kernel_of(program, "atomics"), 1).at, atomics.at, sizeof atomics);
    cr_expect_arr_eq(run(kernel_of(program, "conversions"), 1).at, conversions.at, sizeof conversions);
}

Test(kernel, floats_are_compared_and_exchanged_by_their_bits) {
    const results expected = {{0x3f800000, false, true, 0}};
    cl_kernel kernel = kernel_of(built(load(leftovers_spv, leftovers_spv_size)), "exchanges");
    cr_expect_arr_eq(run(kernel, 1).at, expected.at, sizeof expected);
}

Test(kernel, an_image_is_read_and_written_in_place) {
    results texel = {{1, -2, 3, 4}};
    const results expected = {{2, -4, 6, 8}};
    const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
    cl_int status;
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, &texel, &status);
    assert_cl(status);
    cl_kernel kernel = kernel_of(built(load(in_place_spv, in_place_spv_size)), "doubled");
    assert_cl(clSetKernelArg(kernel, 1, sizeof image, &image));
    cr_expect_arr_eq(run(kernel, 1).at, expected.at, sizeof expected);
}

Test(kernel, conversions_in_a_loop_keep_their_saturation_and_rounding) {
    results out = run(kernel_of(built(load(basic_spv, basic_spv_size)), "carried"), 1);
    cr_expect_eq(out.at[0], 127);
    cr_expect_eq(out.at[1], 0x1000002);
}

Test(kernel, nan_and_zero_give_what_the_producer_assumed) {
    const results expected = {{1, 1, 0, 0}};
    cr_expect_arr_eq(run(kernel_of(built(load(basic_spv, basic_spv_size)), "edges"), 1).at, expected.at,
                     sizeof expected);
}
