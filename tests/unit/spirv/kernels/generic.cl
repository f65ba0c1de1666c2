/* Generic pointers: resolved in place, through specialised functions, and at run time. */
#define APART __attribute__((noinline))

typedef struct {
    int *first, *second;
} pair;

APART int sum(const int *values, int count) {
    int total = 0;
    for (const int *at = values; at != values + count; at++) total += *at;
    return total;
}

APART int *middle(int *values) {
    return values + 1;
}

APART void swap(pair *both) {
    int kept = *both->first;
    *both->first = *both->second;
    *both->second = kept;
}

APART int or_zero(const int *maybe) {
    return maybe ? *maybe : 0;
}

kernel void resolved(global int *out, global int *in) {
    local int shared[3];
    int own[3];
    for (int i = 0; i < 3; i++) {
        shared[i] = 10 * in[i];
        own[i] = 100 * in[i];
    }
    out[0] = sum(in, 3) + sum(shared, 3) + sum(own, 3);
    out[1] = *middle(in) + *middle(shared) + *middle(own);
    out[2] = or_zero(0) + or_zero(own);
}

/* `in` holds 1, 2, 3, and so picks the spaces. */
kernel void chosen(global int *out, global int *in, local int *shared) {
    int own[4] = {100, 200, 300, 400};
    for (int i = 0; i < 4; i++) shared[i] = 10 * (i + 1);
    int *spaces[] = {0, in + 4, shared, own};
    for (int i = 0; i < 3; i++) {
        int *values = spaces[in[i]];
        out[i] = sum(values, 3) + vload2(1, values).y + or_zero(spaces[in[i] - 1]);
    }
    pair both = {spaces[in[1]], (int *)((size_t)spaces[in[2]] + sizeof(int))};
    swap(&both);
    out[3] = shared[0];
    out[4] = own[1];
    out[5] = frexp(8.0f * in[0], spaces[in[0]]) == 0.5f ? in[4] : -1;
    atomic_fetch_add((atomic_int *)spaces[in[1]], 1);
    out[6] = shared[0];
}
