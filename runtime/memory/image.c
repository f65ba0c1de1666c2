#include "runtime/memory/image.h"

#include "runtime/api/descriptor.h"
#include "runtime/memory/buffer.h"
#include "runtime/memory/headroom.h"

static const size_t channel_sizes[] = {
    [AMBI_CHANNEL_FLOAT32] = 4, [AMBI_CHANNEL_FLOAT16] = 2, [AMBI_CHANNEL_UNORM8] = 1, [AMBI_CHANNEL_UNORM16] = 2,
    [AMBI_CHANNEL_SNORM8] = 1,  [AMBI_CHANNEL_SNORM16] = 2, [AMBI_CHANNEL_UINT8] = 1,  [AMBI_CHANNEL_UINT16] = 2,
    [AMBI_CHANNEL_UINT32] = 4,  [AMBI_CHANNEL_INT8] = 1,    [AMBI_CHANNEL_INT16] = 2,  [AMBI_CHANNEL_INT32] = 4,
};

size_t image_pixel_size(const ambi_image_desc *desc) {
    return channel_sizes[desc->type] * desc->channels;
}

static size_t image_size(const ambi_image_desc *desc) {
    return image_pixel_size(desc) * desc->width * desc->height * (desc->depth ? desc->depth : 1);
}

static size_t image_on_last_release(object *base) {
    return image_size(&((ambi_image *)base)->desc);
}

static void image_destroy(object *base) {
    ambi_image *self = (ambi_image *)base;
    if (!self->handle) return;
    base->context->backend->image_destroy(base->context->driver, self->handle);
    headroom_give_back(base->context, image_size(&self->desc));
}

static void sampler_destroy(object *base) {
    ambi_sampler *self = (ambi_sampler *)base;
    if (self->handle) base->context->backend->sampler_destroy(base->context->driver, self->handle);
}

const object_type image_type = {"image", sizeof(ambi_image), image_destroy, image_on_last_release};
const object_type sampler_type = {"sampler", sizeof(ambi_sampler), sampler_destroy, NULL};

static ambi_status enter_with_images(ambi_context *context) {
    TRY(handle_enter(context, &context_type));
    if (context->device->info.has_images) return AMBI_OK;
    return fail(AMBI_ERROR_UNSUPPORTED, "%s has no images or samplers", context->device->info.name);
}

static ambi_status check_image_desc(const ambi_context *context, const ambi_image_desc *desc) {
    if (desc->channels != 1 && desc->channels != 2 && desc->channels != 4)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "an image has 1, 2 or 4 channels, not %u", desc->channels);
    if ((size_t)desc->type >= COUNT_OF(channel_sizes))
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%d is not an ambi_channel_type", (int)desc->type);
    if (desc->width == 0 || desc->height == 0)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "an image of %zu x %zu pixels is empty", desc->width, desc->height);
    size_t limit = desc->depth ? context->device->facts->max_image_3d : context->device->facts->max_image_2d;
    if (desc->width > limit || desc->height > limit || desc->depth > limit)
        return fail(AMBI_ERROR_UNSUPPORTED, "no side of a %cD image may exceed %zu pixels on %s",
                    desc->depth ? '3' : '2', limit, context->device->info.name);
    return AMBI_OK;
}

static ambi_status ask_driver(ambi_image *self) {
    ambi_context *context = self->base.context;
    TRY(headroom_take(context, image_size(&self->desc)));
    backend_image *handle;
    ambi_status status = BACKEND(context, image_create, context->driver, &self->desc, &handle);
    if (status == AMBI_OK)
        self->handle = handle;
    else
        headroom_give_back(context, image_size(&self->desc));
    return status;
}

static ambi_status image_open(ambi_image *self) {
    ambi_context *context = self->base.context;
    ambi_status status = ask_driver(self);
    if (is_out_of_memory(status)) {
        TRY(memory_trim(context));
        status = ask_driver(self);
    }
    if (is_out_of_memory(status))
        error_set("cannot allocate an image of %zu bytes on %s (%s)", image_size(&self->desc),
                  context->device->info.name, ambi_error_message());
    if (status == AMBI_ERROR_UNSUPPORTED)
        error_set("%s has no image of that format (%s); four channels are the most widely supported",
                  context->device->info.name, ambi_error_message());
    return status;
}

ambi_status ambi_image_create(ambi_context *context, const ambi_image_desc *desc, ambi_image **image) {
    REQUIRE_RESULT(image);
    TRY(enter_with_images(context));
    ambi_image_desc wanted;
    TRY(DESCRIPTOR_READ(ambi_image_desc, &wanted, desc));
    if (wanted.channels == 0) wanted.channels = 4;
    TRY(check_image_desc(context, &wanted));

    ambi_image *self = object_create(&image_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->desc = wanted;
    self->serial = context_next_serial(context);
    ambi_status status = image_open(self);
    *image = object_publish(&self->base, status);
    return status;
}

ambi_status ambi_image_retain(ambi_image *image) {
    return handle_retain(image, &image_type);
}

ambi_status ambi_image_release(ambi_image *image) {
    return handle_release(image, &image_type);
}

static ambi_status check_sampler_desc(const ambi_sampler_desc *desc) {
    TRY(descriptor_check_flags(desc->flags, AMBI_SAMPLER_LINEAR | AMBI_SAMPLER_NORMALIZED, "ambi_sampler_desc"));
    if ((unsigned)desc->address_mode > AMBI_ADDRESS_MIRROR)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%d is not an ambi_address_mode", (int)desc->address_mode);
    if (desc->address_mode >= AMBI_ADDRESS_REPEAT && !(desc->flags & AMBI_SAMPLER_NORMALIZED))
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "a sampler that repeats or mirrors needs AMBI_SAMPLER_NORMALIZED");
    return AMBI_OK;
}

ambi_status ambi_sampler_create(ambi_context *context, const ambi_sampler_desc *desc, ambi_sampler **sampler) {
    REQUIRE_RESULT(sampler);
    TRY(enter_with_images(context));
    ambi_sampler_desc wanted;
    TRY(DESCRIPTOR_READ(ambi_sampler_desc, &wanted, desc));
    TRY(check_sampler_desc(&wanted));

    ambi_sampler *self = object_create(&sampler_type, context);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->serial = context_next_serial(context);
    backend_sampler *handle;
    ambi_status status = BACKEND(context, sampler_create, context->driver, &wanted, &handle);
    if (status == AMBI_OK) self->handle = handle;
    *sampler = object_publish(&self->base, status);
    return status;
}

ambi_status ambi_sampler_retain(ambi_sampler *sampler) {
    return handle_retain(sampler, &sampler_type);
}

ambi_status ambi_sampler_release(ambi_sampler *sampler) {
    return handle_release(sampler, &sampler_type);
}
