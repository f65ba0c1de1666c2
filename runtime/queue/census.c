#include "runtime/queue/census.h"

#include <stdlib.h>

/* A sweep looks at every candidate, so it waits until they have grown by this fraction. */
enum { GROWTH_PER_SWEEP = 8 };

typedef struct {
    ambi_buffer *buffer;
    spirv_span read; /* holds the bytes of the root that may be */
    bool writes;
    bool is_lasting;
} counted_use;

static size_t larger_of(size_t a, size_t b) {
    return a > b ? a : b;
}

/* ---- Counting ---- */

/* Its buffer is NULL if the place holds none. Constant memory is lasting since a larger root may be too large. */
static counted_use use_at(const graph_command *recorded, size_t place) {
    const command *work = &recorded->work;
    ambi_buffer *buffer = graph_command_buffer(recorded, place);
    if (!buffer) return (counted_use){0};
    if (work->kind == COMMAND_LAUNCH) {
        const spirv_arg *arg = &work->launch.kernel->signature->args[place];
        bool is_lasting = arg->is_constant || graph_command_parameter(recorded, place);
        spirv_span whole = {buffer->offset, buffer->offset + buffer->size};
        return (counted_use){buffer, arg->may_read ? whole : (spirv_span){0}, arg->may_write, is_lasting};
    }
    if (place == 0) return (counted_use){buffer, .writes = true};
    const backend_place *from = &work->copy.bytes.from;
    size_t size = extent_span(work->copy.bytes.extent, from->row_pitch, from->slice_pitch);
    return (counted_use){buffer, .read = {from->offset, from->offset + size}};
}

static bool is_untouched(ambi_buffer *root) {
    return atomic_load(&root->is_device_only) && !atomic_load(&root->address) &&
           atomic_load(&root->base.usage.time) == 0;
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
    root->is_lasting |= use.is_lasting || !is_untouched(root->buffer) || !span_holds(root->overwritten, use.read);
    root->last = (census_moment){now.command, larger_of(root->last.level, now.level)};
    if (use.writes) root->written_level = now.level;

    census_entry *entry = find(self, use.buffer);
    if (!entry) entry = add_view(self, use.buffer, root);
    if (entry) entry->references++;
}

static spirv_span join_or_choose(spirv_span a, spirv_span b) {
    if (a.start > b.end || b.start > a.end) return a.end - a.start > b.end - b.start ? a : b;
    return (spirv_span){smaller(a.start, b.start), larger_of(a.end, b.end)};
}

/* After all of the command's reads have been counted, since they may come before its writes. */
static void count_overwritten(const buffer_census *self, const graph_command *recorded) {
    for (size_t place = 0; place < graph_command_count_places(recorded); place++) {
        counted_use use = use_at(recorded, place);
        census_entry *root = use.buffer && use.writes ? find(self, use.buffer->root) : NULL;
        if (root && !root->is_lasting)
            root->overwritten = join_or_choose(root->overwritten, graph_command_overwritten(recorded, place));
    }
}

static size_t find_level(const buffer_census *self, const graph_command *recorded) {
    size_t level = 0;
    for (size_t place = 0; place < graph_command_count_places(recorded); place++) {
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
        for (size_t place = 0; place < graph_command_count_places(recorded); place++) {
            counted_use use = use_at(recorded, place);
            use.is_lasting |= are_copies;
            if (use.buffer) count_use(self, use, now);
        }
        count_overwritten(self, recorded);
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
