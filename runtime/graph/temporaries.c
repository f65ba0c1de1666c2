/* Lets temporaries whose uses do not overlap take turns in one buffer, a slot.
 *
 * A temporary's first use then has to follow the last uses of the one before it. That costs nothing if it came some
 * levels later anyway. Otherwise it would keep launches from being fused or from running side by side, so it is
 * accepted only to stay within a budget. */
#include "runtime/graph/graph.h"
#include "runtime/queue/census.h"

#include <stdlib.h>

enum {
    LEVELS_APART = 3,  /* leaves room to fuse a kernel with two that follow it, such as a bias and an activation */
    BUDGET_FACTOR = 2, /* times the most bytes that are in use at once */
    LEAST_BUDGET = 256 << 10, /* less is not worth saving at a price */
    MOST_SIZE_RATIO = 2,      /* between a slot and a temporary that takes it */
    SLOTS_TRIED = 64,         /* for each temporary, which bounds the time */
};

typedef struct slot {
    size_t size;
    size_t level; /* the highest at which it has been used */
    struct slot *next_idle;
    ambi_buffer *buffer;
} slot;

typedef struct {
    census_entry *entry;
    slot *home;
} tenant;

typedef struct {
    size_t count;
    tenant *tenants;  /* by first use */
    tenant **leaving; /* by last use */
    slot *slots;
    size_t slot_count, bytes, budget;
    slot *idle, **idle_end; /* the longest idle first */
} layout_plan;

static size_t size_of(const tenant *self) {
    return self->entry->buffer->size;
}

static int compare_last_uses(const void *left, const void *right) {
    const tenant *a = *(tenant *const *)left, *b = *(tenant *const *)right;
    if (a->entry->last.command != b->entry->last.command)
        return a->entry->last.command < b->entry->last.command ? -1 : 1;
    return (a > b) - (a < b);
}

/* A kernel that follows pointers may use any temporary whose address an earlier kernel has had. */
static void list_tenants(layout_plan *self, const buffer_census *census) {
    for (census_entry *root = census->first_root; root; root = root->next) {
        if (!root->is_temporary) continue;
        if (root->last.command < census->last_indirect.command) root->last.command = census->last_indirect.command;
        self->tenants[self->count].entry = root;
        self->leaving[self->count] = &self->tenants[self->count];
        self->count++;
    }
    qsort((void *)self->leaving, self->count, sizeof(tenant *), compare_last_uses);
}

static bool is_over_before(const tenant *earlier, const tenant *later) {
    return earlier->entry->last.command < later->entry->first.command;
}

static size_t most_bytes_in_use(const layout_plan *self) {
    size_t bytes = 0, most = 0;
    tenant *const *leaving = self->leaving;
    for (const tenant *each = self->tenants; each < self->tenants + self->count; each++) {
        for (; is_over_before(*leaving, each); leaving++) bytes -= size_of(*leaving);
        bytes += size_of(each);
        if (bytes > most) most = bytes;
    }
    return most;
}

/* The link to an idle slot for it, or NULL if it is to have a new one. */
static slot **choose_slot(layout_plan *self, const tenant *arriving) {
    size_t size = size_of(arriving);
    slot **link = &self->idle, **at_a_price = NULL;
    for (int tried = 0; *link && tried < SLOTS_TRIED; link = &(*link)->next_idle, tried++) {
        const slot *each = *link;
        bool is_alike = each->size / MOST_SIZE_RATIO <= size && size / MOST_SIZE_RATIO <= each->size;
        if (is_alike && each->level + LEVELS_APART <= arriving->entry->first.level) return link;
        if (!at_a_price && size / MOST_SIZE_RATIO <= each->size) at_a_price = link;
    }
    return self->bytes + size > self->budget ? at_a_price : NULL;
}

static void move_in(layout_plan *self, tenant *arriving) {
    slot **link = choose_slot(self, arriving), *home = link ? *link : &self->slots[self->slot_count++];
    if (link) *link = home->next_idle;
    if (link && !*link) self->idle_end = link;
    home->next_idle = NULL;
    if (size_of(arriving) > home->size) {
        self->bytes += size_of(arriving) - home->size;
        home->size = size_of(arriving);
    }
    if (arriving->entry->last.level > home->level) home->level = arriving->entry->last.level;
    arriving->home = home;
}

static void assign_slots(layout_plan *self) {
    size_t budget = BUDGET_FACTOR * most_bytes_in_use(self);
    self->budget = budget > LEAST_BUDGET ? budget : LEAST_BUDGET;
    self->idle_end = &self->idle;
    tenant *const *leaving = self->leaving;
    for (tenant *each = self->tenants; each < self->tenants + self->count; each++) {
        for (; is_over_before(*leaving, each); leaving++) {
            *self->idle_end = (*leaving)->home;
            self->idle_end = &(*leaving)->home->next_idle;
        }
        move_in(self, each);
    }
}

static void follow_roots(ambi_graph *graph) {
    for (graph_command *each = graph->commands; each < graph->commands + graph->count; each++) {
        if (each->work.kind != COMMAND_COPY) continue;
        copy_command *copy = &each->work.copy;
        if (copy->buffers[0]) copy->bytes.to.memory = copy->buffers[0]->root->storage.memory;
        if (copy->buffers[1]) copy->bytes.from.memory = copy->buffers[1]->root->storage.memory;
    }
}

/* Every temporary, and every view of one, becomes a view of its slot. */
static ambi_status settle(const layout_plan *self, ambi_graph *graph) {
    ambi_context *context = graph->base.context;
    for (slot *each = self->slots; each < self->slots + self->slot_count; each++)
        TRY(buffer_create(context, AMBI_MEMORY_DEVICE, each->size, &each->buffer));
    for (const tenant *each = self->tenants; each < self->tenants + self->count; each++) {
        uint64_t serial = context_next_serial(context);
        for (const census_entry *entry = each->entry; entry; entry = entry->next_view) {
            buffer_change_root(entry->buffer, each->home->buffer);
            entry->buffer->temporary = serial;
        }
    }
    follow_roots(graph);
    graph->has_temporaries = true;
    return AMBI_OK;
}

static ambi_status place(ambi_graph *graph, size_t count) {
    layout_plan self = {.tenants = calloc(count, sizeof(tenant)),
                        .leaving = (tenant **)calloc(count, sizeof(tenant *)),
                        .slots = calloc(count, sizeof(slot))};
    ambi_status status = self.tenants && self.leaving && self.slots ? AMBI_OK : fail_host_memory();
    if (status == AMBI_OK) {
        list_tenants(&self, graph->census);
        assign_slots(&self);
        status = settle(&self, graph);
    }
    for (size_t i = 0; i < self.slot_count; i++) object_release((object *)self.slots[i].buffer);
    free(self.tenants);
    free((void *)self.leaving);
    free(self.slots);
    return status;
}

ambi_status temporaries_place(ambi_graph *self) {
    if (!self->census) return AMBI_OK;
    census_sweep(self->census);
    if (self->census->temporaries) TRY(place(self, self->census->temporaries));
    census_destroy(self->census);
    self->census = NULL;
    return AMBI_OK;
}

/* ---- When an argument is set ---- */

bool temporaries_stay_overwritten(const graph_command *before, const graph_command *after) {
    const ambi_kernel *kernel = kernel_of(before);
    for (size_t i = 0; i < kernel->arg_count; i++) {
        const ambi_buffer *buffer = graph_command_buffer(before, i);
        if (!buffer || !buffer->temporary || !kernel->signature->args[i].may_write) continue;
        bool is_kept = graph_command_buffer(after, i) == buffer;
        spirv_span now = is_kept ? graph_command_overwritten(after, i) : (spirv_span){0};
        if (!span_holds(now, graph_command_overwritten(before, i))) return false;
    }
    return true;
}

/* ---- Moving them to new memory ---- */

/* Where a command keeps a temporary, or a view of one. */
typedef struct {
    uint64_t group; /* the uses of one group move to the same new buffer */
    ambi_buffer *buffer;
    graph_command *user;
    size_t place;
} temporary_use;

/* Those of the temporaries whose serials are below `limit`. `uses` may be NULL, to count them. */
static size_t list_uses(const ambi_graph *graph, uint64_t limit, bool keep_sharing, temporary_use *uses) {
    size_t count = 0;
    for (graph_command *each = graph->commands; each < graph->commands + graph->count; each++) {
        for (size_t place = 0; place < graph_command_count_places(each); place++) {
            ambi_buffer *buffer = graph_command_buffer(each, place);
            if (!buffer || !buffer->temporary || buffer->temporary >= limit) continue;
            uint64_t group = keep_sharing ? (uintptr_t)buffer->root : buffer->temporary;
            if (uses) uses[count] = (temporary_use){group, buffer, each, place};
            count++;
        }
    }
    return count;
}

static int compare_groups(const void *left, const void *right) {
    uint64_t a = ((const temporary_use *)left)->group, b = ((const temporary_use *)right)->group;
    return (a > b) - (a < b);
}

static ambi_status move_group(const temporary_use *first, const temporary_use *end, bool keep_sharing) {
    size_t size = 0;
    for (const temporary_use *use = first; use < end; use++)
        if (use->buffer->offset + use->buffer->size > size) size = use->buffer->offset + use->buffer->size;
    ambi_buffer *root;
    TRY(buffer_create(first->buffer->base.context, AMBI_MEMORY_DEVICE, size, &root));
    for (; first < end; first++) {
        ambi_buffer *view = buffer_create_view(root, first->buffer->offset, first->buffer->size);
        if (!view) break;
        view->temporary = keep_sharing ? first->buffer->temporary : 0;
        graph_command_replace_buffer(first->user, first->place, view);
    }
    object_release(&root->base);
    return first == end ? AMBI_OK : AMBI_ERROR_OUT_OF_HOST_MEMORY;
}

static ambi_status move_groups(ambi_graph *self, uint64_t limit, bool keep_sharing) {
    size_t count = list_uses(self, limit, keep_sharing, NULL);
    if (count == 0) return AMBI_OK;
    temporary_use *uses = calloc(count, sizeof *uses);
    if (!uses) return fail_host_memory();
    qsort(uses, list_uses(self, limit, keep_sharing, uses), sizeof *uses, compare_groups);
    ambi_status status = AMBI_OK;
    for (const temporary_use *first = uses, *end = uses; status == AMBI_OK && first < uses + count; first = end) {
        while (end < uses + count && end->group == first->group) end++;
        status = move_group(first, end, keep_sharing);
    }
    free(uses);
    follow_roots(self);
    return status;
}

ambi_status temporaries_separate(ambi_graph *self) {
    return move_groups(self, UINT64_MAX, false);
}

ambi_status temporaries_renew_slots(ambi_graph *self, uint64_t serial) {
    return move_groups(self, serial, true);
}
