/* Kernels that reach memory through addresses that the host or another kernel has stored. */

kernel void add_to_rows(global uint *global *rows, uint step) {
    rows[get_global_id(1)][get_global_id(0)] += step;
}

kernel void add_to(global uint *values, uint step) {
    if (values) values[get_global_id(0)] += step;
}

kernel void store_address(global uint *global *slot, global uint *values) {
    *slot = values;
}

/* The index is no formula, so fusion cannot tell where it leads. */
kernel void gather(global uint *out, global const uint *values, global const int *indices) {
    out[get_global_id(0)] = values[indices[get_global_id(0)]];
}

/* Its pointers are generic ones. */
struct node {
    struct node *left, *right;
    uint key, value;
};

kernel void look_up(global uint *found, global struct node *root) {
    uint key = get_global_id(0);
    struct node missing = {0, 0, key, 0}, *at = root;
    while (at->key != key) {
        at = key < at->key ? at->left : at->right;
        if (!at) at = &missing;
    }
    found[key] = at->value;
}

/* Older compilers allow no pointer in a kernel's struct. */
#if __clang_major__ > 15
struct operands {
    uchar count;
    global uint *sum;
    global const uint *terms[2];
};

kernel void add_terms(struct operands all) {
    for (uchar i = 0; i < all.count; i++) all.sum[get_global_id(0)] += all.terms[i][get_global_id(0)];
}
#endif
