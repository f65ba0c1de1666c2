/* Atomics, program-scope variables, asynchronous copies, images and printf. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void atomics(global atomic_int *narrow, global atomic_long *wide, global int *plain) {
    int id = (int)get_global_id(0);
    atomic_fetch_add(&narrow[0], 2);
    atomic_fetch_min_explicit(&narrow[1], -id, memory_order_relaxed, memory_scope_device);
    atomic_fetch_add_explicit(&wide[0], 1L << 32, memory_order_acq_rel, memory_scope_device);
    atomic_fetch_max(&wide[1], -1L - id);
    atomic_max((global uint *)&plain[0], (uint)-id);
    for (int seen = atomic_load(&narrow[2]); atomic_cmpxchg((global int *)&narrow[2], seen, seen + 3) != seen;)
        seen = atomic_load(&narrow[2]);
}

global struct {
    char tag;
    long total;
    float2 scale;
} ledger = {1, 100, {2.0f, 3.0f}};

__attribute__((noinline)) void deposit(long amount) {
    ledger.total += amount * (long)ledger.scale.y;
}

kernel void add_to_ledger(long amount) {
    static global int calls;
    deposit(amount + calls++);
}

kernel void read_ledger(global long *out) {
    *out = ledger.total + ledger.tag;
}

__attribute__((noinline)) void rotate_in_group(local int *values) {
    size_t id = get_local_id(0);
    int next = values[(id + 1) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[id] = next;
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void staged(global int *data, int turns) {
    local int values[8];
    event_t events[2] = {async_work_group_strided_copy(values, data, 4, 2, 0),
                         async_work_group_copy(values + 4, data + 8, 4, 0)};
    wait_group_events(2, events);
    for (int i = 0; i < turns; i++) rotate_in_group(values);
    data[get_local_id(0)] = values[get_local_id(0)];
}

global int table[3] = {5, 6, 7};
global int *global cursor = table + 1;

kernel void advance(global int *out) {
    *out = *cursor++;
}
