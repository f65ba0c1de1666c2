/* Records launches of Ambi's own kernels, which a context builds when it first needs them. */
#include "runtime/graph/graph.h"
#include "spirv/copy_kernel.h"
#include "spirv/turn_kernel.h"

#include <string.h>

/* Places in ambi_context.own_kernels. */
typedef enum { COPY_OF_BYTES, WIDE_COPY, FILL_OF_BYTES, WIDE_FILL, TURN } own_kernel;
_Static_assert(TURN + 1 == OWN_KERNELS, "each has a place");

static spirv_status emit(const spirv_target *target, own_kernel which, spirv_output **code, spirv_error *error) {
    if (which == TURN) return spirv_emit_turn_kernel(target, code, error);
    if (which == COPY_OF_BYTES || which == WIDE_COPY)
        return spirv_emit_copy_kernel(target, which == WIDE_COPY, code, error);
    return spirv_emit_fill_kernel(target, which == WIDE_FILL, code, error);
}

static ambi_status build(ambi_context *context, own_kernel which, ambi_kernel **kernel) {
    /* What the device lacks is dealt with when the module is loaded, as for any other. */
    spirv_target target = {.address_bits = context->device->facts->target.address_bits,
                           .spirv_version = SPIRV_VERSION(1, 0)};
    spirv_output *code;
    spirv_error error;
    TRY(status_from_spirv(emit(&target, which, &code, &error), &error));
    ambi_module *module = NULL;
    ambi_status status = module_load_generated(context, code, (module_label){"graph", NULL}, &module);
    spirv_output_free(code);
    if (status == AMBI_OK) status = kernel_create(module, module->kernels[0].name, kernel);
    if (status == AMBI_OK) (*kernel)->role = KERNEL_OF_GRAPH;
    ambi_module_release(module);
    return status;
}

/* The context keeps it. */
static ambi_status find_kernel(ambi_context *context, own_kernel which, ambi_kernel **found) {
    *found = atomic_load(&context->own_kernels[which]);
    if (*found) return AMBI_OK;
    ambi_kernel *built;
    TRY(build(context, which, &built));
    if (atomic_compare_exchange_strong(&context->own_kernels[which], found, built))
        *found = built;
    else
        object_release(&built->base); /* another thread was first */
    return AMBI_OK;
}

static ambi_status add_launch(ambi_graph *self, own_kernel which, ambi_range range, const ambi_arg *args) {
    command work = {.kind = COMMAND_LAUNCH, .launch.args = args};
    launch_command *launch = &work.launch;
    TRY(find_kernel(self->base.context, which, &launch->kernel));
    TRY(grid_plan(&launch->kernel->rules, &range, &launch->grid));
    return graph_add(self, &work);
}

ambi_status graph_add_turn(ambi_graph *self, const ambi_arg *args) {
    return add_launch(self, TURN, ambi_range_1d(1), args);
}

/* ---- Copies and fills ---- */

static ambi_arg size_arg(size_t size) {
    return ambi_arg_int(size, sizeof(uint64_t));
}

/* A view of just the bytes that are touched, so that the same mappings stand in the way. `offset` is in the root. */
static ambi_buffer *view_of(const ambi_buffer *buffer, size_t offset, size_t size) {
    ambi_buffer *view = buffer_create_view(buffer->root, offset, size);
    if (!view) return NULL;
    view->temporary = buffer->temporary;
    view->mirror = buffer->mirror;
    if (view->mirror) object_retain(&view->mirror->base);
    return view;
}

static ambi_status add_copy(ambi_graph *self, const copy_command *copy) {
    ambi_extent extent = copy->bytes.extent;
    const backend_place *places[] = {&copy->bytes.to, &copy->bytes.from};
    size_t numbers = extent.row_size;
    for (size_t side = 0; side < COUNT_OF(places); side++)
        numbers |= (copy->buffers[side]->root->start + places[side]->offset) | places[side]->row_pitch;
    size_t unit = numbers % COPY_KERNEL_VECTOR_SIZE == 0 ? COPY_KERNEL_VECTOR_SIZE : 1;

    ambi_buffer *views[COUNT_OF(places)];
    ambi_arg args[3 * COUNT_OF(places) + 1], *arg = args;
    for (size_t side = 0; side < COUNT_OF(places); side++) {
        const backend_place *place = places[side];
        size_t span = extent_span(extent, place->row_pitch, place->slice_pitch);
        views[side] = view_of(copy->buffers[side], place->offset, span);
        *arg++ = ambi_arg_buffer(views[side]);
        *arg++ = size_arg(place->row_pitch / unit);
        *arg++ = size_arg(place->slice_pitch / unit);
    }
    *arg = size_arg(extent.row_size / unit);
    ambi_range range = ambi_range_3d(extent.row_size / unit, extent.rows, extent.slices);
    if (extent_is_linear(extent)) range.dimensions = 1;
    ambi_status status = views[0] && views[1] ? add_launch(self, unit > 1 ? WIDE_COPY : COPY_OF_BYTES, range, args)
                                              : AMBI_ERROR_OUT_OF_HOST_MEMORY;
    for (size_t side = 0; side < COUNT_OF(places); side++) object_release((object *)views[side]);
    return status;
}

static ambi_status add_fill(ambi_graph *self, const fill_command *fill) {
    bool is_wide = ((fill->buffer->root->start + fill->offset) | fill->size) % FILL_KERNEL_WORD_SIZE == 0;
    size_t width = is_wide ? fill->size / FILL_KERNEL_WORD_SIZE : fill->size;
    ambi_buffer *view = view_of(fill->buffer, fill->offset, fill->size);
    if (!view) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    uint64_t words[FILL_KERNEL_WORDS];
    for (size_t at = 0; at < sizeof words; at += fill->pattern_size)
        memcpy((char *)words + at, fill->pattern, fill->pattern_size);
    ambi_arg args[2 + FILL_KERNEL_WORDS] = {ambi_arg_buffer(view), size_arg(width)};
    for (size_t i = 0; i < FILL_KERNEL_WORDS; i++) args[2 + i] = ambi_arg_int(words[i], sizeof *words);
    ambi_status status = add_launch(self, is_wide ? WIDE_FILL : FILL_OF_BYTES, ambi_range_1d(width), args);
    object_release(&view->base);
    return status;
}

ambi_status graph_add_as_launches(ambi_graph *self, const command *transfer) {
    return transfer->kind == COMMAND_FILL ? add_fill(self, &transfer->fill) : add_copy(self, &transfer->copy);
}
