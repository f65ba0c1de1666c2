/* Random graphs give the same bytes fused and unfused, and are fused as far as the model says.
 *
 * A new fused kernel costs a build, so the graphs draw on a small population of chains, and vary all the rest: ranges,
 * offsets, bounds, shifts and the overlap of views. AMBI_TEST_GRAPHS, AMBI_TEST_CHAINS and AMBI_TEST_SEED set the run.
 */
#include "tests/support/fixture.h"
#include "tests/unit/fusion/builds.h"
#include "tests/unit/fusion/model.h"

#include <stdio.h>

TestSuite(random_graphs, .init = fixture_open, .fini = fixture_close);

enum { MAX_CHAINS = 64, LONGEST_CHAIN = 4, MAX_PARTS = 3 };

typedef struct {
    chain links;
    ambi_kernel *kernels[MAX_LINKS];
} member;

/* A graph is a few chains, with a fill after each. */
typedef struct {
    const member *chain;
    chain_range range;
    chain_binding binding;
    ambi_buffer *views[SLOTS];
} part;

typedef struct {
    uint64_t random;
    ambi_buffer *memory;
    size_t number;
    part parts[MAX_PARTS];
    size_t part_count;
    size_t recorded, replayed, forced_apart; /* launches, over the whole run */
} trial;

static member new_member(uint64_t *random, size_t builds) {
    static ambi_module *modules[BUILDS];
    member made = {.links = random_chain(random, LONGEST_CHAIN, builds)};
    for (size_t i = 0; i < made.links.length; i++) {
        const chain_link *link = &made.links.links[i];
        build code = modelled_build(link->build);
        if (!modules[link->build]) modules[link->build] = new_module(code.bytes, code.size, NULL);
        made.kernels[i] = new_kernel(modules[link->build], model_kernel_name(link->kernel));
    }
    return made;
}

static void release_views(part *self) {
    for (size_t slot = 0; slot < SLOTS; slot++) OK(ambi_buffer_release(self->views[slot]));
}

static void bind(trial *self, part *bound) {
    release_views(bound);
    bound->binding = random_binding(&self->random, &bound->chain->links, &bound->range);
    for (size_t slot = 0; slot < SLOTS; slot++)
        OK(ambi_buffer_view(self->memory, bound->binding.starts[slot], VIEW_SIZE, &bound->views[slot]));
}

static void list_args(const part *self, size_t index, ambi_arg args[LINK_ARGS]) {
    const chain_link *link = &self->chain->links.links[index];
    args[0] = AMBI_ARG(self->views[link->out]);
    args[1] = AMBI_ARG(self->views[link->in]);
    args[2] = AMBI_ARG(self->binding.n[index]);
    args[3] = AMBI_ARG(self->binding.shift[index]);
}

static ambi_graph *record(const trial *self, uint64_t flags) {
    OK(ambi_graph_begin(queue));
    for (const part *each = self->parts; each < self->parts + self->part_count; each++) {
        ambi_range range = ambi_range_2d(each->range.size[0], each->range.size[1]);
        range.dimensions = each->chain->links.is_grid ? 2 : 1;
        memcpy(range.offset, each->range.offset, sizeof each->range.offset);
        for (size_t i = 0; i < each->chain->links.length; i++) {
            ambi_arg args[LINK_ARGS];
            list_args(each, i, args);
            OK(ambi_launch(queue, each->chain->kernels[i], &range, args, LINK_ARGS));
        }
        OK(ambi_fill(queue, self->memory, VIEW_SIZE - 4, &(uint32_t){1}, 4, 4));
    }
    ambi_graph *graph;
    OK(ambi_graph_end(queue, &(ambi_graph_desc){sizeof(ambi_graph_desc), .flags = flags}, &graph));
    return graph;
}

static void update(const trial *self, ambi_graph *graph) {
    size_t launch = 0;
    for (const part *each = self->parts; each < self->parts + self->part_count; each++) {
        for (size_t i = 0; i < each->chain->links.length; i++, launch++) {
            ambi_arg args[LINK_ARGS];
            list_args(each, i, args);
            for (size_t index = 0; index < LINK_ARGS; index++)
                OK(ambi_graph_set_arg(graph, launch, index, &args[index]));
        }
    }
}

static void require(const trial *self, bool holds, const char *problem) {
    if (holds) return;
    for (const part *each = self->parts; each < self->parts + self->part_count; each++)
        fprintf(stderr, "%s\n", describe_chain(&each->chain->links, &each->range, &each->binding));
    cr_assert_fail("graph %zu: %s", self->number, problem);
}

static void check_launches(trial *self, ambi_graph *fused, ambi_graph *unfused) {
    size_t recorded = 0, fewest = 0, most = 0, count;
    for (const part *each = self->parts; each < self->parts + self->part_count; each++) {
        launch_bounds bounds = bound_launches(&each->chain->links, &each->range, &each->binding);
        recorded += each->chain->links.length;
        fewest += bounds.fewest;
        most += bounds.most;
    }
    OK(ambi_graph_get_launch_count(unfused, &count));
    require(self, count == recorded, "it was fused against its flag");
    OK(ambi_graph_get_launch_count(fused, &count));
    require(self, count >= fewest, "launches that depend on other work-items were fused");
    require(self, count <= most, "launches that are plainly independent were not fused");
    self->recorded += recorded;
    self->replayed += count;
    self->forced_apart += fewest - self->part_count;
}

static void replay(const trial *self, ambi_graph *graph, const void *before, void *after) {
    OK(ambi_write(queue, self->memory, 0, before, MEMORY_SIZE));
    OK(ambi_graph_launch(queue, graph));
    OK(ambi_read(queue, self->memory, 0, after, MEMORY_SIZE));
}

static void compare(trial *self, ambi_graph *fused, ambi_graph *unfused) {
    static uint32_t before[MEMORY_SIZE / 4], got[MEMORY_SIZE / 4], wanted[MEMORY_SIZE / 4];
    random_memory(&self->random, before);
    replay(self, unfused, before, wanted);
    replay(self, fused, before, got);
    require(self, memcmp(got, wanted, MEMORY_SIZE) == 0, "the bytes differ");
    check_launches(self, fused, unfused);
}

/* One graph in three is compared again after all its arguments have been replaced. */
static void try_graph(trial *self, const member *population, size_t population_size) {
    self->part_count = 1 + random_below(&self->random, MAX_PARTS);
    for (part *each = self->parts; each < self->parts + self->part_count; each++) {
        *each = (part){.chain = &population[random_below(&self->random, population_size)]};
        each->range = random_range(&self->random, &each->chain->links);
        bind(self, each);
    }
    ambi_graph *fused = record(self, 0), *unfused = record(self, AMBI_GRAPH_NO_FUSION);
    compare(self, fused, unfused);
    if (random_below(&self->random, 3) == 0) {
        for (size_t i = 0; i < self->part_count; i++) bind(self, &self->parts[i]);
        update(self, fused);
        update(self, unfused);
        compare(self, fused, unfused);
    }
    OK(ambi_graph_release(fused));
    OK(ambi_graph_release(unfused));
    for (size_t i = 0; i < self->part_count; i++) release_views(&self->parts[i]);
}

Test(random_graphs, give_the_same_bytes_fused_and_unfused) {
    static member population[MAX_CHAINS];
    size_t graphs = setting("AMBI_TEST_GRAPHS", 40), chains = setting("AMBI_TEST_CHAINS", 4);
    cr_assert(chains >= 1 && chains <= MAX_CHAINS, "AMBI_TEST_CHAINS must be from 1 to %d", MAX_CHAINS);
    trial run = {.random = setting("AMBI_TEST_SEED", 1), .memory = new_buffer(AMBI_MEMORY_DEVICE, MEMORY_SIZE)};
    for (size_t i = 0; i < chains; i++) population[i] = new_member(&run.random, chains > BUILDS ? BUILDS : 4);
    for (; run.number < graphs; run.number++) try_graph(&run, population, chains);

    fprintf(stderr, "%s: %zu graphs of %zu chains; %zu launches replayed as %zu; %zu splits were forced\n",
            device->name, graphs, chains, run.recorded, run.replayed, run.forced_apart);
    cr_assert(run.replayed < run.recorded && run.forced_apart > 0, "the run is too small to have met both outcomes");
}
