/* Images and samplers. */
#include "backends/opencl/opencl.h"

ambi_status opencl_image_create(backend_context *context, const ambi_image_desc *desc, backend_image **image) {
    static const cl_channel_order orders[] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
    static const cl_channel_type types[] = {
        [AMBI_CHANNEL_FLOAT32] = CL_FLOAT,         [AMBI_CHANNEL_FLOAT16] = CL_HALF_FLOAT,
        [AMBI_CHANNEL_UNORM8] = CL_UNORM_INT8,     [AMBI_CHANNEL_UNORM16] = CL_UNORM_INT16,
        [AMBI_CHANNEL_SNORM8] = CL_SNORM_INT8,     [AMBI_CHANNEL_SNORM16] = CL_SNORM_INT16,
        [AMBI_CHANNEL_UINT8] = CL_UNSIGNED_INT8,   [AMBI_CHANNEL_UINT16] = CL_UNSIGNED_INT16,
        [AMBI_CHANNEL_UINT32] = CL_UNSIGNED_INT32, [AMBI_CHANNEL_INT8] = CL_SIGNED_INT8,
        [AMBI_CHANNEL_INT16] = CL_SIGNED_INT16,    [AMBI_CHANNEL_INT32] = CL_SIGNED_INT32,
    };
    cl_image_format format = {orders[desc->channels], types[desc->type]};
    cl_image_desc shape = {
        .image_type = desc->depth ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
        .image_width = desc->width,
        .image_height = desc->height,
        .image_depth = desc->depth,
    };
    const opencl_context *self = opencl_context_of(context);
    cl_int code;
    *image = (backend_image *)cl.CreateImage(self->handle, CL_MEM_READ_WRITE | opencl_eager_flag(self), &format, &shape,
                                             NULL, &code);
    return opencl_check("clCreateImage", code);
}

void opencl_image_destroy(backend_context *context, backend_image *image) {
    (void)context;
    cl.ReleaseMemObject((cl_mem)image);
}

ambi_status opencl_image_copy(backend_queue *queue, backend_image *image, const ambi_image_region *region, void *pixels,
                              bool to_image) {
    if (to_image)
        return CL_CALL(EnqueueWriteImage, (cl_command_queue)queue, (cl_mem)image, CL_FALSE, region->origin,
                       region->extent, 0, 0, pixels, 0, NULL, NULL);
    return CL_CALL(EnqueueReadImage, (cl_command_queue)queue, (cl_mem)image, CL_FALSE, region->origin, region->extent,
                   0, 0, pixels, 0, NULL, NULL);
}

ambi_status opencl_sampler_create(backend_context *context, const ambi_sampler_desc *desc, backend_sampler **sampler) {
    static const cl_addressing_mode modes[] = {
        [AMBI_ADDRESS_CLAMP_TO_EDGE] = CL_ADDRESS_CLAMP_TO_EDGE,
        [AMBI_ADDRESS_CLAMP_TO_BORDER] = CL_ADDRESS_CLAMP,
        [AMBI_ADDRESS_NONE] = CL_ADDRESS_NONE,
        [AMBI_ADDRESS_REPEAT] = CL_ADDRESS_REPEAT,
        [AMBI_ADDRESS_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT,
    };
    cl_bool normalized = desc->flags & AMBI_SAMPLER_NORMALIZED ? CL_TRUE : CL_FALSE;
    cl_filter_mode filter = desc->flags & AMBI_SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
    cl_int code;
    *sampler = (backend_sampler *)cl.CreateSampler(opencl_context_of(context)->handle, normalized,
                                                   modes[desc->address_mode], filter, &code);
    return opencl_check("clCreateSampler", code);
}

void opencl_sampler_destroy(backend_context *context, backend_sampler *sampler) {
    (void)context;
    cl.ReleaseSampler((cl_sampler)sampler);
}
