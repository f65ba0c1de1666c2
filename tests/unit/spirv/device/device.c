/* Builds and launches what the translator emits, with plain OpenCL. */
#include "tests/unit/spirv/device/device.h"
#include "backends/opencl/target.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 8, MOST_ARGUMENTS = 16 };

static struct {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    spirv_target target;
} device;

static bool is_set(const char *variable, const char *value) {
    const char *found = getenv(variable);
    return found && strcmp(found, value) == 0;
}

static void open_device(void) {
    if (device.id) return;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    cr_assert_eq(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count), CL_SUCCESS, "there is no OpenCL driver");
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS && !device.id; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device.id, NULL);
    if (!device.id) cr_assert_eq(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device.id, NULL), CL_SUCCESS);

    char name[256] = "";
    clGetDeviceInfo(device.id, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    cr_log_info("on %s", name);
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, NULL);
    device.queue = clCreateCommandQueue(device.context, device.id, 0, NULL);
    cr_assert_not_null(device.queue);
    device.target = opencl_describe_target((device_queries){clGetDeviceInfo, clGetPlatformInfo, device.id});
    if (is_set("AMBI_TEST_BARE", "1"))
        device.target.features &=
            SPIRV_FEATURE_FP64 | SPIRV_FEATURE_INT64_ATOMICS | SPIRV_FEATURE_IMAGES | SPIRV_FEATURE_3D_IMAGE_WRITES;
}

const spirv_target *device_target(void) {
    open_device();
    return &device.target;
}

bool device_is_native(void) {
    return is_set("AMBI_SPIRV", "native");
}

cl_context device_context(void) {
    open_device();
    return device.context;
}

cl_command_queue device_queue(void) {
    open_device();
    return device.queue;
}

static void keep_copy(const spirv_output *output) {
    FILE *file = getenv("AMBI_TEST_OUTPUT") ? fopen(getenv("AMBI_TEST_OUTPUT"), "wb") : NULL;
    if (!file) return;
    fwrite(output->code, 1, output->size, file);
    fclose(file);
}

/* Lets another driver run the rest of what NVIDIA's would get. An x86 assembler takes some PTX for something else. */
static const char *with_c_for_ptx(const char *code) {
    static const struct {
        const char *ptx, *c;
    } stand_ins[] = {{"lanemask_eq", "own = 1;"},
                     {"lanemask_lt", "below = 0;"},
                     {"cvt.u16", "low = value;"},
                     {"mul.rn", "product = a * b;"},
                     {"pmevent", ""}};
    test_text text;
    text_open(&text);
    char *rest = keep(strdup(code));
    for (const char *line; (line = strsep(&rest, "\n"));) {
        for (size_t i = 0; i < LENGTH(stand_ins); i++)
            if (strstr(line, stand_ins[i].ptx)) line = stand_ins[i].c;
        cr_assert_null(strstr(line, "__asm__"), "nothing stands in for %s", line);
        fprintf(text.file, "%s\n", line);
    }
    return text_close(&text);
}

static void run_entry(const test_program *program, const char *name, test_range range, const test_argument *arguments,
                      size_t count);

test_program build_exactly(test_binary binary, spirv_options options) {
    test_program built = {0};
    spirv_error error;
    cr_assert_eq(spirv_read(binary.bytes, binary.size, &built.module, &error), SPIRV_OK, "%s", error.message);
    options.watcher = &checking_watcher;
    cr_assert_eq(spirv_emit(built.module, &options, &built.output, &error), SPIRV_OK, "%s", error.message);

    const spirv_output *output = built.output;
    keep_copy(output);
    bool lacks_ptx = options.target->dialect == SPIRV_DIALECT_PTX && device.target.dialect != SPIRV_DIALECT_PTX;
    const char *code = lacks_ptx ? with_c_for_ptx(output->code) : output->code;
    built.program = options.format == SPIRV_FORMAT_BINARY
                        ? clCreateProgramWithIL(device.context, code, output->size, NULL)
                        : clCreateProgramWithSource(device.context, 1, &code, NULL, NULL);
    cr_assert_not_null(built.program);
    if (clBuildProgram(built.program, 0, NULL, output->build_options, NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(built.program, device.id, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
        cr_assert_fail("the driver refused the output: %.2000s", log);
    }
    if (output->variables.size)
        built.variables = clCreateBuffer(device.context, CL_MEM_COPY_HOST_PTR, output->variables.size,
                                         keep(spirv_copy_variables(&output->variables)), NULL);
    if (output->setup.entry) run_entry(&built, output->setup.entry, RANGE(1, 1), NULL, 0);
    return built;
}

test_program build_with(test_binary binary, spirv_options options) {
    options.target = device_target();
    options.format = device_is_native() ? SPIRV_FORMAT_BINARY : SPIRV_FORMAT_OPENCL_C;
    options.variables = true;
    return build_exactly(binary, options);
}

test_program build(test_binary binary) {
    return build_with(binary, (spirv_options){0});
}

void release(test_program *program) {
    if (program->variables) clReleaseMemObject(program->variables);
    clReleaseProgram(program->program);
    spirv_output_free(program->output);
    spirv_module_free(program->module);
}

const spirv_emitted_kernel *emitted(const test_program *program, const char *kernel) {
    const spirv_reflection *reflection = spirv_reflect(program->module);
    uint32_t index = 0;
    while (index < reflection->kernel_count && strcmp(reflection->kernels[index].name, kernel) != 0) index++;
    cr_assert_lt(index, reflection->kernel_count, "there is no kernel %s", kernel);
    return &program->output->kernels[index];
}

static void run_entry(const test_program *program, const char *name, test_range range, const test_argument *arguments,
                      size_t count) {
    cl_kernel kernel = clCreateKernel(program->program, name, NULL);
    cr_assert_not_null(kernel, "the driver has no kernel %s", name);

    cl_mem buffers[MOST_ARGUMENTS] = {0};
    for (cl_uint i = 0; i < count; i++) {
        test_argument given = arguments[i];
        if (given.kind == TEST_BUFFER) {
            buffers[i] = clCreateBuffer(device.context, CL_MEM_COPY_HOST_PTR, given.size, given.data, NULL);
            given = VALUE(buffers[i]);
        }
        cr_assert_eq(clSetKernelArg(kernel, i, given.size, given.data), CL_SUCCESS, "argument %u of %s", i, name);
    }
    if (program->variables)
        cr_assert_eq(clSetKernelArg(kernel, (cl_uint)count, sizeof(cl_mem), &program->variables), CL_SUCCESS);
    cr_assert_eq(clEnqueueNDRangeKernel(device.queue, kernel, 2, NULL, range.global, range.local, 0, NULL, NULL),
                 CL_SUCCESS);
    cr_assert_eq(clFinish(device.queue), CL_SUCCESS);

    for (size_t i = 0; i < count; i++) {
        if (!buffers[i]) continue;
        cr_assert_eq(clEnqueueReadBuffer(device.queue, buffers[i], CL_TRUE, 0, arguments[i].size, arguments[i].data, 0,
                                         NULL, NULL),
                     CL_SUCCESS);
        clReleaseMemObject(buffers[i]);
    }
    clReleaseKernel(kernel);
}

void run_with(const test_program *program, const char *name, test_range range, const test_argument *arguments,
              size_t count) {
    const spirv_emitted_kernel *found = emitted(program, name);
    cr_assert_not_null(found->entry, "%s %s", name, found->refusal);
    run_entry(program, found->entry, range, arguments, count);
}
