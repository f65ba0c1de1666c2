/* Addresses that stay good beyond a launch, by whichever means the driver has. docs/memory.md compares them. */
#include "backends/opencl/opencl.h"

#include <string.h>

/* cl_ext_buffer_device_address, which Debian 12's headers lack. */
enum { MEM_PRIVATE_ADDRESS = 0x5000, MEM_ADDRESS = 0x5001, KERNEL_DEVICE_POINTERS = 0x5002 };

/* ---- Allocating ---- */

/* SVM can fail in an application's context that has other devices too. Its buffers then have no addresses. */
ambi_status opencl_addresses_open(opencl_context *context, bool is_adopted) {
    os_mutex_init(&context->probe.lock);
    context->addressing = context->device->addressing;
    if (context->addressing != ADDRESSING_SVM) return AMBI_OK;
    context->spare_svm = cl.SVMAlloc(context->handle, CL_MEM_READ_WRITE, 1, 0);
    if (!context->spare_svm && !is_adopted) return fail(AMBI_ERROR_OUT_OF_DEVICE_MEMORY, "clSVMAlloc failed");
    if (!context->spare_svm) context->addressing = ADDRESSING_NONE;
    return AMBI_OK;
}

void opencl_addresses_close(opencl_context *context) {
    if (context->probe.kernel) cl.ReleaseKernel(context->probe.kernel);
    if (context->probe.answer) cl.ReleaseMemObject(context->probe.answer);
    if (context->spare_svm) cl.SVMFree(context->handle, context->spare_svm);
    os_mutex_destroy(&context->probe.lock);
}

/* A buffer that is made over SVM has that memory for its storage, so all other calls can go on taking a cl_mem. */
static ambi_status create_over_svm(opencl_context *context, size_t size, cl_mem *buffer) {
    void *svm = cl.SVMAlloc(context->handle, CL_MEM_READ_WRITE, size, 0);
    if (!svm) return fail(AMBI_ERROR_OUT_OF_DEVICE_MEMORY, "clSVMAlloc failed");
    ambi_status status = opencl_create_buffer(context, CL_MEM_USE_HOST_PTR, size, svm, buffer);
    if (status != AMBI_OK) cl.SVMFree(context->handle, svm);
    return status;
}

ambi_status opencl_create_with_address(opencl_context *context, cl_mem_flags flags, size_t size, cl_mem *buffer) {
    if (context->addressing == ADDRESSING_SVM) return create_over_svm(context, size, buffer);
    if (context->addressing != ADDRESSING_EXTENSION) return opencl_create_buffer(context, flags, size, NULL, buffer);
    const cl_mem_properties properties[] = {MEM_PRIVATE_ADDRESS, CL_TRUE, 0};
    cl_int code;
    *buffer = cl.CreateBufferWithProperties(context->handle, properties, CL_MEM_READ_WRITE | flags, size, NULL, &code);
    return opencl_check("clCreateBufferWithProperties", code);
}

void opencl_deallocate(backend_context *context, backend_memory *allocation) {
    opencl_context *self = opencl_context_of(context);
    void *svm = NULL;
    if (self->addressing == ADDRESSING_SVM)
        cl.GetMemObjectInfo((cl_mem)allocation, CL_MEM_HOST_PTR, sizeof svm, &svm, NULL);
    cl.ReleaseMemObject((cl_mem)allocation);
    if (svm) cl.SVMFree(self->handle, svm);
}

/* ---- The probe: a kernel that reports where a buffer lies ---- */

static ambi_status build_probe(opencl_context *context) {
    static const char source[] =
        "kernel void probe(global ulong *answer, global const char *buffer) { *answer = (ulong)buffer; }";
    if (context->probe.kernel) return AMBI_OK;
    if (!context->probe.answer)
        TRY(opencl_create_buffer(context, opencl_eager_flag(context), sizeof(cl_ulong), NULL, &context->probe.answer));
    backend_program *program;
    backend_code code = {BACKEND_CODE_OPENCL_C, source, strlen(source), .options = ""};
    TRY(opencl_program_build((backend_context *)context, &code, &program));
    cl_int result;
    context->probe.kernel = cl.CreateKernel((cl_program)program, "probe", &result);
    cl.ReleaseProgram((cl_program)program);
    return opencl_check("clCreateKernel", result);
}

ambi_status opencl_expect_addresses(opencl_context *context) {
    if (context->addressing != ADDRESSING_PROBE) return AMBI_OK;
    os_lock(&context->probe.lock);
    ambi_status status = build_probe(context);
    os_unlock(&context->probe.lock);
    return status;
}

static ambi_status run_probe(opencl_context *context, cl_mem buffer, uint64_t *address) {
    TRY(build_probe(context));
    const size_t one = 1;
    TRY(CL_CALL(SetKernelArg, context->probe.kernel, 0, sizeof(cl_mem), &context->probe.answer));
    TRY(CL_CALL(SetKernelArg, context->probe.kernel, 1, sizeof(cl_mem), &buffer));
    TRY(CL_CALL(EnqueueNDRangeKernel, context->service, context->probe.kernel, 1, NULL, &one, &one, 0, NULL, NULL));
    return opencl_check_wait("clEnqueueReadBuffer",
                             cl.EnqueueReadBuffer(context->service, context->probe.answer, CL_TRUE, 0, sizeof *address,
                                                  address, 0, NULL, NULL));
}

static ambi_status probe(opencl_context *context, cl_mem buffer, uint64_t *address) {
    os_lock(&context->probe.lock);
    ambi_status status = run_probe(context, buffer, address);
    os_unlock(&context->probe.lock);
    return status;
}

/* ---- Finding ---- */

static ambi_status refuse_foreign(const char *remedy) {
    return fail(AMBI_ERROR_UNSUPPORTED,
                "this driver gives no address for a cl_mem that is not %s, nor for memory that it wraps in place; copy "
                "the contents to a buffer from ambi_buffer_create()",
                remedy);
}

/* A CPU's kernels see the host's own addresses, of any memory. */
static ambi_status find_in_svm(opencl_context *context, cl_mem buffer, uint64_t *address) {
    cl_mem_flags flags;
    void *host;
    cl_bool is_svm = CL_FALSE;
    bool is_cpu = context->device->type == AMBI_DEVICE_CPU;
    TRY(CL_CALL(GetMemObjectInfo, buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    if (is_cpu && !(flags & CL_MEM_USE_HOST_PTR)) return probe(context, buffer, address);
    if (!is_cpu) TRY(CL_CALL(GetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER, sizeof is_svm, &is_svm, NULL));
    if (!is_cpu && !is_svm) return refuse_foreign("made over SVM");
    TRY(CL_CALL(GetMemObjectInfo, buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL));
    *address = (uintptr_t)host;
    return AMBI_OK;
}

/* In a context of several devices the answer is a list, which does not fit. */
static ambi_status find_by_extension(cl_mem buffer, uint64_t *address) {
    cl_int code = cl.GetMemObjectInfo(buffer, MEM_ADDRESS, sizeof *address, address, NULL);
    if (code == CL_INVALID_OPERATION || code == CL_INVALID_MEM_OBJECT || code == CL_INVALID_VALUE)
        return refuse_foreign("made with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, for one device");
    return opencl_check("clGetMemObjectInfo", code);
}

/* Intel's CPU runtime gives a buffer over SVM, and its sub-buffers, a parent that no call accepts. */
static bool is_usable(cl_mem parent) {
    size_t size;
    return parent && cl.GetMemObjectInfo(parent, CL_MEM_SIZE, sizeof size, &size, NULL) != CL_INVALID_MEM_OBJECT;
}

/* Drivers differ in what they answer for a sub-buffer, so its parent is asked. */
ambi_status opencl_find_address(backend_context *context, backend_memory *memory, uint64_t *address) {
    opencl_context *self = opencl_context_of(context);
    cl_mem whole;
    size_t offset = 0;
    TRY(CL_CALL(GetMemObjectInfo, (cl_mem)memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &whole, NULL));
    if (is_usable(whole))
        TRY(CL_CALL(GetMemObjectInfo, (cl_mem)memory, CL_MEM_OFFSET, sizeof offset, &offset, NULL));
    else
        whole = (cl_mem)memory;
    uint64_t start = 0;
    switch (self->addressing) {
    case ADDRESSING_SVM: TRY(find_in_svm(self, whole, &start)); break;
    case ADDRESSING_EXTENSION: TRY(find_by_extension(whole, &start)); break;
    case ADDRESSING_PROBE: TRY(probe(self, whole, &start)); break;
    default: return fail(AMBI_ERROR_UNSUPPORTED, "the driver gives no SVM in this cl_context");
    }
    *address = start + offset;
    return AMBI_OK;
}

/* ---- Kernels that follow pointers ---- */

/* A list of SVM cannot be empty, and the kernel's last one may name memory that has gone. */
ambi_status opencl_name_allocations(backend_context *context, backend_kernel *kernel, const uint64_t *addresses,
                                    size_t count) {
    const opencl_context *self = opencl_context_of(context);
    if (self->addressing == ADDRESSING_NONE) return AMBI_OK;
    if (self->addressing == ADDRESSING_EXTENSION)
        return CL_CALL(SetKernelExecInfo, (cl_kernel)kernel, KERNEL_DEVICE_POINTERS, count * sizeof *addresses,
                       count ? addresses : NULL);
    return CL_CALL(SetKernelExecInfo, (cl_kernel)kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                   (count ? count : 1) * sizeof(void *), count ? (const void *)addresses : &self->spare_svm);
}
