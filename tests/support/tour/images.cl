/* Kept apart from the other kernels, since not every GPU has images. */

kernel void sample_row(read_only image2d_t image, sampler_t sampler, global uint *values) {
    int x = (int)get_global_id(0);
    values[x] = read_imageui(image, sampler, (int2)(x, 0)).x;
}
