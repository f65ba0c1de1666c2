/* Small kernels of which a long chain is too much for one kernel. Each work-item has up to 16 words. */

#define KERNEL(name) kernel void name(global uint *data, uint n)
#define OWN data[16 * get_global_id(0)]

KERNEL(straight) {
    OWN = OWN * 3 + n;
}

KERNEL(looping) {
    uint x = OWN;
    for (uint j = 0; j < n; j++) x = x * 3 + 1;
    OWN = x;
}

KERNEL(uneven_loop) {
    uint sum = 0;
    for (uint j = 0, end = OWN & 7; j < end; j++) sum += n;
    OWN = sum;
}

KERNEL(wide_loop) {
    uint16 x = vload16(get_global_id(0), data);
    for (uint j = 0; j < n; j++) x = x * 3 + 1;
    vstore16(x, get_global_id(0), data);
}

KERNEL(guarded) {
    uint i = get_global_id(0);
    if (i >= 1000 * n) return;
    uint x = data[16 * i];
    data[16 * i] = x * 3 + 1;
}

KERNEL(branching) {
    size_t i = get_global_id(0);
    uint x = data[i];
    if (n & 1)
        data[i] = x * 3 + n;
    else if (n & 2)
        data[i] = x / n;
}

KERNEL(calling) {
    uint16 x = vload16(get_global_id(0), data);
    vstore16(as_uint16(pow(convert_float16(x), 0.3f)), get_global_id(0), data);
}

KERNEL(tabulating) {
    uint table[250], x = OWN;
    for (int j = 0; j < 250; j++) table[j] = x = x * 1664525 + n;
    OWN = table[x % 250];
}

/* A vector that has to be in memory. */
KERNEL(picking) {
    uint16 x = vload16(get_global_id(0), data);
    ((uint *)&x)[x.s0 & 15] += n;
    vstore16(x + x.sfedcba9876543210, get_global_id(0), data);
}

/* It sees its groups, so they cannot be made smaller. */
KERNEL(grouped) {
    OWN += get_local_id(0) + n;
}
