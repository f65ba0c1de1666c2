/* ambi run: checks all that it can first, then launches, and writes the files last. */
#include "tools/cli/arguments.h"
#include "tools/cli/data_file.h"
#include "tools/cli/module_file.h"
#include "tools/cli/numbers.h"
#include "tools/support/system.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    ambi_range range;
    size_t count;
    argument *arguments;
    output_file *outputs;
    size_t output_count;

    const ambi_device_info *device;
    ambi_context *context;
    ambi_queue *queue;
    ambi_buffer **buffers; /* one for each argument; NULL for those that are not buffers */
} job;

/* ---- The command line ---- */

static uint32_t parse_sizes(const char *option, const char *text, size_t sizes[3]) {
    char *list = format_text("%s", text), *parts[3];
    size_t count = split_at_commas(list, parts, 3);
    if (count > 3) fail_usage("%s takes one to three sizes, but '%s' is %zu", option, text, count);
    for (size_t i = 0; i < count; i++) sizes[i] = parse_dimension(option, text, parts, i);
    free(list);
    return (uint32_t)count;
}

static ambi_range parse_range(const command_line *line) {
    if (!line->global) fail_usage("run needs --global X[,Y,Z], the number of work-items");
    ambi_range range = ambi_range_1d(1);
    range.dimensions = parse_sizes("--global", line->global, range.global);
    if (!line->local) return range;

    range = ambi_range_grouped(range, 1, 1, 1);
    if (parse_sizes("--local", line->local, range.group) != range.dimensions)
        fail_usage("--local %s and --global %s must have the same number of sizes", line->local, line->global);
    for (uint32_t i = 0; i < range.dimensions; i++)
        if (range.global[i] % range.group[i] != 0)
            fail_usage("--local %zu does not divide --global %zu; leave --local out and Ambi chooses", range.group[i],
                       range.global[i]);
    return range;
}

/* "saxpy(global float* y, float a)" */
static char *kernel_signature(const ambi_module *module, const ambi_kernel_info *kernel) {
    char *signature = format_text("%.*s(", (int)strcspn(kernel->source_name, "("), kernel->source_name);
    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        const ambi_arg_info *arg = NULL;
        must(ambi_module_get_arg(module, kernel->index, i, &arg));
        append_text(&signature, "%s%s%s%s", i ? ", " : "", arg->type_name, *arg->name ? " " : "", arg->name);
    }
    append_text(&signature, ")");
    return signature;
}

static void parse_arguments(job *work, const module_file *file, const command_line *line) {
    const word_list *operands = &line->operands;
    const ambi_kernel_info *kernel = NULL;
    if (ambi_module_find_kernel(file->module, operands->items[1], &kernel) != AMBI_OK)
        fail("%s: %s", file->path, ambi_error_message());
    work->count = operands->count - 2;
    if (work->count != kernel->arg_count)
        fail_usage("%s takes %u argument%s, not %zu", kernel_signature(file->module, kernel), kernel->arg_count,
                   plural(kernel->arg_count), work->count);

    work->arguments = allocate(work->count * sizeof *work->arguments);
    for (uint32_t i = 0; i < kernel->arg_count; i++) {
        const ambi_arg_info *parameter = NULL;
        must(ambi_module_get_arg(file->module, kernel->index, i, &parameter));
        work->arguments[i] = argument_parse(parameter, i, operands->items[2 + i]);
        work->arguments[i].is_raw = line->raw;
    }
}

/* ---- Files ---- */

static void read_struct(argument *input) {
    size_t size = input->parameter->size;
    if (!data_file_read(input, size, false))
        fail("%s is a struct of %zu bytes, but %s has more", input->subject, size, input->path);
    if (input->bytes.size != size)
        fail("%s is a struct of %zu bytes, but %s has %zu", input->subject, size, input->path, input->bytes.size);
}

static void read_buffer(argument *input, const ambi_device_info *device, bool replaces) {
    if (!data_file_read(input, (size_t)device->max_buffer_size, replaces))
        fail("%s: %s is larger than the %" PRIu64 " bytes that a buffer on %s can have", input->subject, input->path,
             device->max_buffer_size, device->name);
    if (input->bytes.size == 0) fail("%s: %s is empty", input->subject, input->path);
}

static const output_file *add_output(job *work, const argument *result) {
    output_file output = output_open(result->path, &result->bytes);
    for (size_t i = 0; i < work->output_count; i++)
        if (outputs_clash(&work->outputs[i], &output))
            fail_usage("%s: %s is already another argument's output, and one result would be lost", result->subject,
                       result->path);
    work->outputs[work->output_count] = output;
    return &work->outputs[work->output_count++];
}

static void open_files(job *work) {
    work->outputs = allocate(work->count * sizeof *work->outputs);
    for (argument *given = work->arguments; given < work->arguments + work->count; given++) {
        if (given->parameter->kind == AMBI_ARG_STRUCT)
            read_struct(given);
        else if (given->is_input)
            read_buffer(given, work->device, given->is_output && output_replaces_file(given->path));
        if (!given->is_output) continue;
        const output_file *output = add_output(work, given);
        if (!given->is_input) data_file_plan(given, output);
    }
}

/* ---- The device ---- */

static ambi_buffer *upload(const job *work, const argument *source) {
    const uint8_t zero = 0;
    size_t size = source->bytes.size;
    ambi_buffer *buffer = NULL;
    if (ambi_buffer_create(work->context, AMBI_MEMORY_DEVICE, size, &buffer) != AMBI_OK)
        fail("%s: %s", source->subject, ambi_error_message());
    if (source->is_input)
        must(ambi_write(work->queue, buffer, 0, source->bytes.data, size));
    else
        must(ambi_fill(work->queue, buffer, 0, &zero, 1, size));
    return buffer;
}

static void download(const job *work, ambi_buffer *buffer, argument *result) {
    size_t size = result->bytes.size;
    if (!result->bytes.data) result->bytes.data = allocate(size);
    must(ambi_read(work->queue, buffer, 0, result->bytes.data, size));
    data_file_encode(result);
}

static void launch(job *work, ambi_kernel *kernel) {
    ambi_arg *args = allocate(work->count * sizeof *args);
    for (size_t i = 0; i < work->count; i++) {
        const argument *given = &work->arguments[i];
        if (given->parameter->kind == AMBI_ARG_BUFFER)
            args[i] = ambi_arg_buffer(work->buffers[i] = upload(work, given));
        else if (given->parameter->kind == AMBI_ARG_LOCAL)
            args[i] = ambi_arg_local(given->bytes.size);
        else
            args[i] = ambi_arg_bytes(given->bytes.data, given->bytes.size);
    }

    /* On a CPU device the kernel runs in this process. */
    explain_crashes("ambi: the kernel or its driver crashed. Check that each buffer is large enough for --global. No "
                    "file was changed.\n");
    must(ambi_launch(work->queue, kernel, &work->range, args, work->count));
    ambi_status status = ambi_queue_finish(work->queue);
    if (status == AMBI_ERROR_KERNEL_FAULT) fail("%s. No file was changed.", ambi_error_message());
    must(status);
    explain_crashes(NULL);
    free(args);
}

static void execute(job *work, const module_file *file, const char *kernel_name) {
    /* Sizes are typed by hand here, so bounds are checked unless the variable has the say. */
    const char *check = getenv("AMBI_CHECK");
    ambi_context_desc desc = {.size = sizeof desc, .flags = check && *check ? 0 : AMBI_CONTEXT_CHECK_BOUNDS};
    must(ambi_context_create(&desc, &work->context));
    must(ambi_queue_create(work->context, NULL, &work->queue));
    ambi_module *module = module_file_load(file, work->context);
    ambi_kernel *kernel = NULL;
    must(ambi_kernel_create(module, kernel_name, &kernel));

    work->buffers = allocate(work->count * sizeof *work->buffers);
    launch(work, kernel);
    for (size_t i = 0; i < work->count; i++) {
        if (work->arguments[i].is_output) download(work, work->buffers[i], &work->arguments[i]);
        ambi_buffer_release(work->buffers[i]);
    }

    free(work->buffers);
    ambi_kernel_release(kernel);
    ambi_module_release(module);
    ambi_queue_release(work->queue);
    ambi_context_release(work->context);
}

int command_run(const command_line *line) {
    job work = {.range = parse_range(line)};
    module_file file = module_file_open(line);
    parse_arguments(&work, &file, line);
    must(ambi_device_select(NULL, &work.device));
    open_files(&work);
    execute(&work, &file, line->operands.items[1]);
    outputs_commit(work.outputs, work.output_count);

    for (size_t i = 0; i < work.count; i++) argument_free(&work.arguments[i]);
    free(work.arguments);
    free(work.outputs);
    module_file_close(&file);
    return EXIT_SUCCESS;
}
