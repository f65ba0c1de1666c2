/* test-i915 [CASE...] runs these cases, or all. It does without Criterion, so that it can run on another C library. */
#include "tests/backends/level_zero/i915/cases.h"
#include "tests/support/tour/tour.h"

#include "small.spv.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void rig_launch(rig *self, int queue) {
    REQUIRE_OK(AMBI_LAUNCH(self->queues[queue], self->halve, ambi_range_1d(ITEMS), self->buffers[queue], 1u));
}

void rig_finish(rig *self) {
    for (int i = 0; i < 2; i++) REQUIRE_OK(ambi_queue_finish(self->queues[i]));
}

ambi_graph *rig_record(rig *self, int launches) {
    ambi_graph *graph;
    ambi_graph_desc desc = {.size = sizeof desc, .flags = AMBI_GRAPH_NO_FUSION};
    REQUIRE_OK(ambi_graph_begin(self->queues[0]));
    for (int i = 0; i < launches; i++) rig_launch(self, 0);
    REQUIRE_OK(ambi_graph_end(self->queues[0], &desc, &graph));
    return graph;
}

int scaled(int count) {
    return getenv("AMBI_TEST_LONG") ? count : count / 50;
}

static void rig_open(rig *self) {
    REQUIRE_OK(scene_open(&self->scene));
    self->queues[0] = self->scene.queue;
    REQUIRE_OK(scene_own_queue(&self->scene, &self->queues[1]));
    REQUIRE_OK(ambi_module_load(self->scene.context, small_spv, small_spv_size, NULL, &self->scene.module));
    REQUIRE_OK(scene_kernel(&self->scene, "halve", &self->halve));
    for (int i = 0; i < 2; i++) {
        REQUIRE_OK(scene_buffer(&self->scene, AMBI_MEMORY_DEVICE, BUFFER_SIZE / sizeof(uint32_t), &self->buffers[i]));
        self->hosts[i] = calloc(1, BUFFER_SIZE);
        REQUIRE_THAT(self->hosts[i]);
        rig_launch(self, i);
    }
    rig_finish(self);
}

static void rig_close(rig *self) {
    scene_close(&self->scene);
    for (int i = 0; i < 2; i++) free(self->hosts[i]);
}

static void take_tour(rig *unused) {
    (void)unused;
    for (size_t i = 0; i < tour_length; i++) {
        scene self;
        REQUIRE_OK(scene_open(&self));
        ambi_status status = tour[i].visit(&self);
        if (status != AMBI_OK && status != AMBI_ERROR_UNSUPPORTED)
            give_up("%s: %s", tour[i].name, ambi_error_message());
        printf("  %s: %s\n", tour[i].name, status == AMBI_OK ? "ends" : ambi_error_message());
        scene_close(&self);
    }
}

static const struct {
    const char *name;
    void (*run)(rig *self);
} cases[] = {
    /* These two come first, since the driver keeps memory that the others free. */
    {"updates", update_graphs},         {"fills", repeat_fills},
    {"replays", count_replays},         {"round-trips", count_round_trips},
    {"promptness", call_behind_kernel}, {"overlap", overlap_queues},
    {"transfers", mix_transfers},       {"tour", take_tour},
};

static void run_case(rig *self, const char *name) {
    enum { SECONDS_TO_HANG = 600 };
    size_t i = 0;
    while (i < COUNT_OF(cases) && strcmp(cases[i].name, name) != 0) i++;
    if (i == COUNT_OF(cases)) give_up("there is no case \"%s\"", name);
    printf("%s\n", name);
    alarm(SECONDS_TO_HANG);
    cases[i].run(self);
    rig_finish(self);
}

int main(int argc, char **argv) {
    rig self;
    setvbuf(stdout, NULL, _IOLBF, 0);
    rig_open(&self);
    printf("%s, driver %s\n", self.scene.device->name, self.scene.device->driver_version);
    for (int i = 1; i < argc; i++) run_case(&self, argv[i]);
    for (size_t i = 0; argc == 1 && i < COUNT_OF(cases); i++) run_case(&self, cases[i].name);
    rig_close(&self);
    return 0;
}
