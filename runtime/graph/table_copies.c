/* A merged launch's table on the device.
 *
 * Each stream has a copy of the table, which also holds the words where the launch's groups meet. So replays on two
 * queues never meet each other, and a copy is written in its stream's order. Writing one costs more than a launch. A
 * value that changes is therefore sent as an argument instead, which the kernel adds to the cells that hold it. An
 * unrolled kernel has no table in its copies, but its workers' replicas. */
#include "runtime/graph/merging.h"

#include <stdlib.h>
#include <string.h>

/* What was last written to a copy: the meeting's zeros, the cells and their slots. A queued write may be reading it. */
typedef struct table_image {
    object base;
    char *bytes;
    size_t table_size;
} table_image;

static void table_image_destroy(object *base) {
    free(((table_image *)base)->bytes);
}

static size_t image_size(size_t table_size) {
    return SPIRV_MEETING_BYTES + spirv_table_bytes(table_size);
}

static size_t table_image_on_last_release(object *base) {
    return image_size(((table_image *)base)->table_size);
}

static const object_type table_image_type = {"table", sizeof(table_image), table_image_destroy,
                                             table_image_on_last_release};

static uint64_t *cells_of(const table_image *image) {
    return (uint64_t *)(image->bytes + SPIRV_MEETING_BYTES);
}

static uint8_t *slots_of(const table_image *image) {
    return (uint8_t *)image->bytes + SPIRV_MEETING_BYTES + image->table_size;
}

/* ---- Changes that need no write ---- */

static bool is_change_slot(uint8_t slot) {
    return slot && slot < SPIRV_FIRST_OWNER_SLOT;
}

/* Finds the changes that make the copy's image into the table. False if there are none. */
static bool find_changes(table_copy *copy, const spirv_table *table, size_t table_size) {
    if (!copy->image || copy->image->table_size != table_size) return false;
    const uint64_t *cells = cells_of(copy->image);
    const uint8_t *slots = slots_of(copy->image), *wanted_slots = (const uint8_t *)table->cells + table_size;
    bool is_found[SPIRV_CHANGE_COUNT] = {false};
    for (size_t i = 0; i < table_size / sizeof *cells; i++) {
        uint64_t change = table->cells[i] - cells[i];
        if (!is_change_slot(slots[i])) {
            if (change || slots[i] != wanted_slots[i]) return false;
            continue;
        }
        size_t index = slots[i] - 1U;
        if (wanted_slots[i] || (is_found[index] && copy->changes[index] != change)) return false;
        copy->changes[index] = change;
        is_found[index] = true;
    }
    return true;
}

/* Gives slots to the cells that have ever changed. Those that had the same slot and have changed by the same amount
 * probably hold the same parameter, and share one. */
static void foresee_changes(const table_image *old, table_image *image) {
    struct {
        uint8_t old_slot;
        uint64_t change;
    } kinds[SPIRV_CHANGE_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < image->table_size / sizeof(uint64_t); i++) {
        uint8_t old_slot = slots_of(old)[i];
        uint64_t change = cells_of(image)[i] - cells_of(old)[i];
        if (slots_of(image)[i] || !(change || is_change_slot(old_slot))) continue;
        size_t kind = 0;
        while (kind < count && (kinds[kind].old_slot != old_slot || kinds[kind].change != change)) kind++;
        if (kind == SPIRV_CHANGE_COUNT) continue;
        if (kind == count) count++;
        kinds[kind].old_slot = old_slot;
        kinds[kind].change = change;
        slots_of(image)[i] = (uint8_t)(kind + 1);
    }
}

/* ---- Writing ---- */

static ambi_status make_image(const merged_launch *self, const table_image *old, table_image **made) {
    table_image *image = *made = object_create(&table_image_type, self->step.base.context);
    if (!image) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    image->table_size = table_size_on_device(self);
    image->bytes = calloc(1, image_size(image->table_size));
    if (!image->bytes) return fail_host_memory();
    memcpy(cells_of(image), self->table.cells, spirv_table_bytes(image->table_size));
    if (old && old->table_size == image->table_size) foresee_changes(old, image);
    return AMBI_OK;
}

static ambi_status write_image(table_copy *copy, table_image *image, size_t spare, stream *runner) {
    size_t size = image_size(image->table_size);
    if (!copy->buffer || copy->buffer->size < size + spare) {
        object_release((object *)copy->buffer);
        copy->buffer = NULL;
        TRY(buffer_create(runner->context, AMBI_MEMORY_DEVICE, size + spare, &copy->buffer));
    }
    command work;
    command_set_transfer(&work, copy->buffer, buffer_place(copy->buffer, (ambi_layout){0, size, size}),
                         (backend_place){NULL, image->bytes, 0, size, size}, (ambi_extent){size, 1, 1}, true);
    work.copy.is_staged = true;
    ambi_status status = command_run(runner, &work);
    usage_note(&image->base.usage, stream_so_far(runner));
    return status;
}

static ambi_status bring_copy_up_to_date(const merged_launch *self, table_copy *copy, stream *runner) {
    if (copy->image && copy->version == self->version) return AMBI_OK;
    copy->version = self->version;
    if (find_changes(copy, &self->table, table_size_on_device(self))) return AMBI_OK;
    table_image *image;
    ambi_status status = make_image(self, copy->image, &image);
    if (status == AMBI_OK)
        status = write_image(copy, image, (size_t)self->table.workers * self->code->recipe.replica_bytes, runner);
    object_release((object *)copy->image);
    if (status != AMBI_OK) object_release((object *)image);
    copy->image = status == AMBI_OK ? image : NULL;
    memset(copy->changes, 0, sizeof copy->changes);
    return status;
}

ambi_status table_copy_get(merged_launch *self, stream *runner, table_copy **found) {
    table_copy **link = &self->copies;
    while (*link && (*link)->runner != runner) link = &(*link)->next;
    if (!*link) *link = calloc(1, sizeof **link);
    *found = *link;
    if (!*found) return fail_host_memory();
    (*found)->runner = runner;
    return bring_copy_up_to_date(self, *found, runner);
}

void table_copy_forget(table_copy *copy) {
    object_release(&copy->image->base);
    copy->image = NULL;
}

void table_copies_release(merged_launch *self) {
    for (table_copy *copy = self->copies, *next; copy; copy = next) {
        next = copy->next;
        object_release((object *)copy->buffer);
        object_release((object *)copy->image);
        free(copy);
    }
}
