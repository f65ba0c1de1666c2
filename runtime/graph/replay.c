/* A replay issues the graph's steps: its commands, with fused and merged launches in place of some.
 *
 * The host does not decide whether a loop goes on. It issues turn after turn, and those after the loop's end do nothing
 * on the device. So that there are few of them, it has the loop's state copied back now and then, and stops when that
 * shows the end. */
#include "runtime/graph/graph.h"
#include "runtime/graph/merging.h"
#include "runtime/graph/recordings.h"
#include "runtime/transfer/wrap.h"
#include "spirv/turn_kernel.h"

enum {
    /* A replay that could make more launches waits for each peek before the next, so that few are in vain. */
    MAX_LAUNCHES_UNPACED = 1024,
    /* The commands between two peeks are a fraction of those that the loop has issued, within bounds. */
    PEEK_FRACTION = 8,
    LEAST_PER_PEEK = 32,
    MOST_PER_PEEK = 256,
};

typedef struct {
    ambi_graph *graph;
    stream *runner;
    bool is_paced;
} replay;

/* Consecutive commands, which are whole steps. */
typedef struct {
    const graph_command *first, *end;
    bool is_turn; /* of the loop that starts at `first` */
} stretch;

#define FOR_EACH_STEP_IN(step, part)                                                                                   \
    for (const graph_command *(step) = (part).first; (step) < (part).end; (step) += step_span(step))

/* ---- Steps ---- */

static ambi_status issue_each(stretch part, stream *runner) {
    FOR_EACH_STEP_IN(step, part) TRY(command_issue(step_work(step), runner));
    return AMBI_OK;
}

/* Issues each step once, or in their place the backend's recording of them. */
static ambi_status issue_steps(const replay *self, stretch part, recording *recorded) {
    stream *runner = self->runner;
    size_t steps = 0;
    FOR_EACH_STEP_IN(step, part) {
        TRY(command_order(step_work(step), runner));
        steps++;
    }

    usage use = stream_begin(runner);
    runner->commands += steps - 1;
    usage_note(&self->graph->base.usage, use);
    if (recorded) usage_note(&recorded->base.usage, use);
    FOR_EACH_STEP_IN(step, part) {
        if (recorded) command_note_usage(step_work(step), runner);
        if (step->fused) usage_note(&step->fused->step.base.usage, use);
    }
    if (!recorded) return stream_end(runner, issue_each(part, runner));

    if (self->graph->writes_host) stream_note_host_writes(runner, ALL_HOST_MEMORY);
    TRY(stream_end(runner, BACKEND(runner->context, replay, runner->queue, recorded->handle)));
    /* The marker lets a later replay ask about this one alone. The replay is queued even if the marker fails. */
    stream_flush(runner);
    return AMBI_OK;
}

/* ---- Loops ---- */

static stretch turn_from(const graph_command *first) {
    return (stretch){first, first + first->loop_length, true};
}

static bool starts_loop(stretch part, const graph_command *step) {
    return step->loop && !(part.is_turn && step == part.first);
}

/* How many turns the device makes, at most, each time that a turn's steps are issued. */
static uint64_t turns_per_round(const graph_command *first) {
    return first->merged ? merged_of(first)->turns : 1;
}

static uint64_t most_rounds(const graph_command *first) {
    return (first->loop->max_turns - 1) / turns_per_round(first) + 1;
}

static double most_launches(stretch part) {
    double count = 0;
    for (const graph_command *step = part.first; step < part.end;) {
        bool is_loop = starts_loop(part, step);
        count += is_loop ? (double)most_rounds(step) * most_launches(turn_from(step)) : 1;
        step += is_loop ? step->loop_length : step_span(step);
    }
    return count;
}

/* Learns from the last peek, if that has arrived, and then starts another unless the loop has ended. */
static ambi_status look_for_end(const replay *self, graph_loop *loop, ambi_event **peek, bool *has_ended) {
    if (*peek) {
        bool has_arrived = true;
        TRY(self->is_paced ? event_wait(*peek) : event_poll(*peek, &has_arrived));
        if (!has_arrived) return AMBI_OK;
        object_release(&(*peek)->base);
        *peek = NULL;
        *has_ended = !((const spirv_loop_state *)loop->seen.host)->is_open;
    }
    return *has_ended ? AMBI_OK : loop_peek(loop, self->runner, peek);
}

static ambi_status issue_stretch(const replay *self, stretch part);

static ambi_status issue_loop(const replay *self, const graph_command *first) {
    ambi_event *peek = NULL;
    bool has_ended = false;
    uint64_t commands = 0, next_peek = LEAST_PER_PEEK;
    ambi_status status = AMBI_OK;
    for (uint64_t left = most_rounds(first); status == AMBI_OK && left > 0 && !has_ended; left--) {
        status = issue_stretch(self, turn_from(first));
        commands += first->loop_length * turns_per_round(first);
        if (status != AMBI_OK || commands < next_peek || left == 1) continue;
        next_peek = commands + smaller(LEAST_PER_PEEK + commands / PEEK_FRACTION, MOST_PER_PEEK);
        status = look_for_end(self, first->loop, &peek, &has_ended);
    }
    object_release((object *)peek);
    return status;
}

static ambi_status issue_stretch(const replay *self, stretch part) {
    for (const graph_command *first = part.first, *end; first < part.end; first = end) {
        if (starts_loop(part, first)) {
            end = first + first->loop_length;
            TRY(issue_loop(self, first));
            continue;
        }
        end = first + step_span(first);
        if (first->merged) {
            TRY(merging_issue(self->graph, first, self->runner));
            continue;
        }
        while (end < part.end && !end->loop && !end->merged) end += step_span(end);
        TRY(issue_steps(self, (stretch){first, end, false}, NULL));
    }
    return AMBI_OK;
}

/* ---- The whole graph ---- */

static ambi_status issue_with_loops(ambi_graph *graph, stretch all, stream *runner) {
    TRY(loops_before_replay(graph, runner));
    ambi_status status =
        issue_stretch(&(replay){graph, runner, most_launches(all) > (double)MAX_LAUNCHES_UNPACED}, all);
    if (status != AMBI_OK) loops_note_failure(graph);
    return status;
}

static ambi_status issue_without_loops(ambi_graph *graph, stretch all, stream *runner) {
    if (graph->has_merged) return issue_stretch(&(replay){graph, runner, false}, all);
    recording *recorded;
    TRY(recordings_find(graph, runner, &recorded));
    return issue_steps(&(replay){graph, runner, false}, all, recorded);
}

static ambi_status issue_graph(ambi_graph *graph, stream *runner) {
    if (graph->count == 0) return AMBI_OK;
    /* The user cannot order replays for the sake of memory that only the graph knows. */
    if (graph->has_temporaries) TRY(stream_follow(runner, usage_read(&graph->base.usage)));
    stretch all = {graph->commands, graph->commands + graph->count, false};
    TRY((graph->has_loops ? issue_with_loops : issue_without_loops)(graph, all, runner));
    return context_check(runner->context);
}

/* The checks go by the commands and not by the steps, so that fusion has no effect on what is refused. */
ambi_status graph_replay(ambi_graph *self, ambi_queue *queue) {
    if (!context_checks_access(self->base.context)) return issue_graph(self, queue->stream);
    for (size_t i = 0; i < self->count; i++) TRY(command_check_access(&self->commands[i].work));
    TRY(issue_graph(self, queue->stream));
    for (size_t i = 0; i < self->count; i++) TRY(wrap_after_replay(queue, &self->commands[i].work));
    return AMBI_OK;
}
