/* The inside of the OpenCL runner, which other runners build on. */
#ifndef AMBI_BENCH_RUNNERS_OPENCL_H
#define AMBI_BENCH_RUNNERS_OPENCL_H

#include "bench/runners/runner.h"

#include <CL/cl.h>

/* clang-format off */
#define OPENCL_FUNCTIONS(X) \
    X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) X(clCreateKernel) \
    X(clCreateProgramWithSource) X(clEnqueueMapBuffer) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) \
    X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer) X(clFinish) X(clFlush) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clGetPlatformIDs) X(clGetProgramBuildInfo) X(clReleaseCommandQueue) X(clReleaseContext) X(clReleaseEvent) \
    X(clReleaseKernel) X(clReleaseMemObject) X(clReleaseProgram) X(clSetKernelArg) X(clWaitForEvents)
/* clang-format on */

typedef struct {
    runner base;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    OPENCL_FUNCTIONS(FUNCTION_POINTER)
} opencl_state;

static inline opencl_state *opencl_of(runner *base) {
    return (opencl_state *)base;
}

/* For a function whose runner is called `base`. */
#define TRY(function, ...) runner_check(base, #function, opencl_of(base)->function(__VA_ARGS__))

#endif
