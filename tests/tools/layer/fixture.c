/* See fixture.h. */
#include "tests/tools/layer/fixture.h"

#include "spirv/ir/spirv_tools.h"

#include <CL/cl_icd.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;

static char text[1 << 16];

void open_driver(const char *vendors) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s", VENDORS, vendors);
    setenv("OCL_ICD_VENDORS", folder, 1);
    setenv("OPENCL_LAYERS", LAYER_PATH, 1);

    cl_int status;
    cr_assert_eq(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS, "the driver in %s does not load", folder);
    assert_cl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    assert_cl(status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    assert_cl(status);
}

void open_pocl(void) {
    open_driver("pocl");
}

cl_program load(const void *code, size_t size) {
    cl_int status;
    cl_program program = clCreateProgramWithIL(context, code, size, &status);
    assert_cl(status);
    return program;
}

cl_program kept(cl_program program) {
    static volatile cl_program programs[16];
    static size_t count;
    cr_assert_lt(count, sizeof programs / sizeof *programs);
    return programs[count++] = program;
}

cl_program load_source(const char *source) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    assert_cl(status);
    return kept(program);
}

cl_program load_assembly(const char *preamble, const char *declarations, const char *functions) {
    char *source;
    cr_assert_gt(asprintf(&source,
                          "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability Int64\n"
                          "OpCapability Pipes OpExtension \"SPV_KHR_linkonce_odr\"\n"
                          "OpMemoryModel Physical64 OpenCL\n%s\n"
                          "%%void = OpTypeVoid %%bool = OpTypeBool %%int = OpTypeInt 32 0 %%long = OpTypeInt 64 0\n"
                          "%%out_type = OpTypePointer CrossWorkgroup %%int\n"
                          "%%kernel_type = OpTypeFunction %%void %%out_type\n%s\n%s",
                          preamble, declarations, functions),
                 0);
    spv_context assembler = spvContextCreate(SPV_ENV_UNIVERSAL_1_2);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    spvTextToBinary(assembler, source, strlen(source), &binary, &diagnostic);
    cr_assert_not_null(binary, "%s", diagnostic ? diagnostic->error : "");
    cl_program program = load(binary->code, binary->wordCount * sizeof *binary->code);
    spvBinaryDestroy(binary);
    spvContextDestroy(assembler);
    free(source);
    return program;
}

cl_program load_specialisable(const char *name) {
    char preamble[256];
    snprintf(preamble, sizeof preamble,
             "OpEntryPoint Kernel %%main \"%s\" OpDecorate %%number SpecId 1 OpDecorate %%flag SpecId 2", name);
    return load_assembly(preamble,
                         "%number = OpSpecConstant %int 5 %flag = OpSpecConstantFalse %bool\n"
                         "%zero = OpConstant %int 0 %one = OpConstant %int 1",
                         "%main = OpFunction %void None %kernel_type %out = OpFunctionParameter %out_type\n"
                         "%start = OpLabel OpStore %out %number\n"
                         "%second = OpPtrAccessChain %out_type %out %one\n"
                         "%truth = OpSelect %int %flag %one %zero OpStore %second %truth OpReturn OpFunctionEnd");
}

cl_program built(cl_program program) {
    cl_int status = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cr_assert_eq(status, CL_SUCCESS, "%d: %s", status, build_text(program, CL_PROGRAM_BUILD_LOG));
    return program;
}

cl_program compiled(cl_program program) {
    assert_cl(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

cl_program reloaded_from_binary(cl_program program) {
    size_t size = 0;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    cr_assert_gt(size, 0);
    unsigned char *binary = malloc(size);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));

    cl_int status, binary_status;
    const unsigned char *bytes = binary;
    cl_program reloaded = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, &binary_status, &status);
    assert_cl(status);
    assert_cl(binary_status);
    free(binary);
    return kept(reloaded);
}

cl_kernel kernel_of(cl_program program, const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    cr_assert_eq(status, CL_SUCCESS, "kernel '%s': %d", name, status);
    return kernel;
}

const char *device_text(cl_device_info name) {
    assert_cl(clGetDeviceInfo(device, name, sizeof text, text, NULL));
    return text;
}

const char *build_text(cl_program program, cl_program_build_info name) {
    assert_cl(clGetProgramBuildInfo(program, device, name, sizeof text, text, NULL));
    return text;
}

cl_program_binary_type binary_type(cl_program program) {
    cl_program_binary_type type;
    assert_cl(clGetProgramBuildInfo(program, device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, NULL));
    return type;
}

bool driver_was_given(cl_program program, const char *name, const char *option) {
    cl_kernel kernel = kernel_of(program, name);
    const cl_icd_dispatch *driver = *(const cl_icd_dispatch *const *)kernel;
    cl_program printed;
    assert_cl(driver->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof printed, &printed, NULL));
    assert_cl(clReleaseKernel(kernel));
    return strstr(build_text(printed, CL_PROGRAM_BUILD_OPTIONS), option) != NULL;
}

results run(cl_kernel kernel, size_t items) {
    results out = {{0}};
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof out, &out, &status);
    assert_cl(status);
    assert_cl(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    assert_cl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, &out, 0, NULL, NULL));
    assert_cl(clReleaseMemObject(buffer));
    return out;
}
