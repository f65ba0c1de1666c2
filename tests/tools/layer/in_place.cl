kernel void doubled(global int *out, read_write image2d_t image) {
    write_imagei(image, (int2)(0), 2 * read_imagei(image, (int2)(0)));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    vstore4(read_imagei(image, (int2)(0)), 0, out);
}
