/* Kernels that some devices cannot run, beside ones that they can. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

kernel void third(global double *out, double value) {
    *out = value / 3;
}

kernel void sample(global float4 *out, read_only image2d_t image, sampler_t sampler, float x, float y) {
    *out = read_imagef(image, sampler, (float2)(x, y));
}

kernel void paint(write_only image2d_t image) {
    int x = get_global_id(0), y = get_global_id(1);
    write_imageui(image, (int2)(x, y), (uint4)(x, y, x + y, 255));
}

kernel void probe_volume(global int4 *out, read_only image3d_t image, int x, int y, int z) {
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    *out = read_imagei(image, nearest, (int4)(x, y, z, 0));
}
