/* Random chains of modelled.cl's kernels, and how far they may and must be fused. That is worked out by listing every
 * byte of every work-item, and shares nothing with the proof. */
#ifndef AMBI_TESTS_UNIT_FUSION_MODEL_H
#define AMBI_TESTS_UNIT_FUSION_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every buffer is a view of one memory. */
enum { MAX_LINKS = 5, LINK_ARGS = 4, SLOTS = 3, VIEW_SIZE = 2560, MEMORY_SIZE = (SLOTS + 1) * VIEW_SIZE };

typedef struct {
    size_t kernel, build;
    size_t out, in; /* slots */
} chain_link;

typedef struct {
    chain_link links[MAX_LINKS];
    size_t length;
    bool is_grid;
    bool is_crowded; /* every link reaches the same words of one slot, each under a guard of its own */
} chain;

typedef struct {
    size_t size[2], offset[2];
} chain_range;

typedef struct {
    size_t starts[SLOTS];
    int32_t n[MAX_LINKS], shift[MAX_LINKS];
} chain_binding;

typedef struct {
    size_t fewest; /* with fewer, a result could change */
    size_t most;   /* what comes of fusing only where that is plainly safe */
} launch_bounds;

size_t model_kernel_count(void);
const char *model_kernel_name(size_t kernel);

/* A number from the environment. */
size_t setting(const char *name, size_t otherwise);

size_t random_below(uint64_t *state, size_t limit);
void random_memory(uint64_t *state, void *memory);
chain random_chain(uint64_t *state, size_t longest, size_t builds);
chain_range random_range(uint64_t *state, const chain *links);

/* No single launch has a race, or a view that is not aligned. */
chain_binding random_binding(uint64_t *state, const chain *links, const chain_range *range);

launch_bounds bound_launches(const chain *links, const chain_range *range, const chain_binding *binding);

/* For a failure's message. It lasts until the next call. */
const char *describe_chain(const chain *links, const chain_range *range, const chain_binding *binding);

#endif
