/* Kernels with next to no work, so that the runtime is what gets timed. Each leaves a count that can be checked. */

/* With an amount of 0 it is an empty kernel. */
kernel void tally(global uint *total, uint amount) {
    if (amount) *total += amount;
}

/* Writes a word of each 4 KiB page, since a driver may commit memory only when it is touched. */
kernel void touch_pages(volatile global uint *scratch, global uint *total) {
    size_t page = get_global_id(0);
    scratch[page * 1024] = 1;
    if (page == 0) *total += scratch[0];
}

/* One link of a chain whose order shows in the result. It reads a neighbour, so links cannot be fused. */
kernel void advance(global uint *next, global const uint *last, uint link) {
    size_t i = get_global_id(0);
    next[i] = last[i ^ 1] * 3 + link;
}

/* Shows which ranges it was launched in. */
kernel void count_visits(global uint *visits) {
    visits[get_global_id(0)]++;
}
