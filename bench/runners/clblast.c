/* CLBlast's SGEMM, on the OpenCL runner's queue. Its one call is sgemm(c, a, b, side), for square row-major matrices.
 * The two functions are declared here, so that only running the baseline needs CLBlast. */
#include "bench/runners/opencl.h"

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111 };

typedef struct {
    opencl_state opencl;
    int (*scratch_size)(int layout, int a_transpose, int b_transpose, size_t m, size_t n, size_t k, size_t a_offset,
                        size_t a_pitch, size_t b_offset, size_t b_pitch, size_t c_offset, size_t c_pitch,
                        cl_command_queue *queue, size_t *size);
    int (*sgemm)(int layout, int a_transpose, int b_transpose, size_t m, size_t n, size_t k, float alpha, cl_mem a,
                 size_t a_offset, size_t a_pitch, cl_mem b, size_t b_offset, size_t b_pitch, float beta, cl_mem c,
                 size_t c_offset, size_t c_pitch, cl_command_queue *queue, cl_event *event, cl_mem scratch);
} clblast_state;

static void open_device(runner *base) {
    clblast_state *self = (clblast_state *)base;
    void *library = runner_open_library(base, LIBRARY_CLBLAST);
    runner_find_function(base, library, "CLBlastSGemmTempBufferSize", &self->scratch_size);
    runner_find_function(base, library, "CLBlastSgemmWithTempBuffer", &self->sgemm);
    if (!runner_failed(base)) opencl_runner.open(base);
}

/* The handle is scratch memory, which CLBlast would otherwise allocate in every call. */
static void bind_call(runner *base, void *module, call *work) {
    (void)module;
    clblast_state *self = (clblast_state *)base;
    size_t side = work->args[3].as.bits, size = 0;
    int code = self->scratch_size(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, side, side, side, 0, side, 0, side, 0, side,
                                  &self->opencl.queue, &size);
    if (runner_check(base, "CLBlastSGemmTempBufferSize", code) && size)
        work->handle = opencl_runner.allocate(base, size);
}

static void unbind_call(runner *base, call *work) {
    opencl_runner.release(base, work->handle);
}

static void launch(runner *base, const call *work) {
    clblast_state *self = (clblast_state *)base;
    cl_mem c = (cl_mem)work->args[0].as.pointer;
    cl_mem a = (cl_mem)work->args[1].as.pointer;
    cl_mem b = (cl_mem)work->args[2].as.pointer;
    size_t side = work->args[3].as.bits;
    int code = self->sgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, side, side, side, 1, a, 0, side, b, 0, side, 0, c, 0,
                           side, &self->opencl.queue, NULL, work->handle);
    runner_check(base, "CLBlastSgemmWithTempBuffer", code);
}

const runner_ops *clblast_runner(void) {
    static runner_ops ops;
    ops = opencl_runner;
    ops.name = "CLBlast";
    ops.size = sizeof(clblast_state);
    ops.open = open_device;
    ops.load = NULL;
    ops.bind = bind_call;
    ops.unbind = unbind_call;
    ops.update = NULL;
    ops.launch = launch;
    return &ops;
}
