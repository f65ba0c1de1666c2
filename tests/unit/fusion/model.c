#include "tests/unit/fusion/model.h"

#include "tests/unit/fusion/builds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Which element a work-item takes. PARTNER and ANY are not linear, so the proof knows only the view. */
typedef enum { OWN, SHIFTED, REVERSED, TRANSPOSED, AT_N, AT_SHIFT, PARTNER, ANY } pattern;

/* Which work-items do. */
typedef enum { ALL, BELOW_N, FROM_N, ONLY_N, UP_TO_N, NONE } takers;

enum { IGNORES_OFFSET = 1, NEVER_FUSED = 2, GRID = 4 };
enum { GATHERED = 64, WORD = 4 };

/* `size` bytes, in elements that are `stride` apart. A shift counts in sizes. */
typedef struct {
    size_t stride, size;
    pattern pattern;
    takers takers;
} reach;

/* Each writes through `out` and reads through `in`; that it may also read the first adds nothing. */
typedef struct {
    const char *name;
    reach out, in;
    size_t alignment;
    unsigned flags;
} model;

static const model models[] = {
    {"bytes", {1, 1, OWN, ALL}, {1, 1, OWN, ALL}, 1, 0},
    {"widen", {4, 4, OWN, BELOW_N}, {2, 2, OWN, BELOW_N}, 4, 0},
    {"narrow", {2, 2, OWN, BELOW_N}, {8, 8, OWN, BELOW_N}, 8, 0},
    {"shifted", {4, 4, OWN, BELOW_N}, {4, 4, SHIFTED, BELOW_N}, 4, 0},
    {"reversed", {4, 4, OWN, BELOW_N}, {4, 4, REVERSED, BELOW_N}, 4, 0},
    {"scale", {4, 4, OWN, ALL}, {4, 4, OWN, ALL}, 4, 0},
    {"raise", {4, 4, OWN, BELOW_N}, {4, 4, OWN, BELOW_N}, 4, 0},
    {"grow", {4, 4, OWN, ALL}, {4, 4, OWN, ALL}, 4, 0},
    {"quads", {16, 16, OWN, ALL}, {16, 16, OWN, ALL}, 16, 0},
    {"unaligned_pairs", {8, 8, OWN, ALL}, {8, 8, OWN, ALL}, 4, 0},
    {"pair_difference", {4, 4, OWN, ALL}, {8, 8, OWN, ALL}, 4, 0},
    {"byte_offsets", {4, 4, OWN, ALL}, {4, 4, SHIFTED, ALL}, 4, 0},
    {"sometimes", {4, 4, OWN, ALL}, {4, 4, OWN, ALL}, 4, 0},
    {"by_groups", {4, 4, OWN, BELOW_N}, {4, 4, OWN, BELOW_N}, 4, IGNORES_OFFSET},
    {"gather", {4, 4, OWN, ALL}, {4, 4 * (size_t)GATHERED, ANY, ALL}, 4, 0},
    {"atomic", {4, 4, OWN, ALL}, {4, 4, OWN, ALL}, 4, NEVER_FUSED},
    {"set_head", {4, 4, OWN, BELOW_N}, {4, 4, OWN, NONE}, 4, 0},
    {"mix_tail", {4, 4, OWN, FROM_N}, {4, 4, OWN, FROM_N}, 4, 0},
    {"window", {4, 4, OWN, UP_TO_N}, {4, 4, OWN, UP_TO_N}, 4, 0},
    {"beyond_guard", {4, 4, OWN, ALL}, {4, 4, OWN, BELOW_N}, 4, 0},
    {"read_past_guard", {4, 4, OWN, ALL}, {4, 4, OWN, ALL}, 4, 0},
    {"write_shifted", {4, 4, SHIFTED, BELOW_N}, {4, 4, OWN, BELOW_N}, 4, 0},
    {"one_reads", {4, 4, AT_SHIFT, ONLY_N}, {4, 4, AT_N, ONLY_N}, 4, 0},
    {"one_writes", {4, 4, AT_N, ONLY_N}, {4, 4, AT_SHIFT, ONLY_N}, 4, 0},
    {"tail_bytes", {4, 1, SHIFTED, FROM_N}, {4, 2, OWN, FROM_N}, 2, 0},
    {"head_bytes", {4, 1, SHIFTED, BELOW_N}, {4, 2, OWN, BELOW_N}, 2, 0},
    {"tail_floors", {4, 4, OWN, FROM_N}, {4, 4, OWN, NONE}, 4, 0},
    {"tail_triples", {4, 3, OWN, FROM_N}, {4, 3, OWN, FROM_N}, 1, 0},
    {"halves", {4, 4, OWN, ALL}, {4, 4, OWN, ALL}, 4, 0},
    {"with_next", {4, 4, OWN, BELOW_N}, {4, 8, OWN, BELOW_N}, 4, 0},
    {"partner", {4, 4, OWN, ALL}, {4, 4, PARTNER, ALL}, 4, 0},
    {"grid_add", {4, 4, OWN, BELOW_N}, {4, 4, SHIFTED, BELOW_N}, 4, GRID},
    {"grid_halves", {2, 2, OWN, BELOW_N}, {4, 4, OWN, BELOW_N}, 4, GRID},
    {"grid_transpose", {4, 4, OWN, BELOW_N}, {4, 4, TRANSPOSED, BELOW_N}, 4, GRID},
};

size_t model_kernel_count(void) {
    return sizeof models / sizeof *models;
}

const char *model_kernel_name(size_t kernel) {
    return models[kernel].name;
}

/* ---- Who touches each byte ---- */

enum { NOBODY = 0, SEVERAL = UINT16_MAX };

typedef struct {
    uint16_t users[MEMORY_SIZE]; /* a work-item's number, from 1 */
    size_t low, high;            /* all that is touched, or the whole view if the index is not linear */
    size_t start, element, row;  /* equal in two plain uses: each work-item has the same element in both */
    bool is_plain;
} use;

typedef struct {
    use out, in;
    bool is_never_fused;
} launch_uses;

static void touch(use *self, size_t at, size_t size, uint16_t item) {
    for (size_t byte = at; byte < at + size; byte++)
        self->users[byte] = self->users[byte] == NOBODY || self->users[byte] == item ? item : SEVERAL;
    if (!self->high || at < self->low) self->low = at;
    if (at + size > self->high) self->high = at + size;
}

static bool takes_part(takers who, size_t x, size_t y, size_t n, size_t shift) {
    switch (who) {
    case BELOW_N: return x < n && y < n;
    case FROM_N: return x >= n;
    case ONLY_N: return x == n;
    case UP_TO_N: return x + 4 * shift >= n && x <= n;
    default: return who == ALL;
    }
}

static size_t element_of(pattern which, size_t x, size_t y, size_t n, size_t shift) {
    switch (which) {
    case REVERSED: return n - 1 - x;
    case TRANSPOSED: return x * n + y;
    case AT_N: return n;
    case AT_SHIFT: return shift;
    case PARTNER: return x ^ 1;
    case ANY: return 0;
    default: return y * n + x;
    }
}

static void list_use(const model *kernel, reach how, size_t view, const chain_range *range, size_t n, size_t shift,
                     use *self) {
    size_t first = kernel->flags & IGNORES_OFFSET ? 0 : range->offset[0];
    size_t start = view + (how.pattern == SHIFTED ? shift * how.size : 0);
    memset(self, 0, sizeof *self);
    self->start = start + first * how.stride;
    self->element = how.stride;
    self->row = kernel->flags & GRID ? n : 0;
    self->is_plain = how.pattern <= SHIFTED && how.size <= how.stride;
    for (size_t item = 0; item < range->size[0] * range->size[1]; item++) {
        size_t x = first + item % range->size[0], y = range->offset[1] + item / range->size[0];
        if (takes_part(how.takers, x, y, n, shift))
            touch(self, start + element_of(how.pattern, x, y, n, shift) * how.stride, how.size, (uint16_t)(item + 1));
    }
    if (how.pattern < PARTNER) return;
    self->low = view;
    self->high = view + VIEW_SIZE;
}

static void list_uses(const chain *links, size_t index, const chain_range *range, const chain_binding *binding,
                      launch_uses *uses) {
    const chain_link *link = &links->links[index];
    const model *kernel = &models[link->kernel];
    size_t n = (size_t)binding->n[index], shift = (size_t)binding->shift[index];
    list_use(kernel, kernel->out, binding->starts[link->out], range, n, shift, &uses->out);
    list_use(kernel, kernel->in, binding->starts[link->in], range, n, shift, &uses->in);
    uses->is_never_fused = kernel->flags & NEVER_FUSED;
}

static bool is_safe(const use *a, const use *b) {
    for (size_t byte = a->low; byte < a->high; byte++) {
        uint16_t one = a->users[byte], other = b->users[byte];
        if (one != NOBODY && other != NOBODY && (one != other || one == SEVERAL)) return false;
    }
    return true;
}

static bool is_plainly_safe(const use *a, const use *b) {
    if (a->high <= b->low || b->high <= a->low) return true;
    return a->is_plain && b->is_plain && a->start == b->start && a->element == b->element && a->row == b->row;
}

static size_t count_launches(const launch_uses *uses, size_t count, bool (*agree)(const use *, const use *)) {
    size_t launches = 1;
    for (size_t first = 0, next = 1; next < count; next++) {
        const launch_uses *b = &uses[next];
        bool joins = !b->is_never_fused;
        for (const launch_uses *a = &uses[first]; a < b && joins; a++)
            joins = !a->is_never_fused && agree(&a->out, &b->out) && agree(&a->out, &b->in) && agree(&a->in, &b->out);
        if (joins) continue;
        first = next;
        launches++;
    }
    return launches;
}

launch_bounds bound_launches(const chain *links, const chain_range *range, const chain_binding *binding) {
    static launch_uses uses[MAX_LINKS];
    for (size_t i = 0; i < links->length; i++) list_uses(links, i, range, binding, &uses[i]);
    return (launch_bounds){count_launches(uses, links->length, is_safe),
                           count_launches(uses, links->length, is_plainly_safe)};
}

/* ---- Chance ---- */

size_t random_below(uint64_t *state, size_t limit) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (size_t)(*state >> 33) % limit;
}

size_t setting(const char *name, size_t otherwise) {
    const char *text = getenv(name);
    return text && *text ? strtoull(text, NULL, 10) : otherwise;
}

/* As floats, the words lie between 1/8 and 2, where a product and a sum of them round differently if contracted. */
void random_memory(uint64_t *state, void *memory) {
    for (size_t at = 0; at < MEMORY_SIZE; at += WORD) {
        uint32_t word = 0x3e000000 | (uint32_t)random_below(state, 1 << 25);
        memcpy((char *)memory + at, &word, WORD);
    }
}

static bool may_be_in_place(const model *kernel) {
    return kernel->out.pattern == OWN && kernel->in.pattern == OWN && kernel->in.stride == kernel->out.stride &&
           kernel->in.size <= kernel->in.stride;
}

static bool keeps_to_own_word(reach how) {
    bool is_own = how.pattern == OWN || (how.pattern == SHIFTED && how.size < WORD) || how.takers == ONLY_N;
    return is_own && how.stride == WORD && how.size <= WORD;
}

static bool suits(const chain *links, const model *kernel) {
    if (!links->is_crowded) return ((kernel->flags & GRID) != 0) == links->is_grid;
    return !kernel->flags && keeps_to_own_word(kernel->out) && keeps_to_own_word(kernel->in);
}

/* A link mostly reads what the one before wrote, and works in place only if that is no race. */
static void choose_slots(uint64_t *state, const chain *links, chain_link *link) {
    bool in_place = may_be_in_place(&models[link->kernel]);
    link->in = link > links->links && random_below(state, 4) ? link[-1].out : random_below(state, SLOTS);
    link->out = (link->in + 1 + random_below(state, in_place ? SLOTS : SLOTS - 1)) % SLOTS;
    if (!links->is_crowded || link->in == 0 || link->out == 0) return;
    *(random_below(state, 4) ? &link->out : &link->in) = 0;
}

chain random_chain(uint64_t *state, size_t longest, size_t builds) {
    size_t kind = random_below(state, 8);
    chain made = {.is_grid = kind == 0, .is_crowded = kind >= 4};
    made.length = made.is_crowded ? longest - random_below(state, 2) : 2 + random_below(state, longest - 1);
    for (chain_link *link = made.links; link < made.links + made.length; link++) {
        do link->kernel = random_below(state, model_kernel_count());
        while (!suits(&made, &models[link->kernel]));
        link->build = random_below(state, builds);
        choose_slots(state, &made, link);
    }
    return made;
}

/* Sizes such as 67 and 131 get padded on a CPU. */
chain_range random_range(uint64_t *state, const chain *links) {
    chain_range made = {{1, 1}, {0, 0}};
    for (int axis = 0; axis <= links->is_grid; axis++) {
        made.size[axis] = 1 + random_below(state, links->is_grid ? 16 : 140);
        made.offset[axis] = random_below(state, 3) ? 0 : random_below(state, 5);
    }
    return made;
}

static bool is_legal(const chain *links, const chain_range *range, const chain_binding *binding) {
    static launch_uses uses;
    for (size_t i = 0; i < links->length; i++) {
        const chain_link *link = &links->links[i];
        if ((binding->starts[link->out] | binding->starts[link->in]) % models[link->kernel].alignment) return false;
        list_uses(links, i, range, binding, &uses);
        if (!is_safe(&uses.out, &uses.in)) return false;
    }
    return true;
}

static chain_binding draw_binding(uint64_t *state, const chain *links, const chain_range *range) {
    chain_binding made;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        size_t choice = random_below(state, links->is_crowded ? 24 : 8), other = random_below(state, SLOTS) * VIEW_SIZE;
        size_t nearby = other + ((size_t)1 << random_below(state, 10));
        made.starts[slot] = choice == 0 ? other : choice <= 2 ? nearby : slot * VIEW_SIZE;
    }
    size_t whole = range->offset[0] + range->size[0];
    size_t usual = random_below(state, 2) ? whole : 1 + random_below(state, whole + 2);
    for (size_t i = 0; i < links->length; i++) {
        bool is_usual = !links->is_crowded && random_below(state, 8);
        made.n[i] = (int32_t)(is_usual ? usual : random_below(state, whole + 2));
        made.shift[i] = (int32_t)(random_below(state, 3) ? 0 : 1 + random_below(state, 2));
    }
    return made;
}

chain_binding random_binding(uint64_t *state, const chain *links, const chain_range *range) {
    for (;;) {
        chain_binding made = draw_binding(state, links, range);
        if (is_legal(links, range, &made)) return made;
    }
}

const char *describe_chain(const chain *links, const chain_range *range, const chain_binding *binding) {
    static char text[1024];
    int used = snprintf(text, sizeof text, "%zu x %zu from (%zu, %zu):", range->size[0], range->size[1],
                        range->offset[0], range->offset[1]);
    for (size_t i = 0; i < links->length; i++) {
        const chain_link *link = &links->links[i];
        used += snprintf(text + used, sizeof text - (size_t)used, " %s/%s(@%zu, @%zu, %d, %d)",
                         models[link->kernel].name, modelled_build(link->build).name, binding->starts[link->out],
                         binding->starts[link->in], binding->n[i], binding->shift[i]);
    }
    return text;
}
