/* Writes and reads of images. */
#include "runtime/memory/image.h"
#include "runtime/queue/queue.h"

#include <stdlib.h>
#include <string.h>

static ambi_status check_region(const ambi_image_desc *desc, const ambi_image_region *region, const size_t sides[3],
                                size_t size) {
    size_t bytes = image_pixel_size(desc);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (region->origin[axis] > sides[axis] || region->extent[axis] > sides[axis] - region->origin[axis])
            return fail(AMBI_ERROR_INVALID_ARGUMENT, "%zu pixels from %c = %zu go past the image's edge at %zu",
                        region->extent[axis], axis_name(axis), region->origin[axis], sides[axis]);
        bytes *= region->extent[axis];
    }
    if (bytes == size) return AMBI_OK;
    return fail(AMBI_ERROR_INVALID_ARGUMENT, "the region holds %zu bytes, but `size` is %zu", bytes, size);
}

static ambi_status move_pixels(stream *runner, ambi_image *image, const ambi_image_region *region, void *pixels,
                               bool to_image) {
    usage_note(&image->base.usage, stream_begin(runner));
    TRY(stream_end(runner,
                   BACKEND(runner->context, image_copy, runner->queue, image->handle, region, pixels, to_image)));
    return stream_finish_or_lose(runner);
}

/* OpenCL wants host memory aligned to a whole pixel, which an array of its channels need not be. */
static ambi_status move_unaligned_pixels(stream *runner, ambi_image *image, const ambi_image_region *region,
                                         void *pixels, size_t size, bool to_image) {
    _Static_assert(_Alignof(max_align_t) >= sizeof(float[4]), "malloc() aligns for the widest pixel");
    void *aligned = malloc(size);
    if (!aligned) return fail_host_memory();
    if (to_image) memcpy(aligned, pixels, size);
    ambi_status status = move_pixels(runner, image, region, aligned, to_image);
    if (status == AMBI_OK && !to_image) memcpy(pixels, aligned, size);
    free(aligned);
    return status;
}

static ambi_status image_copy(const char *call, ambi_queue *queue, ambi_image *image, const ambi_image_region *region,
                              void *pixels, size_t size, bool to_image) {
    TRY(queue_enter_unrecorded(queue, call));
    TRY(handle_check_in(queue->base.context, image, &image_type));
    const ambi_image_desc *desc = &image->desc;
    ambi_image_region whole = {.extent = {desc->width, desc->height, desc->depth ? desc->depth : 1}};
    if (!region) region = &whole;
    TRY(check_region(desc, region, whole.extent, size));
    if (size == 0) return AMBI_OK;
    REQUIRE(pixels);

    stream *runner = queue->stream;
    TRY(stream_await_host_writes(runner)); /* a driver may take the pixels early */
    bool is_aligned = (uintptr_t)pixels % image_pixel_size(desc) == 0;
    TRY(is_aligned ? move_pixels(runner, image, region, pixels, to_image)
                   : move_unaligned_pixels(runner, image, region, pixels, size, to_image));
    return kernel_faults_check(runner);
}

ambi_status ambi_image_write(ambi_queue *queue, ambi_image *image, const ambi_image_region *region, const void *pixels,
                             size_t size) {
    return image_copy(__func__, queue, image, region, (void *)pixels, size, true);
}

ambi_status ambi_image_read(ambi_queue *queue, ambi_image *image, const ambi_image_region *region, void *pixels,
                            size_t size) {
    return image_copy(__func__, queue, image, region, pixels, size, false);
}
