/* The scheduler only guesses how long kernels take, and knows nothing of their registers. So a merged launch has to
 * show that it pays: a few early replays run it, or its parts, between two markers. Both give the same bytes. Nothing
 * waits for a time; a later replay picks it up. */
#include "runtime/graph/merging.h"
#include "runtime/queue/queue.h"

enum {
    REPLAYS_BEFORE_TRIAL = 2, /* a graph that is hardly used gains nothing from one */
    SAMPLES = 6,              /* of both kinds in turn, the merged launch first */
    NOISE_NANOSECONDS = 2000,
    LONGEST_NANOSECONDS = 200 * 1000 * 1000, /* a tenth of what a display's watchdog allows */
};

void trial_drop_sample(merged_trial *self) {
    for (size_t i = 0; i < COUNT_OF(self->markers); i++) {
        object_release((object *)self->markers[i]);
        self->markers[i] = NULL;
    }
}

/* ---- Taking a sample ---- */

/* A timer would slow every launch of the runner. So another stream has it, and follows the runner's marker with its
 * own. */
static ambi_status take_time(stream *runner, stream *timer, ambi_event **time) {
    ambi_event *marker;
    TRY(stream_add_marker(runner, &marker));
    ambi_status status = stream_wait_event(timer, marker);
    object_release(&marker->base);
    return status == AMBI_OK ? stream_add_marker(timer, time) : status;
}

static ambi_status run_parts(ambi_graph *graph, const graph_command *head, stream *runner) {
    for (const graph_command *part = head; part < head + head->merged->span; part += part_span(part))
        TRY(step_run(graph, part->fused ? &part->fused->step : NULL, part_work(part), runner));
    return AMBI_OK;
}

/* The markers miss the host's time if it is ahead of the device. It will not stay ahead if it has nothing else to
 * issue. */
static ambi_status take_sample(ambi_graph *graph, const graph_command *head, stream *runner, stream *timer) {
    merged_trial *self = &merged_of(head)->trial;
    bool is_timed = take_time(runner, timer, &self->markers[0]) == AMBI_OK, is_parted = self->samples % 2;
    uint64_t start = os_nanoseconds();
    ambi_status status = is_parted ? run_parts(graph, head, runner) : merged_launch_run(graph, merged_of(head), runner);
    self->host_nanoseconds = is_parted && head->merged->span == graph->count ? os_nanoseconds() - start : 0;
    if (status != AMBI_OK || !is_timed || take_time(runner, timer, &self->markers[1]) != AMBI_OK)
        trial_drop_sample(self);
    stream_give_back(timer);
    return status;
}

/* ---- Judging ---- */

static ambi_status read_sample(merged_trial *self, ambi_context *context) {
    bool is_done = false;
    TRY(event_poll(self->markers[1], &is_done));
    if (!is_done) return AMBI_OK;
    uint64_t nanoseconds;
    TRY(events_measure(self->markers[0], self->markers[1], &nanoseconds));
    if (nanoseconds < self->host_nanoseconds) nanoseconds = self->host_nanoseconds;
    uint64_t *best = &self->best[self->samples % 2];
    if (self->samples < 2 || nanoseconds < *best) *best = nanoseconds;
    self->samples++;
    trial_drop_sample(self);
    return context_check(context);
}

static void judge(ambi_graph *graph, const graph_command *head) {
    merged_trial *self = &merged_of(head)->trial;
    bool is_too_long = self->samples > 0 && self->best[0] > LONGEST_NANOSECONDS;
    if (self->samples < SAMPLES && !is_too_long) return;
    self->is_open = false;
    self->has_lost = is_too_long || self->best[0] > self->best[1] + self->best[1] / 50 + NOISE_NANOSECONDS;
    graph->has_changes |= self->has_lost;
    if (is_too_long)
        fusion_report("the merged launch from launch %zu on took %.0f ms, and is parted for a watchdog's sake",
                      head->number, (double)self->best[0] / 1e6);
    else
        fusion_report("the merged launch from launch %zu on took %.1f us, and its parts %.1f us; it is %s",
                      head->number, (double)self->best[0] / 1e3, (double)self->best[1] / 1e3,
                      self->has_lost ? "parted" : "kept");
}

/* A trace changes the times, and so a traced queue takes no samples. */
ambi_status merging_issue(ambi_graph *graph, const graph_command *head, stream *runner) {
    merged_trial *self = &merged_of(head)->trial;
    if (self->is_open && self->markers[1]) {
        self->is_open = read_sample(self, runner->context) == AMBI_OK;
        if (self->is_open) judge(graph, head);
    }
    stream *timer;
    bool takes_sample = self->is_open && !self->markers[1] && !runner->trace &&
                        self->replays++ >= REPLAYS_BEFORE_TRIAL &&
                        stream_borrow(runner->context, true, NULL, &timer) == AMBI_OK;
    if (takes_sample) return take_sample(graph, head, runner, timer);
    return self->has_lost ? run_parts(graph, head, runner) : merged_launch_run(graph, merged_of(head), runner);
}
