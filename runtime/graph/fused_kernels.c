/* A context's fused kernels, by the keys of their plans. Each is the kernel of an ordinary module, and so goes through
 * the disk cache. */
#include "runtime/graph/fusion.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    object base;
    ambi_kernel *kernel; /* NULL if the driver refused it, which it would do again */
    void *key;
    size_t key_size;
} fused_kernel;

static void fused_kernel_destroy(object *base) {
    fused_kernel *self = (fused_kernel *)base;
    object_release((object *)self->kernel);
    free(self->key);
}

static const object_type fused_kernel_type = {"fused kernel", sizeof(fused_kernel), fused_kernel_destroy, NULL};

static bool matches(const object *item, const void *key) {
    const fused_kernel *self = (const fused_kernel *)item;
    const spirv_plan *plan = key;
    return self->key_size == plan->key_size && memcmp(self->key, plan->key, plan->key_size) == 0;
}

static ambi_status build(ambi_context *context, const spirv_plan *plan, const char *title, ambi_kernel **kernel) {
    spirv_output *code;
    spirv_error error;
    TRY(status_from_spirv(spirv_fuse(plan, &code, &error), &error));
    ambi_module *module = NULL;
    ambi_status status = module_load_generated(context, code, (module_label){"fusion", title}, &module);
    spirv_output_free(code);
    if (status == AMBI_OK) status = kernel_create(module, module->kernels[0].name, kernel);
    ambi_module_release(module);
    if (status != AMBI_OK) return status;
    backend_kernel_limits *limits = &(*kernel)->rules.limits;
    limits->max_group_size = smaller(limits->max_group_size, plan->max_group_size);
    return AMBI_OK;
}

static ambi_status add(ambi_context *context, const spirv_plan *plan, const char *title, fused_kernel **added) {
    fused_kernel *self = object_create(&fused_kernel_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->key = malloc(plan->key_size);
    ambi_status status = self->key ? build(context, plan, title, &self->kernel) : fail_host_memory();
    if (!self->key || (status != AMBI_OK && status != AMBI_ERROR_BUILD_FAILED)) {
        object_release(&self->base);
        return status;
    }
    self->key_size = plan->key_size;
    memcpy(self->key, plan->key, plan->key_size);
    *added = object_cache_add(&context->fused_kernels, matches, plan, &self->base);
    return status;
}

ambi_status fused_kernel_get(ambi_context *context, const spirv_plan *plan, const char *title, ambi_kernel **kernel) {
    fused_kernel *found = object_cache_find(&context->fused_kernels, matches, plan);
    ambi_status status = found ? AMBI_OK : add(context, plan, title, &found);
    *kernel = found ? found->kernel : NULL;
    if (*kernel) object_retain(&(*kernel)->base);
    object_release((object *)found);
    return status == AMBI_OK && !*kernel ? fail(AMBI_ERROR_BUILD_FAILED, "its build has failed before") : status;
}
