/* Kernels that fail as C's assert() and abort() do. */

void __assert_fail(constant const char *expression, constant const char *file, uint line, constant const char *function)
    __attribute__((noreturn));
void abort(void) __attribute__((noreturn));

#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, "rows.cl", 7, __func__))

static int checked(int index, int limit) {
    assert(index < limit);
    return index;
}

kernel void bounded(global int *out, int limit) {
    int index = checked(get_global_id(0), limit);
    out[index] = 1;
}

kernel void aborts(int really) {
    if (really == 1) abort();
    if (really == 2) __builtin_trap();
}

static void meet(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Each of four rounds passes every value to a neighbour. Round 4 comes after the last barrier. */
kernel void rotates(global int *out, int failing_item, int failing_round) {
    local int ring[64];
    int own = get_local_id(0), value = own;
    bool is_failing = get_global_id(0) == failing_item;
    for (int round = 0; round < 4; round++) {
        assert(!is_failing || round != failing_round);
        ring[own] = value;
        meet();
        value = ring[(own + 1) % 64];
        meet();
    }
    assert(!is_failing || failing_round != 4);
    out[get_global_id(0)] = value;
}

kernel void sums(global int *out, int failing_item) {
    assert(get_global_id(0) != failing_item);
    out[get_global_id(0)] = work_group_reduce_add(1);
}

kernel void sums_lanes(global int *out, int failing_item) {
    assert(get_global_id(0) != failing_item);
    out[get_global_id(0)] = sub_group_reduce_add(1) == get_sub_group_size();
}
