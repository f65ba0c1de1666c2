/* The OpenCL loader's entry points, and what its error codes mean. */
#ifndef AMBI_BACKENDS_OPENCL_API_H
#define AMBI_BACKENDS_OPENCL_API_H

#include "base/error.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>

/* OpenCL 1.2, which every loader has. */
/* clang-format off */
#define OPENCL_FUNCTIONS(X)                                                                                            \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) X(GetExtensionFunctionAddressForPlatform)    \
    X(CreateContext) X(ReleaseContext) X(CreateCommandQueue) X(ReleaseCommandQueue) X(Flush) X(Finish)                 \
    X(CreateBuffer) X(CreateSubBuffer) X(CreateImage) X(ReleaseMemObject) X(CreateSampler) X(ReleaseSampler)           \
    X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(GetProgramInfo) X(GetProgramBuildInfo)     \
    X(ReleaseProgram) X(CreateKernel) X(GetKernelWorkGroupInfo) X(SetKernelArg) X(ReleaseKernel)                       \
    X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueCopyBuffer) X(EnqueueFillBuffer)       \
    X(EnqueueReadBufferRect) X(EnqueueWriteBufferRect) X(EnqueueCopyBufferRect) X(EnqueueReadImage)                    \
    X(EnqueueWriteImage) X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) X(EnqueueMigrateMemObjects)                      \
    X(EnqueueMarkerWithWaitList) X(EnqueueBarrierWithWaitList) X(CreateUserEvent) X(SetUserEventStatus)                \
    X(WaitForEvents) X(GetEventInfo) X(GetEventProfilingInfo) X(ReleaseEvent)                                          \
    X(RetainContext) X(RetainCommandQueue) X(RetainMemObject) X(GetCommandQueueInfo) X(GetMemObjectInfo)

/* Of OpenCL 2.0 and later. Each is NULL if the loader lacks it. */
#define OPENCL_LATER_FUNCTIONS(X)                                                                                      \
    X(SVMAlloc) X(SVMFree) X(SetKernelExecInfo) X(CreateProgramWithIL) X(CreateBufferWithProperties)
/* clang-format on */

typedef struct {
#define DECLARE(name) __typeof__(&cl##name) name; /* NOLINT(bugprone-macro-parentheses): a member's name */
    OPENCL_FUNCTIONS(DECLARE)
    OPENCL_LATER_FUNCTIONS(DECLARE)
#undef DECLARE
} opencl_api;

/* Written once, by opencl_load(). */
extern opencl_api cl;

const char *opencl_find_tool(void);
ambi_status opencl_load(void);

/* Sets the message, naming the call and the code. */
ambi_status opencl_failure(const char *call, cl_int code) COLD;

static inline ambi_status opencl_check(const char *call, cl_int code) {
    return code == CL_SUCCESS ? AMBI_OK : opencl_failure(call, code);
}

/* CL_CALL(Finish, queue) calls clFinish(queue), and gives an ambi_status. */
#define CL_CALL(name, ...) opencl_check("cl" #name, cl.name(__VA_ARGS__))

#endif
