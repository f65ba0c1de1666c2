/* OpenCL by hand: one in-order queue, kernels built from source, arguments set once, and no events. */
#include "bench/runners/opencl.h"

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 64, TEXT_SIZE = 16384 };

static bool find_device(opencl_state *self) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    unsigned twins = 0;
    self->clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint count = 0;
        self->clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count);
        for (cl_uint j = 0; j < count && j < MAX_DEVICES; j++) {
            char name[TEXT_SIZE] = "";
            self->device = devices[j];
            self->clGetDeviceInfo(self->device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
            if (runner_is_device(&self->base, name, &twins)) return true;
        }
    }
    runner_fail(&self->base, "OpenCL lists no device called %s", self->base.device->name);
    return false;
}

static void open_device(runner *base) {
    opencl_state *self = opencl_of(base);
    void *loader = runner_open_library(base, LIBRARY_OPENCL);
#define FIND(name) runner_find_function(base, loader, #name, &self->name);
    OPENCL_FUNCTIONS(FIND)
    if (runner_failed(base) || !find_device(self)) return;

    cl_int code;
    self->context = self->clCreateContext(NULL, 1, &self->device, NULL, NULL, &code);
    if (!runner_check(base, "clCreateContext", code)) return;
    self->queue = self->clCreateCommandQueue(self->context, self->device, 0, &code);
    runner_check(base, "clCreateCommandQueue", code);
}

static void close_device(runner *base) {
    opencl_state *self = opencl_of(base);
    if (self->queue) self->clReleaseCommandQueue(self->queue);
    if (self->context) self->clReleaseContext(self->context);
}

static void *allocate(runner *base, size_t size) {
    opencl_state *self = opencl_of(base);
    cl_int code;
    cl_mem buffer = self->clCreateBuffer(self->context, CL_MEM_READ_WRITE, size, NULL, &code);
    runner_check(base, "clCreateBuffer", code);
    return buffer;
}

static void release(runner *base, void *buffer) {
    TRY(clReleaseMemObject, buffer);
}

static void finish(runner *base) {
    TRY(clFinish, opencl_of(base)->queue);
}

/* Even a blocking write only promises that `source` may be reused. */
static void write_buffer(runner *base, void *buffer, const void *source, size_t size) {
    cl_bool blocking = base->style == STYLE_PLAIN;
    TRY(clEnqueueWriteBuffer, opencl_of(base)->queue, buffer, blocking, 0, size, source, 0, NULL, NULL);
    finish(base);
}

static void read_buffer(runner *base, void *buffer, void *destination, size_t size) {
    cl_bool blocking = base->style == STYLE_PLAIN;
    TRY(clEnqueueReadBuffer, opencl_of(base)->queue, buffer, blocking, 0, size, destination, 0, NULL, NULL);
    if (!blocking) finish(base);
}

/* OpenCL has no call for this, but drivers pin the mapping of such a buffer. */
static pinned_memory pin(runner *base, size_t size) {
    opencl_state *self = opencl_of(base);
    cl_int code;
    cl_mem buffer = self->clCreateBuffer(self->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    if (!runner_check(base, "clCreateBuffer", code)) return (pinned_memory){0};
    void *host = self->clEnqueueMapBuffer(self->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL,
                                          NULL, &code);
    runner_check(base, "clEnqueueMapBuffer", code);
    return (pinned_memory){host, buffer};
}

static void unpin(runner *base, pinned_memory memory) {
    if (!memory.handle) return;
    if (memory.host) TRY(clEnqueueUnmapMemObject, opencl_of(base)->queue, memory.handle, memory.host, 0, NULL, NULL);
    finish(base);
    release(base, memory.handle);
}

static const char *build_options(opencl_state *self, const program *code) {
    char text[TEXT_SIZE] = "";
    self->clGetDeviceInfo(self->device, CL_DEVICE_EXTENSIONS, sizeof text - 1, text, NULL);
    if (!code->uses_sub_groups || !strstr(text, "cl_khr_subgroups")) return code->math_options;
    self->clGetDeviceInfo(self->device, CL_DEVICE_VERSION, sizeof text - 1, text, NULL);
    return strstr(text, "OpenCL 2.") ? "-cl-std=CL2.0 -DSUB_GROUPS" : "-cl-std=CL3.0 -DSUB_GROUPS";
}

static void *load(runner *base, const program *code, size_t producer) {
    (void)producer;
    opencl_state *self = opencl_of(base);
    const char *text = (const char *)code->source.bytes;
    cl_int status;
    cl_program built = self->clCreateProgramWithSource(self->context, 1, &text, &code->source.size, &status);
    if (!runner_check(base, "clCreateProgramWithSource", status)) return NULL;
    status = self->clBuildProgram(built, 1, &self->device, build_options(self, code), NULL, NULL);
    if (status == CL_SUCCESS) return built;

    char log[TEXT_SIZE] = "";
    self->clGetProgramBuildInfo(built, self->device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
    runner_fail(base, "clBuildProgram failed with %d: %s", status, log);
    self->clReleaseProgram(built);
    return NULL;
}

static void unload(runner *base, void *module) {
    TRY(clReleaseProgram, module);
}

static void update(runner *base, call *work, size_t index) {
    const ambi_arg *arg = &work->args[index];
    size_t size = arg->kind == AMBI_ARG_BUFFER ? sizeof(cl_mem) : arg->size;
    TRY(clSetKernelArg, work->handle, (cl_uint)index, size, arg_bytes(arg));
}

static void bind_call(runner *base, void *module, call *work) {
    cl_int code;
    work->handle = opencl_of(base)->clCreateKernel(module, work->name, &code);
    if (!runner_check(base, "clCreateKernel", code)) return;
    for (size_t i = 0; i < work->arg_count; i++) update(base, work, i);
}

static void unbind_call(runner *base, call *work) {
    TRY(clReleaseKernel, work->handle);
}

static void launch(runner *base, const call *work) {
    static const size_t tuned_group[3] = {TUNED_GROUP_SIZE, 1, 1};
    const ambi_range *range = &work->range;
    const size_t *group = range->group[0] ? range->group : base->style == STYLE_TUNED ? tuned_group : NULL;
    TRY(clEnqueueNDRangeKernel, opencl_of(base)->queue, work->handle, range->dimensions, NULL, range->global, group, 0,
        NULL, NULL);
}

const runner_ops opencl_runner = {
    .name = "OpenCL",
    .size = sizeof(opencl_state),
    .has_styles = true,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .write = write_buffer,
    .read = read_buffer,
    .pin = pin,
    .unpin = unpin,
    .load = load,
    .unload = unload,
    .bind = bind_call,
    .unbind = unbind_call,
    .update = update,
    .launch = launch,
    .finish = finish,
};
