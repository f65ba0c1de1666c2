/* Copies to, from and between images. */
#include "image.h"
#include "list.h"
#include "settings.h"

typedef struct {
    const sim_image *image;
    ze_image_region_t region;
} image_part;

/* A side without an image is `pixels`. */
typedef struct {
    image_part destination, source;
    sim_pixels pixels;
} image_copy;

static sim_pixels packed_pixels(const image_part *part, const void *start) {
    size_t row_pitch = part->region.width * part->image->pixel_size;
    return (sim_pixels){(char *)start, row_pitch, row_pitch * part->region.height};
}

static void execute_image_copy(const sim_command *command) {
    const image_copy *copy = command->operands;
    sim_pixels pixels = copy->pixels;
    char *temporary = NULL;
    if (copy->source.image && copy->destination.image) {
        pixels = packed_pixels(&copy->source, NULL);
        pixels.start = temporary = allocate_zeroed(pixels.slice_pitch * copy->source.region.depth);
    }
    if (copy->source.image) image_read(copy->source.image, &copy->source.region, pixels);
    if (copy->destination.image) image_write(copy->destination.image, &copy->destination.region, pixels);
    free(temporary);
}

static ze_result_t append_image_copy(sim_list *list, sim_command *command, const image_copy *copy) {
    command->operands = duplicate(copy, sizeof *copy);
    command->execute = execute_image_copy;
    return list_append(list, command);
}

static bool lies_within(uint32_t origin, uint32_t size, uint32_t limit) {
    return size > 0 && (uint64_t)origin + size <= limit;
}

/* No region means the whole image. */
static image_part use_image(sim_command *command, ze_image_handle_t handle, const ze_image_region_t *region) {
    sim_image *image = object_find(AMBI_SIM_IMAGE, handle);
    command_use(command, &image->object);
    const ze_image_region_t *whole = &image->whole;
    if (!region) region = whole;
    REQUIRE(lies_within(region->originX, region->width, whole->width) &&
                lies_within(region->originY, region->height, whole->height) &&
                lies_within(region->originZ, region->depth, whole->depth),
            RULE_IMAGE, "the region %u x %u x %u at (%u, %u, %u) is empty or leaves an image of %u x %u x %u",
            region->width, region->height, region->depth, region->originX, region->originY, region->originZ,
            whole->width, whole->height, whole->depth);
    return (image_part){image, *region};
}

/* ---- Between images ---- */

static bool share_a_range(uint32_t a, uint32_t b, uint32_t size) {
    return (a < b ? b - a : a - b) < size;
}

static ze_result_t copy_between_images(ze_command_list_handle_t handle, ze_image_handle_t destination,
                                       const ze_image_region_t *destination_region, ze_image_handle_t source,
                                       const ze_image_region_t *source_region, sim_dependencies dependencies) {
    sim_list *list = list_claim_open(handle);
    sim_command *command = list_make_transfer(list, dependencies);
    image_copy copy = {0};
    copy.destination = use_image(command, destination, destination_region);
    copy.source = use_image(command, source, source_region);
    const ze_image_region_t *to = &copy.destination.region, *from = &copy.source.region;
    REQUIRE(copy.destination.image->pixel_size == copy.source.image->pixel_size, RULE_IMAGE,
            "the two images differ in pixel size");
    REQUIRE(to->width == from->width && to->height == from->height && to->depth == from->depth, RULE_IMAGE,
            "the two regions differ in extent");
    REQUIRE(destination != source || !share_a_range(to->originX, from->originX, to->width) ||
                !share_a_range(to->originY, from->originY, to->height) ||
                !share_a_range(to->originZ, from->originZ, to->depth),
            RULE_IMAGE, "the two regions overlap");
    return append_image_copy(list, command, &copy);
}

static ze_result_t simCommandListAppendImageCopy(ze_command_list_handle_t handle, ze_image_handle_t destination,
                                                 ze_image_handle_t source, ze_event_handle_t signal,
                                                 uint32_t wait_count, ze_event_handle_t *waits) {
    SIM_CALL();
    return copy_between_images(handle, destination, NULL, source, NULL, (sim_dependencies){signal, wait_count, waits});
}

static ze_result_t simCommandListAppendImageCopyRegion(ze_command_list_handle_t handle, ze_image_handle_t destination,
                                                       ze_image_handle_t source, const ze_image_region_t *to,
                                                       const ze_image_region_t *from, ze_event_handle_t signal,
                                                       uint32_t wait_count, ze_event_handle_t *waits) {
    SIM_CALL();
    return copy_between_images(handle, destination, to, source, from, (sim_dependencies){signal, wait_count, waits});
}

/* ---- Between an image and memory ---- */

typedef enum { INTO_IMAGE, INTO_MEMORY } copy_direction;

/* Pitches of 0 mean that the pixels are packed. */
static ze_result_t copy_with_memory(ze_command_list_handle_t handle, copy_direction direction, ze_image_handle_t image,
                                    const ze_image_region_t *region, sim_pixels pixels, sim_dependencies dependencies) {
    sim_list *list = list_claim_open(handle);
    sim_command *command = list_make_transfer(list, dependencies);
    image_part part = use_image(command, image, region);
    size_t row_size = packed_pixels(&part, NULL).row_pitch;
    if (pixels.row_pitch == 0) pixels.row_pitch = row_size;
    if (pixels.slice_pitch == 0) pixels.slice_pitch = pixels.row_pitch * part.region.height;
    size_t slice_size = (part.region.height - 1) * pixels.row_pitch + row_size;
    REQUIRE(pixels.row_pitch >= row_size && pixels.slice_pitch >= slice_size, RULE_IMAGE,
            "a pitch is smaller than the row or slice that it steps over");
    command_use_memory(command, pixels.start, (part.region.depth - 1) * pixels.slice_pitch + slice_size,
                       direction == INTO_MEMORY);

    image_copy copy = {.pixels = pixels};
    *(direction == INTO_MEMORY ? &copy.source : &copy.destination) = part;
    *(direction == INTO_MEMORY ? &command->writes : &command->reads) = (sim_span){pixels.start, row_size};
    return append_image_copy(list, command, &copy);
}

static ze_result_t simCommandListAppendImageCopyToMemory(ze_command_list_handle_t handle, void *destination,
                                                         ze_image_handle_t image, const ze_image_region_t *region,
                                                         ze_event_handle_t signal, uint32_t wait_count,
                                                         ze_event_handle_t *waits) {
    SIM_CALL();
    return copy_with_memory(handle, INTO_MEMORY, image, region, (sim_pixels){.start = destination},
                            (sim_dependencies){signal, wait_count, waits});
}

static ze_result_t simCommandListAppendImageCopyFromMemory(ze_command_list_handle_t handle, ze_image_handle_t image,
                                                           const void *source, const ze_image_region_t *region,
                                                           ze_event_handle_t signal, uint32_t wait_count,
                                                           ze_event_handle_t *waits) {
    SIM_CALL();
    return copy_with_memory(handle, INTO_IMAGE, image, region, (sim_pixels){.start = (char *)source},
                            (sim_dependencies){signal, wait_count, waits});
}

static ze_result_t simCommandListAppendImageCopyToMemoryExt(ze_command_list_handle_t handle, void *destination,
                                                            ze_image_handle_t image, const ze_image_region_t *region,
                                                            uint32_t row_pitch, uint32_t slice_pitch,
                                                            ze_event_handle_t signal, uint32_t wait_count,
                                                            ze_event_handle_t *waits) {
    SIM_CALL();
    if (!settings.is_recent_driver) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    return copy_with_memory(handle, INTO_MEMORY, image, region, (sim_pixels){destination, row_pitch, slice_pitch},
                            (sim_dependencies){signal, wait_count, waits});
}

static ze_result_t simCommandListAppendImageCopyFromMemoryExt(ze_command_list_handle_t handle, ze_image_handle_t image,
                                                              const void *source, const ze_image_region_t *region,
                                                              uint32_t row_pitch, uint32_t slice_pitch,
                                                              ze_event_handle_t signal, uint32_t wait_count,
                                                              ze_event_handle_t *waits) {
    SIM_CALL();
    if (!settings.is_recent_driver) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    return copy_with_memory(handle, INTO_IMAGE, image, region, (sim_pixels){(char *)source, row_pitch, slice_pitch},
                            (sim_dependencies){signal, wait_count, waits});
}

void image_copy_fill_table(ze_command_list_dditable_t *table) {
    table->pfnAppendImageCopy = simCommandListAppendImageCopy;
    table->pfnAppendImageCopyRegion = simCommandListAppendImageCopyRegion;
    table->pfnAppendImageCopyToMemory = simCommandListAppendImageCopyToMemory;
    table->pfnAppendImageCopyFromMemory = simCommandListAppendImageCopyFromMemory;
    table->pfnAppendImageCopyToMemoryExt = simCommandListAppendImageCopyToMemoryExt;
    table->pfnAppendImageCopyFromMemoryExt = simCommandListAppendImageCopyFromMemoryExt;
}
