/* A context's merged kernels. One that reads a table serves any launches of its kernels. An unrolled one serves a
 * single schedule, whatever its buffers and values. */
#include "runtime/graph/merging.h"

#include <stdlib.h>
#include <string.h>

static void merged_kernel_destroy(object *base) {
    merged_kernel *self = (merged_kernel *)base;
    object_release((object *)self->kernel);
    free(self->recipe.bodies);
    free((void *)self->recipe.table);
}

static const object_type merged_kernel_type = {"merged kernel", sizeof(merged_kernel), merged_kernel_destroy, NULL};

/* A part of what the driver has refused may still build. */
static bool matches(const object *item, const void *recipe) {
    const merged_kernel *self = (const merged_kernel *)item;
    return spirv_recipe_covers(&self->recipe, recipe) && (self->kernel || spirv_recipe_covers(recipe, &self->recipe));
}

static ambi_status build(merged_kernel *self) {
    spirv_module *code;
    spirv_error error;
    TRY(status_from_spirv(spirv_merge(&self->recipe, &code, &error), &error));
    ambi_module *module = NULL;
    ambi_status status = module_take_generated(self->base.context, code, (module_label){"fusion", NULL}, &module);
    if (status == AMBI_OK) status = kernel_create(module, module->kernels[0].name, &self->kernel);
    ambi_module_release(module);
    TRY(status);

    /* The addresses in its table are those of its arguments. */
    self->kernel->follows_pointers = false;
    for (uint32_t i = 0; i < self->recipe.body_count; i++)
        self->kernel->follows_pointers |= self->recipe.bodies[i].follows_pointers;
    return AMBI_OK;
}

static void *copy_of(const void *bytes, size_t size) {
    void *copy = bytes ? malloc(size) : NULL;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static ambi_status add(ambi_context *context, const spirv_recipe *recipe, merged_kernel **added) {
    merged_kernel *self = object_create(&merged_kernel_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->recipe = *recipe;
    self->recipe.bodies = copy_of(recipe->bodies, recipe->body_count * sizeof *recipe->bodies);
    self->recipe.table = copy_of(recipe->table, spirv_table_bytes(recipe->table_size));
    atomic_fetch_add(&context->unrolled_kernels, recipe->is_unrolled);
    ambi_status status =
        self->recipe.bodies && !self->recipe.table == !recipe->table ? build(self) : fail_host_memory();
    if (status == AMBI_OK || status == AMBI_ERROR_BUILD_FAILED || status == AMBI_ERROR_UNSUPPORTED)
        *added = object_cache_add(&context->merged_kernels, matches, recipe, &self->base);
    else
        object_release(&self->base);
    return status;
}

ambi_status merged_kernel_get(ambi_context *context, const spirv_recipe *recipe, merged_kernel **found) {
    *found = object_cache_find(&context->merged_kernels, matches, recipe);
    ambi_status status = *found ? AMBI_OK : add(context, recipe, found);
    if (status == AMBI_OK && !(*found)->kernel) status = fail(AMBI_ERROR_BUILD_FAILED, "its build has failed before");
    if (status == AMBI_OK) return AMBI_OK;
    object_release((object *)*found);
    *found = NULL;
    return status;
}
