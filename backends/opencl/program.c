/* Programs and kernels. */
#include "backends/opencl/opencl.h"
#include "backends/opencl/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Before OpenCL 2.1 the function is an extension, and the loader's own would call through an empty slot. A platform may
 * give out the extension's address even if this device lacks it. */
ambi_status opencl_find_il_function(const backend_device *device, opencl_il_function *function) {
    size_t size = 0;
    TRY(CL_CALL(GetDeviceInfo, device->handle, CL_DEVICE_EXTENSIONS, 0, NULL, &size));
    char *extensions = calloc(size + 1, 1);
    if (!extensions) return fail_host_memory();
    ambi_status status = CL_CALL(GetDeviceInfo, device->handle, CL_DEVICE_EXTENSIONS, size, extensions, NULL);
    void *address = opencl_lists_extension(extensions, "cl_khr_il_program")
                        ? cl.GetExtensionFunctionAddressForPlatform(device->driver, "clCreateProgramWithILKHR")
                        : NULL;
    free(extensions);
    TRY(status);
    *function = cl.CreateProgramWithIL;
    if (address) memcpy(function, &address, sizeof *function);
    return AMBI_OK;
}

static ambi_status create_program(opencl_context *context, const backend_code *code, cl_program *program) {
    cl_int result;
    if (code->format == BACKEND_CODE_OPENCL_C) {
        const char *text = code->bytes;
        *program = cl.CreateProgramWithSource(context->handle, 1, &text, &code->size, &result);
        return opencl_check("clCreateProgramWithSource", result);
    }
    if (code->format == BACKEND_CODE_BINARY) {
        cl_device_id device = context->device->handle;
        const unsigned char *binary = code->bytes;
        *program = cl.CreateProgramWithBinary(context->handle, 1, &device, &code->size, &binary, NULL, &result);
        return opencl_check("clCreateProgramWithBinary", result);
    }
    opencl_il_function create;
    TRY(opencl_find_il_function(context->device, &create));
    if (!create) return fail(AMBI_ERROR_BUILD_FAILED, "the OpenCL loader has no clCreateProgramWithIL");
    *program = create(context->handle, code->bytes, code->size, &result);
    ambi_status status = opencl_check("clCreateProgramWithIL", result);
    return result == CL_INVALID_VALUE || result == CL_INVALID_OPERATION ? AMBI_ERROR_BUILD_FAILED : status;
}

static void append_build_log(cl_program program, cl_device_id device) {
    size_t size = 0;
    cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log && cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS && *log)
        error_append("\n%s", log);
    free(log);
}

static ambi_status build(backend_context *context, const backend_code *code, backend_program **program) {
    opencl_context *self = opencl_context_of(context);
    cl_device_id device = self->device->handle;
    cl_program created;
    TRY(create_program(self, code, &created));
    /* By default the language is OpenCL C 1.2, whose groups are uniform anyway. */
    bool promises_uniform = self->device->expects_ragged_groups && strstr(code->options, "-cl-std=");
    char options[256];
    snprintf(options, sizeof options, "%s%s", code->options, promises_uniform ? " -cl-uniform-work-group-size" : "");
    ambi_status status = CL_CALL(BuildProgram, created, 1, &device, options, NULL, NULL);
    if (status != AMBI_OK) {
        append_build_log(created, device);
        cl.ReleaseProgram(created);
        return status;
    }
    *program = (backend_program *)created;
    return AMBI_OK;
}

ambi_status opencl_program_build(backend_context *context, const backend_code *code, backend_program **program) {
    if (!opencl_wants_large_locals(code)) return build(context, code, program);
    backend_program *small;
    TRY(build(context, code, &small));
    void *ptx;
    size_t size;
    ambi_status status = opencl_program_save(context, small, &ptx, &size);
    opencl_program_destroy(context, small);
    TRY(status);
    char *enlarged;
    status = opencl_enlarge_locals(ptx, size, &enlarged);
    free(ptx);
    TRY(status);
    backend_code binary = *code;
    binary.format = BACKEND_CODE_BINARY;
    binary.bytes = enlarged;
    binary.size = strlen(enlarged) + 1;
    status = build(context, &binary, program);
    free(enlarged);
    return status;
}

/* There is an entry for each device of the context, and only the one that the program was built for has a binary. */
ambi_status opencl_program_save(backend_context *context, backend_program *program, void **bytes, size_t *size) {
    (void)context;
    size_t sizes[OPENCL_MAX_DEVICES] = {0}, table_size = 0, index = 0;
    TRY(CL_CALL(GetProgramInfo, (cl_program)program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &table_size));
    while (index < COUNT_OF(sizes) && sizes[index] == 0) index++;
    if (index == COUNT_OF(sizes)) return fail(AMBI_ERROR_UNSUPPORTED, "the driver gives no program binaries");

    void *binaries[OPENCL_MAX_DEVICES] = {0};
    *size = sizes[index];
    *bytes = binaries[index] = malloc(*size);
    if (!*bytes) return fail_host_memory();
    ambi_status status = CL_CALL(GetProgramInfo, (cl_program)program, CL_PROGRAM_BINARIES, table_size, binaries, NULL);
    if (status != AMBI_OK) free(*bytes);
    return status;
}

void opencl_program_destroy(backend_context *context, backend_program *program) {
    (void)context;
    cl.ReleaseProgram((cl_program)program);
}

static ambi_status query_limits(cl_kernel kernel, cl_device_id device, backend_kernel_limits *limits) {
    cl_ulong local_size = 0, private_size = 0;
    TRY(CL_CALL(GetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_size, &local_size,
                NULL));
    cl.GetKernelWorkGroupInfo(kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof private_size, &private_size, NULL);
    *limits =
        (backend_kernel_limits){.local_memory_size = (size_t)local_size, .private_memory_size = (size_t)private_size};
    TRY(CL_CALL(GetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
                &limits->max_group_size, NULL));
    return CL_CALL(GetKernelWorkGroupInfo, kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t),
                   &limits->group_size_multiple, NULL);
}

ambi_status opencl_kernel_create(backend_context *context, backend_program *program, const char *name,
                                 const spirv_kernel *signature, backend_kernel **kernel,
                                 backend_kernel_limits *limits) {
    if (signature && signature->follows_pointers) TRY(opencl_expect_addresses(opencl_context_of(context)));
    cl_int code;
    cl_kernel created = cl.CreateKernel((cl_program)program, name, &code);
    TRY(opencl_check("clCreateKernel", code));
    ambi_status status = query_limits(created, opencl_context_of(context)->device->handle, limits);
    if (status == AMBI_OK)
        *kernel = (backend_kernel *)created;
    else
        cl.ReleaseKernel(created);
    return status;
}

void opencl_kernel_destroy(backend_context *context, backend_kernel *kernel) {
    (void)context;
    cl.ReleaseKernel((cl_kernel)kernel);
}

HOT ambi_status opencl_set_argument(backend_kernel *kernel, uint32_t index, const backend_argument *argument) {
    if (argument->kind == AMBI_ARG_VALUE || argument->kind == AMBI_ARG_LOCAL)
        return CL_CALL(SetKernelArg, (cl_kernel)kernel, index, argument->size, argument->object);
    return CL_CALL(SetKernelArg, (cl_kernel)kernel, index, sizeof argument->object, &argument->object);
}

HOT ambi_status opencl_launch(backend_queue *queue, backend_kernel *kernel, const backend_grid *grid,
                              backend_event **timed) {
    bool has_offset = grid->offset[0] | grid->offset[1] | grid->offset[2];
    return CL_CALL(EnqueueNDRangeKernel, (cl_command_queue)queue, (cl_kernel)kernel, grid->dimensions,
                   has_offset ? grid->offset : NULL, grid->global, grid->group, 0, NULL, (cl_event *)timed);
}
