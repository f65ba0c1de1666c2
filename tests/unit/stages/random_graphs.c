/* Random graphs give the same bytes merged and not.
 *
 * A context unrolls only its first graphs. The very first one here has every kernel and a range that may vary. So it
 * gets a kernel that reads a table, which the later ones can use without a build. AMBI_TEST_GRAPHS and AMBI_TEST_SEED
 * set the run. */
#include "tests/unit/stages/shared.h"

#include <stdio.h>
#include <string.h>

TestSuite(random_graphs, .init = open_merging, .fini = fixture_close);

enum { BUFFERS = 5, MOST_STEPS = 24, MOST_START = 512, MOST_GROUP = 1024, SMALL_WORDS = 256 };

static const struct {
    const char *name; /* NULL for a transfer */
    enum { KERNEL, COPY, FILL } kind;
    bool sees_groups, has_any_shape, reads_one_word;
} kinds[] = {
    {.name = "map"},
    {.name = "rotate_words"},
    {.name = "shift"},
    {.name = "add_first", .reads_one_word = true},
    {.name = "add_first", .reads_one_word = true},
    {.name = "curve"},
    {.name = "stamp", .has_any_shape = true},
    {.name = "sum_parts", .sees_groups = true},
    {.name = "exchange", .sees_groups = true, .has_any_shape = true},
    {.name = "tally", .sees_groups = true},
    {.kind = COPY},
    {.kind = FILL},

    /* Last, so that where they stay launches of their own they do not cut the first graph in two. */
    {.name = "scan_sub_groups", .sees_groups = true},
    {.name = "sum_groups", .sees_groups = true},
};

enum { KINDS = sizeof kinds / sizeof *kinds };

typedef struct {
    size_t kind;
    ambi_range range;
    size_t buffers[2], starts[2]; /* of `out` and `in`; the second in words */
    bool is_small[2];             /* the view is just SMALL_WORDS at the end of its buffer */
    uint32_t n, k;
} step;

typedef struct {
    uint64_t random;
    size_t most_items, words; /* in a range, and in a buffer */
    size_t most_group;
    ambi_buffer *buffers[BUFFERS];
    ambi_parameter *no_range;
    size_t number;
    step steps[6 * KINDS];
    size_t step_count;
    size_t recorded, replayed; /* launches, over the whole run */
} trial;

/* ---- Making a graph ---- */

static size_t below(trial *self, size_t limit) {
    return (size_t)(next_random(&self->random) >> 16) % limit;
}

static size_t random_group(trial *self) {
    size_t size = below(self, 3) ? (size_t)16 << below(self, 7) : 1 + below(self, 200);
    return size < self->most_group ? size : self->most_group;
}

static ambi_range random_shape(trial *self, uint32_t dimensions) {
    ambi_range range = {.dimensions = dimensions};
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        range.group[axis] = 1 + below(self, dimensions == 2 ? 12 : 5);
        range.global[axis] = range.group[axis] * (1 + below(self, dimensions == 2 ? 4 : 2));
        range.offset[axis] = below(self, 2) * below(self, 1000);
    }
    return range;
}

/* Steps often have the graph's usual range and views, since that is when the scheduler has most to prove. */
static step random_step(trial *self, size_t kind, const step *usual) {
    step made = {kind, usual->range, .k = (uint32_t)(below(self, 2) * below(self, 300))};
    size_t group = below(self, 3) ? usual->range.group[0] : random_group(self), most = self->most_items / group;
    if (group != usual->range.group[0] || !below(self, 2))
        made.range = in_groups(below(self, 2) ? 1 + below(self, most) : 1, group);
    made.n = (uint32_t)(below(self, 3)   ? made.range.global[0]
                        : below(self, 2) ? usual->n
                                         : 1 + below(self, self->most_items));
    if (kinds[kind].has_any_shape && below(self, 2)) made.range = random_shape(self, 2 + (uint32_t)below(self, 2));
    if (!kinds[kind].sees_groups && !below(self, 3)) {
        made.range = ambi_range_grouped(made.range, 0, 0, 0);
        made.range.global[0] -= below(self, 2) * below(self, made.range.global[0]);
    }
    made.buffers[0] = below(self, BUFFERS);
    made.buffers[1] = (made.buffers[0] + 1 + below(self, BUFFERS - 1)) % BUFFERS;
    for (size_t i = 0; i < 2; i++) made.starts[i] = below(self, 4) ? 4 : 1 + below(self, MOST_START);
    if (!below(self, 5)) {
        made.range = in_groups(1 + below(self, 2), 32);
        made.n = 1 + (uint32_t)below(self, 64);
        made.is_small[0] = true;
        made.is_small[1] = below(self, 2);
    }
    made.is_small[1] |= kinds[kind].reads_one_word && below(self, 4);
    return made;
}

/* Launches in a row with one range might be fused, which would cost a build. */
static bool may_fuse(const step *a, const step *b) {
    return a->range.dimensions == b->range.dimensions && a->range.global[0] == b->range.global[0] &&
           !kinds[a->kind].sees_groups && !kinds[b->kind].sees_groups;
}

static void add_step(trial *self, size_t kind, const step *usual) {
    step *added = &self->steps[self->step_count++];
    *added = random_step(self, kind, usual);
    if (added > self->steps && may_fuse(added - 1, added))
        added->range.global[0] += added->range.group[0] ? added->range.group[0] : 1;
}

static step random_habit(trial *self) {
    size_t group = random_group(self), groups = 1 + below(self, self->most_items / group);
    if (below(self, 2)) groups = (size_t)1 << (63 - __builtin_clzll(groups));
    return (step){.range = in_groups(groups, group), .n = (uint32_t)(groups * group)};
}

static void make_random_graph(trial *self) {
    step usual = random_habit(self);
    self->step_count = 0;
    for (size_t count = 2 + below(self, MOST_STEPS - 1); count > 0; count--) add_step(self, below(self, KINDS), &usual);
}

/* Each kind, in each number of dimensions and each alignment that it can have, in the largest groups and in odd ones.
 */
static void make_first_graph(trial *self) {
    for (size_t kind = KINDS; kind-- > 0;) {
        uint32_t forms = (kinds[kind].has_any_shape ? 3 : 1) * 2;
        for (uint32_t form = 0; form < forms; form++) {
            step *added = &self->steps[self->step_count++];
            *added = (step){kind,
                            in_groups(1 + kind % 2, self->most_group),
                            {kind % BUFFERS, (kind + 1) % BUFFERS},
                            {4 + form, 4},
                            .n = 64,
                            .k = 1};
            if (form % 2) added->range = in_groups(2, 100);
            for (uint32_t axis = 1; axis <= form / 2; axis++) added->range.global[axis] = added->range.group[axis] = 1;
            added->range.dimensions = 1 + form / 2;
        }
    }
}

/* ---- Comparing ---- */

static void record_step(const trial *self, const step *one) {
    ambi_buffer *views[2];
    for (size_t i = 0; i < 2; i++) {
        size_t large = self->words - SMALL_WORDS, start = one->is_small[i] ? large : one->starts[i];
        OK(ambi_buffer_view(self->buffers[one->buffers[i]], 4 * start,
                            4 * (one->is_small[i] ? SMALL_WORDS : large - start), &views[i]));
    }
    if (kinds[one->kind].kind == COPY)
        OK(ambi_copy(queue, views[0], 0, views[1], 0, 4 * (size_t)one->n));
    else if (kinds[one->kind].kind == FILL)
        OK(ambi_fill(queue, views[0], 0, &one->k, sizeof one->k, 4 * (size_t)one->n));
    else
        launch_task(queue, kinds[one->kind].name, one->range, views[0], views[1], one->n, one->k);
    for (size_t i = 0; i < 2; i++) OK(ambi_buffer_release(views[i]));
}

static ambi_graph *record(const trial *self, uint64_t flags) {
    OK(ambi_graph_begin(queue));
    for (size_t i = 0; i < self->step_count; i++) record_step(self, &self->steps[i]);
    if (self->number == 0)
        launch_task(queue, "map", ambi_range_of(self->no_range), self->buffers[0], self->buffers[1], 0, 0);
    return end_graph(queue, flags);
}

static void print_graph(const trial *self) {
    for (const step *one = self->steps; one < self->steps + self->step_count; one++)
        fprintf(stderr, "%s over %zu x %zu x %zu in %zu x %zu x %zu: out %zu + %zu, in %zu + %zu, n %u, k %u\n",
                kinds[one->kind].name           ? kinds[one->kind].name
                : kinds[one->kind].kind == COPY ? "copy"
                                                : "fill",
                one->range.global[0], one->range.global[1], one->range.global[2], one->range.group[0],
                one->range.group[1], one->range.group[2], one->buffers[0],
                one->is_small[0] ? self->words : one->starts[0], one->buffers[1],
                one->is_small[1] ? self->words : one->starts[1], one->n, one->k);
}

/* Twice, since the second replay meets in another place than the first, and finds the caches warm. */
static void replay(const trial *self, ambi_graph *graph, const uint32_t *before, uint32_t *after) {
    size_t size = 4 * self->words;
    for (size_t i = 0; i < BUFFERS; i++) OK(ambi_write_async(queue, self->buffers[i], 0, before + i * 1009, size));
    for (int turn = 0; turn < 2; turn++) OK(ambi_graph_launch(queue, graph));
    for (size_t i = 0; i < BUFFERS; i++) OK(ambi_read_async(queue, self->buffers[i], 0, after + i * self->words, size));
    OK(ambi_queue_finish(queue));
}

static void compare(const trial *self, ambi_graph *merged, ambi_graph *separate) {
    static uint32_t *before, *got, *wanted;
    size_t size = BUFFERS * sizeof(uint32_t) * self->words;
    if (!before) {
        before = noise(size, self->random);
        got = scratch(size);
        wanted = scratch(size);
    }
    replay(self, separate, before + self->number % 1000, wanted);
    replay(self, merged, before + self->number % 1000, got);
    if (memcmp(got, wanted, size) == 0) return;
    print_graph(self);
    size_t word = 0;
    while (got[word] == wanted[word]) word++;
    cr_assert_fail("graph %zu: word %zu of buffer %zu differs", self->number, word % self->words, word / self->words);
}

static void change_values(trial *self, ambi_graph *const graphs[2]) {
    size_t launch = 0;
    for (step *one = self->steps; one < self->steps + self->step_count; one++) {
        if (!kinds[one->kind].name) continue;
        bool changes = below(self, 2);
        if (changes) one->k = (uint32_t)below(self, 300);
        for (size_t i = 0; changes && i < 2; i++)
            OK(ambi_graph_set_arg(graphs[i], launch, 3, &(ambi_arg[]){AMBI_ARG(one->k)}[0]));
        launch++;
    }
}

/* One graph in four is compared again after each of three updates. */
static void try_graph(trial *self) {
    ambi_graph *graphs[] = {record(self, 0), record(self, AMBI_GRAPH_NO_FUSION)};
    compare(self, graphs[0], graphs[1]);
    for (size_t updates = below(self, 4) ? 0 : 3; updates > 0; updates--) {
        change_values(self, graphs);
        compare(self, graphs[0], graphs[1]);
    }
    self->replayed += launch_count(graphs[0]);
    self->recorded += launch_count(graphs[1]);
    for (size_t i = 0; i < 2; i++) OK(ambi_graph_release(graphs[i]));
}

Test(random_graphs, give_the_same_bytes_merged_and_not) {
    bool is_nvidia = strstr(device->name, "NVIDIA");
    trial run = {.random = setting("AMBI_TEST_SEED", 1),
                 .most_items = is_nvidia ? 96 * KIB : 2304,
                 .most_group = is_nvidia ? MOST_GROUP : 256};
    run.words = run.most_items + (size_t)2 * MOST_GROUP + MOST_START + SMALL_WORDS;
    for (size_t i = 0; i < BUFFERS; i++) run.buffers[i] = new_buffer(AMBI_MEMORY_DEVICE, 4 * run.words);
    OK(ambi_parameter_create_range(context, &(ambi_range){.dimensions = 1}, &run.no_range));
    size_t graphs = setting("AMBI_TEST_GRAPHS", 40);
    for (make_first_graph(&run); run.number <= graphs; run.number++) {
        try_graph(&run);
        make_random_graph(&run);
    }
    OK(ambi_parameter_release(run.no_range));
    fprintf(stderr, "%s: %zu graphs; %zu launches replayed as %zu\n", device->name, graphs, run.recorded, run.replayed);
    cr_assert(2 * run.replayed < run.recorded, "too little was merged for the run to show anything");
}
