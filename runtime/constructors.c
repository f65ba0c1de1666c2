/* Runs the kernels that construct a module's program-scope variables, as C++ for OpenCL has them. */
#include "runtime/module.h"

static ambi_status run_one(ambi_module *self, const char *name) {
    ambi_queue *queue = NULL;
    ambi_kernel *kernel = NULL;
    ambi_range range = ambi_range_1d(1);
    ambi_status status = ambi_queue_create(self->base.context, NULL, &queue);
    if (status == AMBI_OK) status = ambi_kernel_create(self, name, &kernel);
    if (status == AMBI_OK) status = ambi_launch(queue, kernel, &range, NULL, 0);
    if (status == AMBI_OK) status = ambi_queue_finish(queue);
    ambi_kernel_release(kernel);
    ambi_queue_release(queue);
    if (status != AMBI_OK) error_set("constructing the module's variables: %s", ambi_error_message());
    return status;
}

ambi_status module_run_constructors(ambi_module *self) {
    for (uint32_t i = 0; i < self->reflection->kernel_count; i++) {
        const spirv_kernel *kernel = &self->reflection->kernels[i];
        if (kernel->is_constructor && self->programs[0].code->kernels[i].entry) TRY(run_one(self, kernel->name));
    }
    return AMBI_OK;
}
