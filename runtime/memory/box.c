#include "runtime/memory/box.h"

ambi_status layout_resolve(ambi_layout *layout, ambi_extent extent, size_t *span) {
    if (!layout->row_pitch) layout->row_pitch = extent.row_size;
    if (layout->row_pitch < extent.row_size)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "a row pitch of %zu is less than the row size, %zu bytes",
                    layout->row_pitch, extent.row_size);

    size_t slice_size, whole_size;
    bool overflows = __builtin_mul_overflow(layout->row_pitch, extent.rows, &slice_size);
    if (!layout->slice_pitch || extent.slices == 1) layout->slice_pitch = slice_size;
    overflows |= __builtin_mul_overflow(layout->slice_pitch, extent.slices, &whole_size);
    if (overflows || whole_size > SIZE_MAX - layout->offset)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%zu x %zu x %zu bytes at offset %zu go past the end of any memory",
                    extent.row_size, extent.rows, extent.slices, layout->offset);
    if (layout->slice_pitch < slice_size || layout->slice_pitch % layout->row_pitch != 0)
        return fail(AMBI_ERROR_INVALID_ARGUMENT,
                    "a slice pitch of %zu must be a multiple of the row pitch, %zu, and hold %zu rows",
                    layout->slice_pitch, layout->row_pitch, extent.rows);
    *span = extent_span(extent, layout->row_pitch, layout->slice_pitch);
    return AMBI_OK;
}

bool place_is_packed(const backend_place *place, ambi_extent extent) {
    return (extent.rows == 1 || place->row_pitch == extent.row_size) &&
           (extent.slices == 1 || place->slice_pitch == extent.row_size * extent.rows);
}

backend_place place_of_chunk(backend_place whole, const chunk *part) {
    whole.offset += part->origin[0] + part->origin[1] * whole.row_pitch + part->origin[2] * whole.slice_pitch;
    return whole;
}

static void make_slices_rows(backend_place *place, ambi_extent joined) {
    place->row_pitch = joined.rows == 1 ? joined.row_size : place->slice_pitch;
    place->slice_pitch = place->row_pitch * joined.rows;
}

backend_copy copy_simplify(backend_copy copy) {
    for (int pass = 0; pass < 2; pass++) {
        ambi_extent slice = {copy.extent.row_size, copy.extent.rows, 1};
        if (!place_is_packed(&copy.to, slice) || !place_is_packed(&copy.from, slice)) break;
        copy.extent = (ambi_extent){extent_bytes(slice), copy.extent.slices, 1};
        make_slices_rows(&copy.to, copy.extent);
        make_slices_rows(&copy.from, copy.extent);
    }
    return copy;
}

/* Part of a row, or whole rows of one slice, or whole slices. */
static void size_chunk(chunk *part, ambi_extent whole, size_t limit) {
    size_t rows_that_fit = limit / whole.row_size;
    size_t slices_that_fit = rows_that_fit / whole.rows;
    part->extent = (ambi_extent){
        .row_size = smaller(whole.row_size - part->origin[0], limit),
        .rows = smaller(whole.rows - part->origin[1], rows_that_fit ? rows_that_fit : 1),
        .slices = smaller(whole.slices - part->origin[2], slices_that_fit ? slices_that_fit : 1),
    };
}

chunk chunk_first(ambi_extent whole, size_t limit) {
    chunk part = {0};
    size_chunk(&part, whole, limit);
    return part;
}

bool chunk_next(chunk *part, ambi_extent whole, size_t limit) {
    const size_t steps[] = {part->extent.row_size, part->extent.rows, part->extent.slices};
    const size_t ends[] = {whole.row_size, whole.rows, whole.slices};
    for (int axis = 0; axis < 3; axis++) {
        part->origin[axis] += steps[axis];
        if (part->origin[axis] < ends[axis]) {
            size_chunk(part, whole, limit);
            return true;
        }
        part->origin[axis] = 0;
    }
    return false;
}
