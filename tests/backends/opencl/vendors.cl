/* Kernels for vendors.c. */

kernel __attribute__((reqd_work_group_size(1024, 1, 1))) void requires_1024(global uint *out) {
    out[get_global_id(0)] = get_local_size(0);
}

kernel void does_nothing(void) {
}

kernel void store_at(ulong address, uint value) {
    *(global uint *)address = value;
}

kernel void any_group(global uint *out) {
    out[get_global_id(0)] = get_local_size(0);
}
