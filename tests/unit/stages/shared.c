#include "tests/unit/stages/shared.h"

#include "collectives.spv.h"
#include "tasks.spv.h"

#include <string.h>

void open_merging(void) {
    setenv("AMBI_FUSION", "always", 1);
    fixture_open();
}

ambi_kernel *task_kernel(const char *name) {
    static ambi_module *tasks, *collectives;
    static struct {
        const char *name;
        ambi_kernel *kernel;
    } known[32];
    size_t at = 0;
    while (known[at].name && strcmp(known[at].name, name) != 0) at++;
    if (known[at].name) return known[at].kernel;

    if (!tasks) tasks = new_module(tasks_spv, tasks_spv_size, NULL);
    const ambi_kernel_info *info;
    bool is_task = ambi_module_find_kernel(tasks, name, &info) == AMBI_OK;
    if (!is_task && !collectives) collectives = new_module(collectives_spv, collectives_spv_size, NULL);
    known[at].name = name;
    return known[at].kernel = new_kernel(is_task ? tasks : collectives, name);
}

void launch_task(ambi_queue *on, const char *name, ambi_range range, ambi_buffer *out, ambi_buffer *in, uint32_t n,
                 uint32_t k) {
    ambi_arg args[] = {AMBI_ARG(out), AMBI_ARG(in), AMBI_ARG(n), AMBI_ARG(k),
                       ambi_arg_local(range.group[0] * sizeof n)};
    OK(ambi_launch(on, task_kernel(name), &range, args, strcmp(name, "sum_parts") == 0 ? 5 : 4));
}

ambi_range in_groups(size_t groups, size_t group_size) {
    return ambi_range_grouped(ambi_range_1d(groups * group_size), group_size, 1, 1);
}

ambi_graph *end_graph(ambi_queue *on, uint64_t flags) {
    ambi_graph *graph;
    OK(ambi_graph_end(on, &(ambi_graph_desc){sizeof(ambi_graph_desc), .flags = flags}, &graph));
    return graph;
}

size_t launch_count(ambi_graph *graph) {
    size_t count;
    OK(ambi_graph_get_launch_count(graph, &count));
    return count;
}

size_t setting(const char *name, size_t otherwise) {
    const char *text = getenv(name);
    return text && *text ? strtoull(text, NULL, 10) : otherwise;
}
