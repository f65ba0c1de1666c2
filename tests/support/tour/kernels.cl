/* Kernels for the tour. */

kernel void add(global uint *values, uint amount) {
    values[get_global_id(0)] += amount;
}

/* Reverses each group's values into `to`, or in place if that is null. */
kernel void reverse(global uint *to, global uint *from, local uint *staged) {
    staged[get_local_id(0)] = from[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    (to ? to : from)[get_global_id(0)] = staged[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void add_through(global const ulong *addresses, uint amount) {
    ((global uint *)addresses[get_global_id(1)])[get_global_id(0)] += amount;
}

kernel void add_at(global uint *values, ulong first, uint amount) {
    values[first + get_global_id(0)] += amount;
}

kernel void trap(void) {
    __builtin_trap();
}
