#include "runtime/queue/census.h"

#include <stdlib.h>

/* A sweep looks at every candidate, so it waits until they have grown by this fraction. */
enum { GROWTH_PER_SWEEP = 8 };

typedef struct {
    ambi_buffer *buffer;
    bool reads, writes;
    bool is_lasting;
} counted_use;

static size_t larger_of(size_t a, size_t b) {
    return a > b ? a : b;
}

/* ---- Counting ---- */

static size_t count_places(const command *work) {
    if (work->kind == COMMAND_LAUNCH) return work->launch.kernel->arg_count;
    return work->kind == COMMAND_COPY ? COUNT_OF(work->copy.buffers) : 1;
}

/* Its buffer is NULL if the place holds none. Constant memory is lasting since a larger root may be too large. */
static counted_use use_at(const graph_command *recorded, size_t place) {
    const command *work = &recorded->work;
    if (work->kind == COMMAND_FILL) return (counted_use){work->fill.buffer, .writes = true};
    if (work->kind == COMMAND_COPY) return (counted_use){work->copy.buffers[place], place == 1, place == 0, false};
    if (recorded->args[place].kind != AMBI_ARG_BUFFER) return (counted_use){0};
    const spirv_arg *arg = &work->launch.kernel->signature->args[place];
    return (counted_use){(ambi_buffer *)recorded->args[place].as.pointer, arg->may_read, arg->may_write,
                         arg->is_constant || graph_command_parameter(recorded, place)};
}

static census_entry *find(const buffer_census *self, const ambi_buffer *buffer) {
    const range_node *node = range_tree_find(self->entries, (uintptr_t)buffer, (uintptr_t)buffer + 1, NULL);
    return node ? node->owner : NULL;
}

static census_entry *add(buffer_census *self, ambi_buffer *buffer) {
    census_entry *entry = calloc(1, sizeof *entry);
    if (!entry) return NULL;
    uintptr_t address = (uintptr_t)buffer;
    entry->node = (range_node){.start = address, .end = address + 1, .serial = address, .owner = entry};
    entry->buffer = buffer;
    range_tree_add(&self->entries, &entry->node);
    return entry;
}

static census_entry *add_root(buffer_census *self, ambi_buffer *buffer, census_moment now) {
    census_entry *root = add(self, buffer);
    if (!root) return NULL;
    root->first = now;
    *(self->last_root ? &self->last_root->next : &self->first_root) = root;
    self->last_root = root;
    root->next_candidate = self->candidates;
    self->candidates = root;
    self->new_bytes += buffer->size;
    return root;
}

static census_entry *add_view(buffer_census *self, ambi_buffer *buffer, census_entry *root) {
    census_entry *view = add(self, buffer);
    if (!view) return NULL;
    view->next_view = root->next_view;
    root->next_view = view;
    root->references++;
    return view;
}

static void count_use(buffer_census *self, counted_use use, census_moment now) {
    census_entry *root = find(self, use.buffer->root);
    if (!root) root = add_root(self, use.buffer->root, now);
    if (!root) return;
    root->is_lasting |= use.is_lasting || (use.reads && root->first.command == now.command);
    root->last = (census_moment){now.command, larger_of(root->last.level, now.level)};
    if (use.writes) root->written_level = now.level;

    census_entry *entry = find(self, use.buffer);
    if (!entry) entry = add_view(self, use.buffer, root);
    if (entry) entry->references++;
}

static size_t find_level(const buffer_census *self, const graph_command *recorded) {
    size_t level = 0;
    for (size_t place = 0; place < count_places(&recorded->work); place++) {
        counted_use use = use_at(recorded, place);
        const census_entry *root = use.buffer ? find(self, use.buffer->root) : NULL;
        if (root) level = larger_of(level, use.writes ? root->last.level : root->written_level);
    }
    return level + 1;
}

void census_count(ambi_graph *graph, size_t first, bool are_copies) {
    if (!graph->census) graph->census = calloc(1, sizeof *graph->census);
    buffer_census *self = graph->census;
    if (!self) return;
    for (size_t i = first; i < graph->count; i++) {
        const graph_command *recorded = &graph->commands[i];
        census_moment now = {i, find_level(self, recorded)};
        for (size_t place = 0; place < count_places(&recorded->work); place++) {
            counted_use use = use_at(recorded, place);
            use.is_lasting |= are_copies;
            if (use.buffer) count_use(self, use, now);
        }
        if (recorded->work.kind == COMMAND_LAUNCH && recorded->work.launch.kernel->follows_pointers)
            self->last_indirect = (census_moment){i, larger_of(self->last_indirect.level, now.level)};
    }
    if (self->new_bytes > self->candidate_bytes / GROWTH_PER_SWEEP) census_sweep(self);
}

/* ---- Finding the temporaries ---- */

static bool has_other_references(const census_entry *entry) {
    return atomic_load(&entry->buffer->base.references) != entry->references;
}

/* The root comes last, since the holder of a view could make another meanwhile. */
static bool is_released(const census_entry *root) {
    for (const census_entry *view = root->next_view; view; view = view->next_view)
        if (has_other_references(view)) return false;
    return !has_other_references(root);
}

static bool is_untouched(ambi_buffer *root) {
    return atomic_load(&root->is_device_only) && !atomic_load(&root->address) &&
           atomic_load(&root->base.usage.time) == 0;
}

void census_sweep(buffer_census *self) {
    self->candidate_bytes = self->new_bytes = 0;
    for (census_entry **link = &self->candidates, *root; (root = *link);) {
        bool is_final = is_released(root);
        root->is_lasting |= !is_untouched(root->buffer);
        if (!is_final && !root->is_lasting) {
            self->candidate_bytes += root->buffer->size;
            link = &root->next_candidate;
            continue;
        }
        *link = root->next_candidate;
        if (root->is_lasting) continue;
        root->is_temporary = true;
        self->temporaries++;
        buffer_free_storage(root->buffer);
    }
}

void census_destroy(buffer_census *self) {
    for (census_entry *root = self ? self->first_root : NULL, *next_root; root; root = next_root) {
        next_root = root->next;
        for (census_entry *entry = root, *next; entry; entry = next) {
            next = entry->next_view;
            free(entry);
        }
    }
    free(self);
}
