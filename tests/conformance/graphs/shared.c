#include "tests/conformance/graphs/shared.h"

#include "graph_kernels.spv.h"

ambi_kernel *graph_kernel(const char *name) {
    static ambi_module *module; /* each test has a process to itself */
    if (!module) module = new_module(graph_kernels_spv, graph_kernels_spv_size, NULL);
    return new_kernel(module, name);
}

ambi_buffer *new_words(size_t count, uint32_t value) {
    return filled(new_buffer(AMBI_MEMORY_DEVICE, count * sizeof value), value);
}

ambi_graph *end_graph(void) {
    return end_loop(NULL, 0, NULL);
}

ambi_graph *end_loop(ambi_buffer *condition, uint64_t max_turns, ambi_buffer *turns) {
    ambi_graph *graph;
    ambi_graph_desc desc = {sizeof desc, .repeat_while = condition, .turns = turns, .max_turns = max_turns};
    OK(ambi_graph_end(queue, &desc, &graph));
    return graph;
}

size_t launch_count(ambi_graph *graph) {
    size_t count;
    OK(ambi_graph_get_launch_count(graph, &count));
    return count;
}
