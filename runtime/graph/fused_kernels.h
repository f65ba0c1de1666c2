/* A context's fused kernels, by recipe. Each is the kernel of an ordinary module, and so goes through the disk cache.
 */
#ifndef AMBI_RUNTIME_GRAPH_FUSED_KERNELS_H
#define AMBI_RUNTIME_GRAPH_FUSED_KERNELS_H

#include "runtime/kernel/kernel.h"
#include "spirv/fusion/fusion.h"

typedef struct fusion_cache fusion_cache;

/* Gives NULL if AMBI_FUSION is off. */
ambi_status fusion_cache_create(fusion_cache **created);
void fusion_cache_destroy(fusion_cache *self);

/* Finds or builds the plan's kernel, and gives a reference to it. `title` is as in module_label. */
ambi_status fusion_cache_get(ambi_context *context, const spirv_plan *plan, const char *title, ambi_kernel **kernel);

#endif
