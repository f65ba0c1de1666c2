/* Builds a k-d tree of ordinary pointers on the host, and searches it with a kernel that is written in CUDA.
 * Usage: example-tree [POINTS] */
#include "../common.h"
#include "node.h"
#include "tree.spv.h"

#include <math.h>

enum { QUERIES = 500 };
static point queries[QUERIES], nearest[QUERIES];

static void scatter(point *points, size_t count) {
    static uint64_t seed = RANDOM_SEED;
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < AXES; axis++) points[i].along[axis] = (float)random_fraction(&seed);
}

static int compare_along_axis(const void *a, const void *b) {
    const node *left = a, *right = b;
    float gap = left->place.along[left->axis] - right->place.along[left->axis];
    return (gap > 0) - (gap < 0);
}

/* Makes a balanced tree of the nodes, and returns its root. */
static node *link_nodes(node *nodes, size_t count, int axis) {
    if (count == 0) return NULL;
    for (size_t i = 0; i < count; i++) nodes[i].axis = axis;
    qsort(nodes, count, sizeof *nodes, compare_along_axis);
    node *middle = nodes + count / 2;
    middle->below = link_nodes(nodes, count / 2, (axis + 1) % AXES);
    middle->above = link_nodes(middle + 1, count - count / 2 - 1, (axis + 1) % AXES);
    return middle;
}

static void move_pointer(node **pointer, uint64_t distance) {
    if (*pointer) *pointer = (node *)(uintptr_t)((uintptr_t)*pointer + distance);
}

/* Builds the tree in the buffer itself. Where kernels see it at the host's address, its pointers are right already.
 * Elsewhere they are moved to the device's. Returns the root, as kernels see it. */
static const node *build_tree(const session *on, ambi_buffer *buffer, const point *points, size_t count) {
    void *mapped = NULL;
    uint64_t address = 0;
    check(ambi_buffer_get_address(buffer, &address));
    check(ambi_map(on->queue, buffer, 0, count * sizeof(node), AMBI_ACCESS_WRITE, &mapped));
    node *nodes = mapped;
    for (size_t i = 0; i < count; i++) nodes[i].place = points[i];
    node *root = link_nodes(nodes, count, 0);
    if (!on->device->shares_addresses) {
        uint64_t distance = address - (uintptr_t)mapped;
        for (node *each = nodes; each < nodes + count; each++) {
            move_pointer(&each->below, distance);
            move_pointer(&each->above, distance);
        }
        move_pointer(&root, distance);
    }
    check(ambi_unmap(on->queue, buffer, mapped));
    return root;
}

static float squared_distance(point a, point b) {
    float x = a.along[0] - b.along[0], y = a.along[1] - b.along[1], z = a.along[2] - b.along[2];
    return x * x + y * y + z * z;
}

/* By trying every point. Rounding may decide between two that are nearly as close. */
static bool is_nearest(point found, point query, const point *points, size_t count) {
    float least = INFINITY;
    for (size_t i = 0; i < count; i++) least = fminf(least, squared_distance(query, points[i]));
    return fabsf(squared_distance(query, found) - least) <= 1e-6f * least;
}

int main(int argc, char **argv) {
    uint32_t count = argc > 1 ? parse_number("the number of points", argv[1], 1, (1 << MAX_DEPTH) - 1) : 100000;
    point *points = allocate(count, sizeof *points);
    scatter(points, count);
    scatter(queries, QUERIES);

    session on = session_open(NULL, tree_spv, tree_spv_size);
    bool is_shared = on.device->shares_addresses;
    ambi_buffer *tree = NULL, *asked = session_upload(&on, queries, sizeof queries);
    ambi_buffer *found = session_buffer(&on, sizeof nearest);
    check(ambi_buffer_create(on.context, is_shared ? AMBI_MEMORY_SHARED : AMBI_MEMORY_DEVICE, count * sizeof(node),
                             &tree));
    const node *root = build_tree(&on, tree, points, count);
    printf("A tree of %u points on %s (%s), with %s\n", count, on.device->name, on.device->backend_name,
           is_shared ? "the host's own pointers" : "its pointers moved to the device's addresses");

    SESSION_LAUNCH(&on, "find_nearest", ambi_range_1d(QUERIES), found, asked, ambi_arg_address((uintptr_t)root));
    check(ambi_read(on.queue, found, 0, nearest, sizeof nearest));
    int right = 0;
    for (int i = 0; i < QUERIES; i++) right += is_nearest(nearest[i], queries[i], points, count);
    printf("%d of %d nearest points found: %s\n", right, QUERIES, right == QUERIES ? "verified" : "WRONG RESULT");

    RELEASE_BUFFERS(tree, asked, found);
    session_close(&on);
    free(points);
    return right == QUERIES ? 0 : 1;
}
