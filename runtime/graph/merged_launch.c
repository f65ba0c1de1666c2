/* The launch that stands for the tasks of a schedule, and its table on the device.
 *
 * Each stream has a copy of the table, which also holds the words where the launch's groups meet. So replays on two
 * queues never meet each other, and a copy is written in its stream's order. Writing one costs more than a launch. A
 * value that changes is therefore sent as an argument instead, which the kernel adds to the cells that hold it. An
 * unrolled kernel has no table in its copies, but its workers' replicas. */
#include "runtime/graph/merging.h"

#include <stdlib.h>
#include <string.h>

/* What was last written to a copy: the meeting's zeros, the cells, and their slots. A queued write may be reading it.
 */
typedef struct {
    object base;
    char *bytes;
    size_t table_size;
} table_image;

typedef struct table_copy {
    const stream *runner;
    ambi_buffer *buffer;
    table_image *image; /* NULL if the buffer's contents are not known */
    uint64_t version;   /* of the table that the image and the changes add up to */
    uint64_t changes[SPIRV_CHANGE_COUNT];
    uint32_t meetings;
    struct table_copy *next;
} table_copy;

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

static void free_table(const spirv_table *table) {
    free(table->cells);
    free(table->values);
}

static void merged_launch_destroy(object *base) {
    merged_launch *self = (merged_launch *)base;
    own_bindings_destroy(&self->step.own);
    object_release((object *)self->code);
    spirv_schedule_free(self->schedule);
    free(self->step.args);
    free_table(&self->table);
}

static size_t merged_launch_on_last_release(object *base) {
    merged_launch *self = (merged_launch *)base;
    trial_drop_sample(&self->trial);
    for (table_copy *copy = self->copies, *next; copy; copy = next) {
        next = copy->next;
        object_release((object *)copy->buffer);
        object_release((object *)copy->image);
        free(copy);
    }
    return self->schedule ? self->schedule->recipe.table_size : 0;
}

static const object_type merged_launch_type = {"merged launch", sizeof(merged_launch), merged_launch_destroy,
                                               merged_launch_on_last_release};

/* ---- Setting up ---- */

static ambi_arg word_arg(size_t number) {
    return ambi_arg_int(number, sizeof(uint32_t));
}

static void set_values(merged_launch *self, const uint64_t *values) {
    ambi_arg *args = self->step.args + SPIRV_MERGED_OWNERS + self->code->recipe.buffer_count;
    for (uint32_t i = 0; i < self->code->recipe.value_count; i++) args[i] = ambi_arg_int(values[i], sizeof *values);
}

/* Of the table that the kernel reads. */
static size_t size_on_device(const merged_launch *self) {
    return self->code->recipe.is_unrolled ? 0 : self->schedule->recipe.table_size;
}

bool merged_launch_refresh(merged_launch *self, const spirv_workload *work) {
    if (!spirv_write_table(work, self->schedule, &self->code->recipe, &self->table)) return false;
    self->version++;
    self->step.args[SPIRV_MERGED_LOCAL] = ambi_arg_local(self->table.local_bytes);
    launch_grid *grid = &self->step.work.launch.grid;
    grid_clear(grid, 1);
    grid->padded.group[0] = self->code->recipe.group_size;
    grid->true_size[0] = grid->padded.global[0] = self->table.workers * grid->padded.group[0];
    return true;
}

/* It takes the reference to `code`. */
static ambi_status merged_launch_create(merged_kernel *code, graph_step **created) {
    merged_launch *self = object_create(&merged_launch_type, code->base.context);
    if (!self) {
        object_release(&code->base);
        return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    }
    *created = &self->step;
    self->code = code;
    self->step.args = calloc(code->kernel->arg_count + 1, sizeof *self->step.args);
    if (!self->step.args) return fail_host_memory();
    self->step.work = (command){COMMAND_LAUNCH, .launch = {.kernel = code->kernel, .args = self->step.args}};
    self->step.work.launch.binding = atomic_load(&code->kernel->bindings[0]);
    return launch_take_own_binding(&self->step.work.launch, &self->step.own);
}

static ambi_status allocate_table(spirv_table *table, size_t size) {
    *table = (spirv_table){malloc(spirv_table_bytes(size)), .values = malloc(size)};
    return table->cells && table->values ? AMBI_OK : fail_host_memory();
}

/* A kernel that is to be unrolled is known by its table. */
static ambi_status find_kernel(ambi_context *context, const spirv_workload *work, const spirv_schedule *schedule,
                               spirv_table *table, merged_kernel **code) {
    spirv_recipe recipe = schedule->recipe;
    if (recipe.is_unrolled) {
        spirv_error error;
        TRY(status_from_spirv(spirv_measure_bodies(&recipe, &error), &error));
        if (!spirv_write_table(work, schedule, &recipe, table))
            return fail(AMBI_ERROR_UNSUPPORTED, "it needs too much local memory");
        recipe.table = table->cells;
    }
    return merged_kernel_get(context, &recipe, code);
}

/* A launch whose kernel will do is reused, along with its copies of the table. */
static ambi_status find_launch(ambi_graph *graph, graph_command *head, const spirv_workload *work,
                               const spirv_schedule *schedule, spirv_table *table) {
    ambi_context *context = graph->base.context;
    const spirv_recipe *made = head->merged ? &merged_of(head)->code->recipe : NULL;
    if (made && spirv_recipe_covers(made, &schedule->recipe) && spirv_write_table(work, schedule, made, table))
        return AMBI_OK;
    head->unrollings += schedule->recipe.is_unrolled;
    object_release((object *)head->merged);
    head->merged = NULL;
    merged_kernel *code;
    TRY(find_kernel(context, work, schedule, table, &code));
    TRY(merged_launch_create(code, &head->merged));

    /* The parts of a loop could run only with variants that have not been built. */
    merged_of(head)->trial.is_open = context->fusion != FUSION_ALWAYS && !head->gate;
    if ((code->kernel->form == AMBI_SPIRV_NATIVE) == (work->format == SPIRV_FORMAT_BINARY)) return AMBI_OK;
    return fail(AMBI_ERROR_UNSUPPORTED, "it went through another compiler than its parts, and may round differently");
}

ambi_status merged_launch_install(ambi_graph *graph, graph_command *head, size_t span, const spirv_workload *work,
                                  spirv_schedule *schedule) {
    spirv_table table;
    ambi_status status = allocate_table(&table, schedule->recipe.table_size);
    if (status == AMBI_OK) status = find_launch(graph, head, work, schedule, &table);
    merged_launch *self = merged_of(head);
    spirv_schedule_free(status == AMBI_OK ? self->schedule : schedule);
    free_table(status == AMBI_OK ? &self->table : &table);
    TRY(status);
    self->schedule = schedule;
    self->table = table;
    self->step.span = span;
    self->turns = head->loop && span == head->loop_length ? schedule->most_turns : 1;
    self->step.args[SPIRV_MERGED_TABLE_SIZE] = word_arg(size_on_device(self));
    self->step.args[SPIRV_MERGED_TURNS] = word_arg(self->turns);
    for (uint32_t i = 0; i < self->code->recipe.buffer_count; i++)
        self->step.args[SPIRV_MERGED_OWNERS + i] =
            ambi_arg_buffer(i < schedule->owner_count ? (ambi_buffer *)schedule->owners[i] : NULL);
    return merged_launch_refresh(self, work) ? AMBI_OK : fail(AMBI_ERROR_UNSUPPORTED, "it needs too much local memory");
}

/* ---- The copies ---- */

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

static ambi_status make_image(const merged_launch *self, const table_image *old, table_image **made) {
    table_image *image = *made = object_create(&table_image_type, self->step.base.context);
    if (!image) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    image->table_size = size_on_device(self);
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
    if (find_changes(copy, &self->table, size_on_device(self))) return AMBI_OK;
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

static ambi_status find_copy(merged_launch *self, stream *runner, table_copy **found) {
    table_copy **link = &self->copies;
    while (*link && (*link)->runner != runner) link = &(*link)->next;
    if (!*link) *link = calloc(1, sizeof **link);
    *found = *link;
    if (!*found) return fail_host_memory();
    (*found)->runner = runner;
    return bring_copy_up_to_date(self, *found, runner);
}

/* ---- Running ---- */

ambi_status step_run(ambi_graph *graph, graph_step *step, const command *work, stream *runner) {
    ambi_status status = command_run(runner, work);
    usage_note(&graph->base.usage, stream_so_far(runner));
    if (step) usage_note(&step->base.usage, stream_so_far(runner));
    return status;
}

ambi_status merged_launch_run(ambi_graph *graph, merged_launch *self, stream *runner) {
    table_copy *copy;
    TRY(find_copy(self, runner, &copy));
    ambi_arg *args = self->step.args;
    args[SPIRV_MERGED_BUFFER] = ambi_arg_buffer(copy->buffer);
    args[SPIRV_MERGED_MEETING] = word_arg(self->table.meets ? 1 + copy->meetings++ % 2 : 0);
    set_values(self, self->code->recipe.is_unrolled ? self->table.values : copy->changes);
    ambi_status status = step_run(graph, &self->step, &self->step.work, runner);
    if (status == AMBI_OK) return AMBI_OK;

    /* It may or may not have cleared the next meeting's words. */
    object_release(&copy->image->base);
    copy->image = NULL;
    return status;
}
