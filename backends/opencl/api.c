#include "backends/opencl/api.h"

#include "base/numbers.h"
#include "base/os.h"

opencl_api cl;

/* The command `oclgrind` loads this ahead of the program, to stand in for the loader. */
#define OCLGRIND_LIBRARY "liboclgrind-rt.so"

const char *opencl_find_tool(void) {
    return os_library_is_loaded(OCLGRIND_LIBRARY) ? "Oclgrind" : NULL;
}

ambi_status opencl_load(void) {
    static const struct {
        const char *name;
        void *slot;
    } functions[] = {
#define ROW(name) {"cl" #name, &cl.name},
        OPENCL_FUNCTIONS(ROW)
#undef ROW
    };

    const char *reason = NULL;
    void *loader = os_library_open(opencl_find_tool() ? OCLGRIND_LIBRARY : OS_OPENCL_LOADER, &reason);
    if (!loader)
        return fail(AMBI_ERROR_NO_DEVICE, "the loader is not installed (%s); %s", reason,
                    OS_ADVICE("on Debian it is ocl-icd-libopencl1", "it comes with a GPU's driver"));
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!os_library_find(loader, functions[i].name, functions[i].slot))
            return fail(AMBI_ERROR_NO_DEVICE, OS_OPENCL_LOADER " lacks %s; install a loader for OpenCL 1.2 or later",
                        functions[i].name);
#define FIND(name) os_library_find(loader, "cl" #name, &cl.name);
    OPENCL_LATER_FUNCTIONS(FIND)
#undef FIND
    return AMBI_OK;
}

/* NVIDIA's own code for a kernel that faulted. */
enum { NVIDIA_ILLEGAL_ACCESS = -9999 };

#define CODE(name) #name, name
static const struct {
    const char *name;
    cl_int code;
    ambi_status status;
} codes[] = {
    {CODE(CL_DEVICE_NOT_AVAILABLE), AMBI_ERROR_NO_DEVICE},
    {CODE(CL_COMPILER_NOT_AVAILABLE), AMBI_ERROR_UNSUPPORTED},
    {CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE), AMBI_ERROR_OUT_OF_DEVICE_MEMORY},
    {CODE(CL_OUT_OF_RESOURCES), AMBI_ERROR_OUT_OF_DEVICE_MEMORY},
    {CODE(CL_OUT_OF_HOST_MEMORY), AMBI_ERROR_OUT_OF_HOST_MEMORY},
    {CODE(CL_PROFILING_INFO_NOT_AVAILABLE), AMBI_ERROR_UNSUPPORTED},
    {CODE(CL_IMAGE_FORMAT_NOT_SUPPORTED), AMBI_ERROR_UNSUPPORTED},
    {CODE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR), AMBI_ERROR_UNSUPPORTED},
    {CODE(CL_INVALID_IMAGE_SIZE), AMBI_ERROR_UNSUPPORTED},
    {CODE(CL_BUILD_PROGRAM_FAILURE), AMBI_ERROR_BUILD_FAILED},
    {CODE(CL_INVALID_BINARY), AMBI_ERROR_BUILD_FAILED},
    {CODE(CL_INVALID_BUILD_OPTIONS), AMBI_ERROR_BUILD_FAILED},
    {CODE(CL_INVALID_PROGRAM_EXECUTABLE), AMBI_ERROR_BUILD_FAILED},
    {CODE(CL_INVALID_KERNEL_NAME), AMBI_ERROR_BUILD_FAILED},
    {CODE(CL_INVALID_KERNEL_DEFINITION), AMBI_ERROR_BUILD_FAILED},
    {CODE(CL_INVALID_PROGRAM), AMBI_ERROR_BUILD_FAILED},
    {CODE(CL_COMPILE_PROGRAM_FAILURE), AMBI_ERROR_BUILD_FAILED},
    {CODE(CL_LINK_PROGRAM_FAILURE), AMBI_ERROR_BUILD_FAILED},
    {CODE(CL_INVALID_BUFFER_SIZE), AMBI_ERROR_OUT_OF_DEVICE_MEMORY},
    {CODE(CL_INVALID_WORK_GROUP_SIZE), AMBI_ERROR_INVALID_ARGUMENT},
    {CODE(CL_INVALID_WORK_ITEM_SIZE), AMBI_ERROR_INVALID_ARGUMENT},
    {CODE(CL_INVALID_GLOBAL_WORK_SIZE), AMBI_ERROR_INVALID_ARGUMENT},
    {CODE(CL_INVALID_GLOBAL_OFFSET), AMBI_ERROR_INVALID_ARGUMENT},
    {CODE(CL_INVALID_DEVICE), AMBI_ERROR_INVALID_ARGUMENT}, /* it is not in the context that was adopted */
    {CODE(CL_INVALID_CONTEXT), AMBI_ERROR_INVALID_ARGUMENT},
    {CODE(CL_MEM_COPY_OVERLAP), AMBI_ERROR_INVALID_ARGUMENT}, /* of two adopted buffers */
    {CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST), AMBI_ERROR_DEVICE_LOST},
    {CODE(CL_INVALID_COMMAND_QUEUE), AMBI_ERROR_DEVICE_LOST}, /* what a good queue becomes after a fault */
    {CODE(NVIDIA_ILLEGAL_ACCESS), AMBI_ERROR_DEVICE_LOST},
    {CODE(CL_MAP_FAILURE), AMBI_ERROR_DRIVER},
    {CODE(CL_INVALID_VALUE), AMBI_ERROR_DRIVER},
    {CODE(CL_INVALID_MEM_OBJECT), AMBI_ERROR_DRIVER},
    {CODE(CL_MISALIGNED_SUB_BUFFER_OFFSET), AMBI_ERROR_DRIVER},
    {CODE(CL_INVALID_ARG_VALUE), AMBI_ERROR_DRIVER},
    {CODE(CL_INVALID_ARG_SIZE), AMBI_ERROR_DRIVER},
    {CODE(CL_INVALID_KERNEL_ARGS), AMBI_ERROR_DRIVER},
    {CODE(CL_INVALID_OPERATION), AMBI_ERROR_DRIVER},
};

ambi_status opencl_failure(const char *call, cl_int code) {
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (codes[i].code == code) return fail(codes[i].status, "%s failed: %s (%d)", call, codes[i].name, code);
    return fail(AMBI_ERROR_DRIVER, "%s failed with OpenCL error %d", call, code);
}
