/* The kernels of example-decoder. A repeat decodes a text, with a replay for each token. The figure is for one token.
 */
#include "bench/cases/cases.h"

#include "examples/decoder/model.h"

typedef struct {
    model weights;
    job task;
    arena *memory;
    ambi_arg tokens, state, normal, projected, query, mixed, wide, gated, change, logits;
} problem;

static ambi_arg floats(problem *self, size_t count, const float *contents) {
    return job_add_buffer(&self->task, count * sizeof(float), contents);
}

static ambi_arg halves(problem *self, matrix weights) {
    return job_add_buffer(&self->task, matrix_bytes(weights), weights.halves);
}

static ambi_range groups(size_t count) {
    return grouped_1d(count * DECODER_GROUP, DECODER_GROUP);
}

static call project(problem *self, ambi_arg out, matrix weights, ambi_arg in) {
    return (call){"project", groups(weights.rows), .args = {out, halves(self, weights), in, uint_arg(weights.columns)}};
}

static call rms_norm(problem *self, const float *gains) {
    uint32_t width = self->weights.size.width;
    return (call){"rms_norm", groups(1),
                  .args = {self->normal, self->state, floats(self, width, gains), uint_arg(width)}};
}

static void plan_layer(problem *self, const model_layer *layer) {
    size_t width = self->weights.size.width, hidden = self->weights.size.hidden;
    ambi_arg keys = floats(self, MAX_POSITIONS * width, NULL), values = floats(self, MAX_POSITIONS * width, NULL);
    ambi_range each = ambi_range_1d(width);
    const call calls[] = {
        rms_norm(self, layer->attention_gains),
        project(self, self->projected, layer->attention_in, self->normal),
        {"remember", each, .args = {self->query, keys, values, self->projected, step_arg(), uint_arg(width)}},
        {"attend", groups(width / HEAD_SIZE),
         .args = {self->mixed, self->query, keys, values, step_arg(), uint_arg(width)}},
        project(self, self->change, layer->attention_out, self->mixed),
        {"add", each, .args = {self->state, self->change}},
        rms_norm(self, layer->feed_gains),
        project(self, self->wide, layer->feed_in, self->normal),
        {"gate", ambi_range_1d(hidden), .args = {self->gated, self->wide, uint_arg(hidden)}},
        project(self, self->change, layer->feed_out, self->gated),
        {"add", each, .args = {self->state, self->change}},
    };
    job_add_calls(&self->task, self->memory, calls, COUNT_OF(calls));
}

static void plan_decoder(problem *self) {
    static const uint32_t prompt[MAX_POSITIONS + 1] = {1};
    const model *weights = &self->weights;
    size_t width = weights->size.width, hidden = weights->size.hidden, vocabulary = weights->size.vocabulary;
    self->tokens = job_add_buffer(&self->task, sizeof prompt, prompt);
    self->state = floats(self, width, NULL);
    self->normal = floats(self, width, NULL);
    self->projected = floats(self, 3 * width, NULL);
    self->query = floats(self, width, NULL);
    self->mixed = floats(self, width, NULL);
    self->wide = floats(self, 2 * hidden, NULL);
    self->gated = floats(self, hidden, NULL);
    self->change = floats(self, width, NULL);
    self->logits = floats(self, vocabulary, NULL);

    call first = {"embed", ambi_range_1d(width),
                  .args = {self->state, halves(self, weights->embeddings), self->tokens, step_arg(), uint_arg(width)}};
    job_add_calls(&self->task, self->memory, &first, 1);
    for (size_t i = 0; i < weights->size.layers; i++) plan_layer(self, &weights->layers[i]);
    const call last[] = {
        rms_norm(self, weights->final_gains),
        project(self, self->logits, weights->classifier, self->normal),
        {"choose", groups(1), .args = {self->tokens, self->logits, step_arg(), uint_arg(vocabulary)}},
    };
    job_add_calls(&self->task, self->memory, last, COUNT_OF(last));
}

static void check_text(entry *self, void *result) {
    const problem *given = self->shared;
    float *logits = arena_allocate(given->memory, given->weights.size.vocabulary * sizeof *logits);
    entry_read_buffer(self, given->logits, logits);
    if (!model_agrees(&given->weights, result, (uint32_t)self->job->steps, logits))
        runner_fail(self->runner, "the tokens or their logits are not the host's");
}

void case_decoder(session *place, size_t variant) {
    (void)variant;
    model_size size = place->scale == SCALE_SMALL ? (model_size){1, 64, 64, 128} : (model_size){4, 256, 768, 2048};
    problem given = {.weights = model_make_up(size),
                     .task = {PROGRAM_DECODER, .as_graph = true, .steps = session_choose(place, 4, 16, 128)},
                     .memory = &place->arena};
    plan_decoder(&given);
    contest race = {.unit = UNIT_MICROSECONDS, .work = (double)given.task.steps, .shared = &given, .check = check_text};
    contest_describe(&race, "%u x %u, %zu tokens", size.layers, size.width, given.task.steps);
    contest_run_against_graphs(&race, place, &given.task);
    model_free(&given.weights);
}
