/* The launch that stands for the tasks of a schedule: its kernel, its table and its arguments. */
#include "runtime/graph/merging.h"

#include <stdlib.h>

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
    table_copies_release(self);
    return self->schedule ? self->schedule->recipe.table_size : 0;
}

static const object_type merged_launch_type = {"merged launch", sizeof(merged_launch), merged_launch_destroy,
                                               merged_launch_on_last_release};

/* ---- Setting up ---- */

static ambi_arg word_arg(size_t number) {
    return ambi_arg_int(number, sizeof(uint32_t));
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
    self->step.args[SPIRV_MERGED_TABLE_SIZE] = word_arg(table_size_on_device(self));
    self->step.args[SPIRV_MERGED_TURNS] = word_arg(self->turns);
    for (uint32_t i = 0; i < self->code->recipe.buffer_count; i++)
        self->step.args[SPIRV_MERGED_OWNERS + i] =
            ambi_arg_buffer(i < schedule->owner_count ? (ambi_buffer *)schedule->owners[i] : NULL);
    return merged_launch_refresh(self, work) ? AMBI_OK : fail(AMBI_ERROR_UNSUPPORTED, "it needs too much local memory");
}

/* ---- Running ---- */

ambi_status step_run(ambi_graph *graph, graph_step *step, const command *work, stream *runner) {
    ambi_status status = command_run(runner, work);
    usage_note(&graph->base.usage, stream_so_far(runner));
    if (step) usage_note(&step->base.usage, stream_so_far(runner));
    return status;
}

static void set_values(merged_launch *self, const uint64_t *values) {
    ambi_arg *args = self->step.args + SPIRV_MERGED_OWNERS + self->code->recipe.buffer_count;
    for (uint32_t i = 0; i < self->code->recipe.value_count; i++) args[i] = ambi_arg_int(values[i], sizeof *values);
}

ambi_status merged_launch_run(ambi_graph *graph, merged_launch *self, stream *runner) {
    table_copy *copy;
    TRY(table_copy_get(self, runner, &copy));
    ambi_arg *args = self->step.args;
    args[SPIRV_MERGED_BUFFER] = ambi_arg_buffer(copy->buffer);
    args[SPIRV_MERGED_MEETING] = word_arg(self->table.meets ? 1 + copy->meetings++ % 2 : 0);
    set_values(self, self->code->recipe.is_unrolled ? self->table.values : copy->changes);
    ambi_status status = step_run(graph, &self->step, &self->step.work, runner);
    if (status != AMBI_OK) table_copy_forget(copy); /* it may or may not have cleared the next meeting's words */
    return status;
}
