/* The GPUs that the stand-in can be, and what it says about them. */
#include "tests/fakes/i915/i915.h"

#include <stdlib.h>
#include <string.h>

enum { TICKS_PER_SECOND = 19200000, SYSTEM_GIB = 16, MAX_ANSWER = 1024 };

enum {
    RENDERS = 1 << I915_ENGINE_CLASS_RENDER,
    COPIES = 1 << I915_ENGINE_CLASS_COPY,
    COMPUTES = 1 << I915_ENGINE_CLASS_COMPUTE,
};

typedef struct {
    const char *name;
    int pci_id;
    int revision;
    uint16_t subslices;
    uint16_t units_per_subslice;
    unsigned engines; /* one of each of these classes */
    unsigned own_gib; /* of memory on the card */
    unsigned address_bits;
} gpu_model;

static const gpu_model models[] = {
    {"xe", 0x9a49, 1, 6, 16, RENDERS | COPIES, 0, 48},
    {"a770", 0x56a0, 8, 32, 16, RENDERS | COPIES | COMPUTES, 16, 48},
    {"b580", 0xe20b, 0, 20, 8, RENDERS | COPIES | COMPUTES, 12, 48},
    {"max", 0x0bd5, 0x2f, 64, 8, COPIES | COMPUTES, 16, 57},
};

static const gpu_model *model;

void choose_model(void) {
    const char *name = getenv("AMBI_I915_MODEL");
    for (size_t i = 0; name && i < COUNT_OF(models); i++)
        if (strcmp(name, models[i].name) == 0) model = &models[i];
    if (!model) stop("set AMBI_I915_MODEL to xe, a770, b580 or max");
}

uint64_t address_mask(void) {
    return (UINT64_C(1) << model->address_bits) - 1;
}

/* Never 0 or 1 in its low half, which the driver takes for a timestamp that is not written yet. */
uint64_t ticks(void) {
    return nanoseconds() / (1000000000 / TICKS_PER_SECOND) | 2;
}

/* ---- Parameters ---- */

int get_version(struct drm_version *version) {
    static const char name[] = "i915";
    if (version->name) memcpy(version->name, name, smaller(version->name_len, sizeof name));
    version->name_len = strlen(name);
    return 0;
}

int get_parameter(struct drm_i915_getparam *request) {
    const int parameters[][2] = {
        {I915_PARAM_CHIPSET_ID, model->pci_id},
        {I915_PARAM_REVISION, model->revision},
        {I915_PARAM_SUBSLICE_TOTAL, model->subslices},
        {I915_PARAM_EU_TOTAL, model->subslices * model->units_per_subslice},
        {I915_PARAM_HAS_EXEC_SOFTPIN, 1},
        {I915_PARAM_HAS_SCHEDULER,
         I915_SCHEDULER_CAP_ENABLED | I915_SCHEDULER_CAP_PRIORITY | I915_SCHEDULER_CAP_PREEMPTION},
        {I915_PARAM_CS_TIMESTAMP_FREQUENCY, TICKS_PER_SECOND},
        {I915_PARAM_MMAP_GTT_VERSION, 4}, /* the first with DRM_IOCTL_I915_GEM_MMAP_OFFSET */
    };
    for (size_t i = 0; i < COUNT_OF(parameters); i++) {
        if (parameters[i][0] != request->param) continue;
        *request->value = parameters[i][1];
        return 0;
    }
    return EINVAL;
}

int get_context_parameter(struct drm_i915_gem_context_param *request) {
    switch (request->param) {
    case I915_CONTEXT_PARAM_GTT_SIZE: request->value = address_mask() + 1; return 0;
    case I915_CONTEXT_PARAM_VM:
    case I915_CONTEXT_PARAM_PERSISTENCE: request->value = 1; return 0;
    default: return EINVAL;
    }
}

/* ---- Queries. Each writes to zeroed memory, and returns its length ---- */

static size_t describe_memory(struct drm_i915_query_memory_regions *answer) {
    const uint64_t gib[] = {[I915_MEMORY_CLASS_SYSTEM] = SYSTEM_GIB, [I915_MEMORY_CLASS_DEVICE] = model->own_gib};
    for (size_t i = 0; i < COUNT_OF(gib) && gib[i] > 0; i++) {
        struct drm_i915_memory_region_info *region = &answer->regions[answer->num_regions++];
        region->region.memory_class = (uint16_t)i;
        region->probed_size = region->unallocated_size = region->probed_cpu_visible_size = gib[i] << 30;
    }
    return sizeof *answer + answer->num_regions * sizeof *answer->regions;
}

static size_t describe_engines(struct drm_i915_query_engine_info *answer) {
    for (unsigned kind = 0; kind <= I915_ENGINE_CLASS_COMPUTE; kind++)
        if (model->engines >> kind & 1) answer->engines[answer->num_engines++].engine.engine_class = (uint16_t)kind;
    return sizeof *answer + answer->num_engines * sizeof *answer->engines;
}

/* Masks of one slice, of its subslices and of their units, with nothing fused off. */
static size_t describe_topology(struct drm_i915_query_topology_info *answer) {
    answer->max_slices = 1;
    answer->max_subslices = model->subslices;
    answer->max_eus_per_subslice = model->units_per_subslice;
    answer->subslice_offset = 1;
    answer->subslice_stride = (uint16_t)((model->subslices + 7) / 8);
    answer->eu_offset = (uint16_t)(answer->subslice_offset + answer->subslice_stride);
    answer->eu_stride = model->units_per_subslice / 8;
    size_t length = answer->eu_offset + (size_t)model->subslices * answer->eu_stride;
    memset(answer->data, 0xff, length);
    answer->data[0] = 1;
    return sizeof *answer + length;
}

static size_t describe(uint64_t subject, void *answer) {
    switch (subject) {
    case DRM_I915_QUERY_MEMORY_REGIONS: return describe_memory(answer);
    case DRM_I915_QUERY_ENGINE_INFO: return describe_engines(answer);
    case DRM_I915_QUERY_TOPOLOGY_INFO: return describe_topology(answer);
    default: return 0;
    }
}

/* An item of no length asks how long its answer is. */
int query(struct drm_i915_query *request) {
    struct drm_i915_query_item *items = pointer_from(request->items_ptr);
    for (struct drm_i915_query_item *item = items; item < items + request->num_items; item++) {
        void *answer = allocate_zeroed(MAX_ANSWER);
        size_t length = describe(item->query_id, answer);
        if (item->length > 0) memcpy(pointer_from(item->data_ptr), answer, smaller(length, (size_t)item->length));
        item->length = length > 0 ? (int)length : -EINVAL;
        free(answer);
    }
    return 0;
}
