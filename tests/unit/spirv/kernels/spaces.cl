/* The questions that can be asked of a generic pointer. Only llvm-spirv compiles these as OpenCL C defines them. */
__attribute__((noinline)) int classify(int *pointer) {
    return (to_global(pointer) != 0) + 2 * (to_local(pointer) != 0) + 4 * (to_private(pointer) != 0) +
           8 * (get_fence(pointer) == CLK_LOCAL_MEM_FENCE);
}

kernel void classified(global int *out, global int *in) {
    local int shared[2];
    int own;
    int *spaces[] = {0, in, shared + 1, &own};
    out[0] = classify(in);
    out[1] = classify(shared + 1);
    out[2] = classify(&own);
    for (int i = 0; i < 3; i++) out[3 + i] = classify(spaces[in[i]]);
}

/* `in` holds 1, 2, 3. */
kernel void private_atomics(global int *out, global int *in) {
    atomic_int own;
    atomic_init(&own, 10);
    atomic_int *spaces[] = {(atomic_int *)in, &own};
    atomic_fetch_add(&own, 5);
    out[0] = atomic_fetch_max(spaces[in[0]], 20);
    out[1] = atomic_load(&own);
}

kernel void null_as_integer(global int *out, global int *in, local int *shared) {
    local int *volatile maybe = in[0] ? 0 : shared;
    int *volatile anywhere = maybe;
    out[0] = anywhere == 0;
    out[1] = (ulong)anywhere >> 32 == 0;
    maybe = in[0] ? shared : 0;
    out[2] = maybe == 0;
}

kernel void first_is_not_null(global int *out, global int *in) {
    local int shared[2];
    int own[2];
    local int *volatile to_shared = in[0] ? shared : 0;
  private
    int *volatile to_own = in[0] ? own : 0;
    int *volatile anywhere = to_shared;
    out[0] = to_shared == 0;
    out[1] = to_own == 0;
    out[2] = anywhere == 0;
    anywhere[1] = 5;
    to_own[1] = 7;
    out[3] = shared[in[0]] + own[in[0]];
}
