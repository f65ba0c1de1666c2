#include "runtime/graph/fused_kernels.h"

#include "base/settings.h"

#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 256 };

typedef struct entry {
    struct entry *next;
    ambi_kernel *kernel; /* NULL if the driver refused it, which it would do again */
    size_t key_size;
    unsigned char key[];
} entry;

struct fusion_cache {
    os_mutex lock;  /* not held while a kernel is built or released */
    entry *entries; /* the most recently used first */
};

ambi_status fusion_cache_create(fusion_cache **created) {
    bool is_on;
    TRY(setting_read_switch("AMBI_FUSION", &is_on));
    if (!is_on) return AMBI_OK;
    *created = calloc(1, sizeof **created);
    if (!*created) return fail_host_memory();
    os_mutex_init(&(*created)->lock);
    return AMBI_OK;
}

static void drop_entries(entry *first) {
    for (entry *next; first; first = next) {
        next = first->next;
        object_release((object *)first->kernel);
        free(first);
    }
}

void fusion_cache_destroy(fusion_cache *self) {
    if (!self) return;
    drop_entries(self->entries);
    os_mutex_destroy(&self->lock);
    free(self);
}

static bool find(fusion_cache *self, const spirv_plan *plan, ambi_kernel **kernel) {
    os_lock(&self->lock);
    entry **link = &self->entries;
    while (*link && ((*link)->key_size != plan->key_size || memcmp((*link)->key, plan->key, plan->key_size) != 0))
        link = &(*link)->next;
    entry *found = *link;
    if (found) {
        *link = found->next;
        found->next = self->entries;
        self->entries = found;
        *kernel = found->kernel;
        if (*kernel) object_retain(&(*kernel)->base);
    }
    os_unlock(&self->lock);
    return found;
}

/* If memory is short, it is just not remembered. */
static void remember(fusion_cache *self, const spirv_plan *plan, ambi_kernel *kernel) {
    entry *added = malloc(sizeof *added + plan->key_size);
    if (!added) return;
    added->kernel = kernel;
    added->key_size = plan->key_size;
    memcpy(added->key, plan->key, plan->key_size);
    if (kernel) object_retain(&kernel->base);

    os_lock(&self->lock);
    added->next = self->entries;
    entry *last = self->entries = added;
    for (int count = 1; count < CAPACITY && last->next; count++) last = last->next;
    entry *excess = last->next;
    last->next = NULL;
    os_unlock(&self->lock);
    drop_entries(excess);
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

ambi_status fusion_cache_get(ambi_context *context, const spirv_plan *plan, const char *title, ambi_kernel **kernel) {
    *kernel = NULL;
    if (find(context->fusions, plan, kernel))
        return *kernel ? AMBI_OK : fail(AMBI_ERROR_BUILD_FAILED, "its build has failed before");
    ambi_status status = build(context, plan, title, kernel);
    if (status == AMBI_OK || status == AMBI_ERROR_BUILD_FAILED) remember(context->fusions, plan, *kernel);
    return status;
}
