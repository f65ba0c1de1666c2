/* Runs a fragment from the manual. Fragments leave out their checks, so a failed call shows in the error message. */
#include "prelude.h"

ambi_context *context;
ambi_queue *queue;
ambi_module *module;
ambi_kernel *saxpy, *scale, *relu;
ambi_buffer *x, *y, *buffer;
size_t n = N, bytes = N * sizeof(float);
float host_x[N], host_y[N], factors[N];

static bool set_up(void) {
    ambi_buffer **buffers[] = {&x, &y, &buffer};
    if (ambi_context_create(NULL, &context) || ambi_queue_create(context, NULL, &queue) ||
        ambi_module_load_file(context, "kernels.spv", NULL, &module) || ambi_kernel_create(module, "saxpy", &saxpy) ||
        ambi_kernel_create(module, "scale", &scale) || ambi_kernel_create(module, "relu", &relu))
        return false;
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        if (ambi_buffer_create(context, AMBI_MEMORY_DEVICE, bytes, buffers[i]) ||
            ambi_write(queue, *buffers[i], 0, host_x, bytes))
            return false;
    }
    return true;
}

static bool runs_without_failure(void) {
    char before[256];
    ambi_queue_finish(NULL); /* leaves a message that no fragment would */
    snprintf(before, sizeof before, "%s", ambi_error_message());
    fragment();
    return ambi_queue_finish(queue) == AMBI_OK && strcmp(ambi_error_message(), before) == 0;
}

int main(void) {
    if (set_up() && runs_without_failure()) return 0;
    fprintf(stderr, "%s\n", ambi_error_message());
    return 1;
}
