/* Decodes a text with a small transformer. One graph serves every token, since its position is a parameter, and the
 * host waits only for the last. Usage: example-decoder [TOKENS] */
#include "../common.h"
#include "decoder.spv.h"
#include "model.h"

#include <math.h>

enum { LAYERS = 4, WIDTH = 256, HIDDEN = 768, VOCABULARY = 2048, RUNS = 2 };

typedef struct {
    ambi_buffer *attention_gains, *attention_in, *attention_out, *feed_gains, *feed_in, *feed_out;
    ambi_buffer *keys, *values; /* the cache, which grows by a row for each token */
} layer;

typedef struct {
    const session *on;
    ambi_parameter *position;
    ambi_buffer *embeddings, *final_gains, *classifier;
    layer layers[LAYERS];
    ambi_buffer *tokens, *state, *normal, *projected, *query, *mixed, *wide, *gated, *change, *logits;
} decoder;

static ambi_buffer *floats(const session *on, size_t count) {
    return session_buffer(on, count * sizeof(float));
}

static ambi_buffer *upload_gains(const session *on, const float *gains) {
    return session_upload(on, gains, WIDTH * sizeof *gains);
}

static ambi_buffer *upload_matrix(const session *on, matrix weights) {
    return session_upload(on, weights.halves, matrix_bytes(weights));
}

static decoder decoder_create(const session *on, const model *weights) {
    decoder made = {.on = on,
                    .embeddings = upload_matrix(on, weights->embeddings),
                    .final_gains = upload_gains(on, weights->final_gains),
                    .classifier = upload_matrix(on, weights->classifier),
                    .tokens = session_buffer(on, (MAX_POSITIONS + 1) * sizeof(uint32_t)),
                    .state = floats(on, WIDTH),
                    .normal = floats(on, WIDTH),
                    .projected = floats(on, (size_t)3 * WIDTH),
                    .query = floats(on, WIDTH),
                    .mixed = floats(on, WIDTH),
                    .wide = floats(on, (size_t)2 * HIDDEN),
                    .gated = floats(on, HIDDEN),
                    .change = floats(on, WIDTH),
                    .logits = floats(on, VOCABULARY)};
    for (int i = 0; i < LAYERS; i++) {
        const model_layer *from = &weights->layers[i];
        made.layers[i] = (layer){.attention_gains = upload_gains(on, from->attention_gains),
                                 .attention_in = upload_matrix(on, from->attention_in),
                                 .attention_out = upload_matrix(on, from->attention_out),
                                 .feed_gains = upload_gains(on, from->feed_gains),
                                 .feed_in = upload_matrix(on, from->feed_in),
                                 .feed_out = upload_matrix(on, from->feed_out),
                                 .keys = floats(on, (size_t)MAX_POSITIONS * WIDTH),
                                 .values = floats(on, (size_t)MAX_POSITIONS * WIDTH)};
    }
    check(AMBI_PARAMETER_CREATE(on->context, 0u, &made.position));
    return made;
}

static void decoder_free(const decoder *self) {
    for (const layer *l = self->layers; l < self->layers + LAYERS; l++)
        RELEASE_BUFFERS(l->attention_gains, l->attention_in, l->attention_out, l->feed_gains, l->feed_in, l->feed_out,
                        l->keys, l->values);
    RELEASE_BUFFERS(self->embeddings, self->final_gains, self->classifier, self->tokens, self->state, self->normal,
                    self->projected, self->query, self->mixed, self->wide, self->gated, self->change, self->logits);
    ambi_parameter_release(self->position);
}

static ambi_range groups(int count) {
    return ambi_range_grouped(ambi_range_1d((size_t)count * DECODER_GROUP), DECODER_GROUP, 1, 1);
}

static void run_layer(const decoder *self, const layer *l) {
    const session *on = self->on;
    ambi_range each = ambi_range_1d(WIDTH);
    SESSION_LAUNCH(on, "rms_norm", groups(1), self->normal, self->state, l->attention_gains, WIDTH);
    SESSION_LAUNCH(on, "project", groups(3 * WIDTH), self->projected, l->attention_in, self->normal, WIDTH);
    SESSION_LAUNCH(on, "remember", each, self->query, l->keys, l->values, self->projected, self->position, WIDTH);
    SESSION_LAUNCH(on, "attend", groups(WIDTH / HEAD_SIZE), self->mixed, self->query, l->keys, l->values,
                   self->position, WIDTH);
    SESSION_LAUNCH(on, "project", groups(WIDTH), self->change, l->attention_out, self->mixed, WIDTH);
    SESSION_LAUNCH(on, "add", each, self->state, self->change);

    SESSION_LAUNCH(on, "rms_norm", groups(1), self->normal, self->state, l->feed_gains, WIDTH);
    SESSION_LAUNCH(on, "project", groups(2 * HIDDEN), self->wide, l->feed_in, self->normal, WIDTH);
    SESSION_LAUNCH(on, "gate", ambi_range_1d(HIDDEN), self->gated, self->wide, HIDDEN);
    SESSION_LAUNCH(on, "project", groups(WIDTH), self->change, l->feed_out, self->gated, HIDDEN);
    SESSION_LAUNCH(on, "add", each, self->state, self->change);
}

/* From the token at the position to the one after it. */
static ambi_graph *record_step(const decoder *self) {
    const session *on = self->on;
    check(ambi_graph_begin(on->queue));
    SESSION_LAUNCH(on, "embed", ambi_range_1d(WIDTH), self->state, self->embeddings, self->tokens, self->position,
                   WIDTH);
    for (int i = 0; i < LAYERS; i++) run_layer(self, &self->layers[i]);
    SESSION_LAUNCH(on, "rms_norm", groups(1), self->normal, self->state, self->final_gains, WIDTH);
    SESSION_LAUNCH(on, "project", groups(VOCABULARY), self->logits, self->classifier, self->normal, WIDTH);
    SESSION_LAUNCH(on, "choose", groups(1), self->tokens, self->logits, self->position, VOCABULARY);
    ambi_graph *step = NULL;
    check(ambi_graph_end(on->queue, NULL, &step));
    return step;
}

/* Adds `count` tokens to the first. */
static void decode(const decoder *self, ambi_graph *step, uint32_t *tokens, uint32_t count) {
    ambi_queue *queue = self->on->queue;
    check(ambi_write(queue, self->tokens, 0, tokens, sizeof *tokens));
    for (uint32_t position = 0; position < count; position++) {
        check(AMBI_PARAMETER_SET(self->position, position));
        check(ambi_graph_launch(queue, step));
    }
    check(ambi_read(queue, self->tokens, 0, tokens, (count + 1) * sizeof *tokens));
}

int main(int argc, char **argv) {
    uint32_t count = argc > 1 ? parse_number("the number of tokens", argv[1], 1, MAX_POSITIONS) : 128;
    model weights = model_make_up((model_size){LAYERS, WIDTH, HIDDEN, VOCABULARY});
    session on = session_open(NULL, decoder_spv, decoder_spv_size);
    decoder work = decoder_create(&on, &weights);
    ambi_graph *step = record_step(&work);

    uint32_t tokens[MAX_POSITIONS + 1] = {1};
    double fastest = INFINITY;
    for (int run = 0; run < RUNS; run++) { /* some drivers compile during the first */
        double start = seconds();
        decode(&work, step, tokens, count);
        fastest = fmin(fastest, seconds() - start);
    }
    printf("%.0f tokens/s on %s (%s)\n", count / fastest, on.device->name, on.device->backend_name);

    float logits[VOCABULARY];
    check(ambi_read(on.queue, work.logits, 0, logits, sizeof logits));
    bool is_right = model_agrees(&weights, tokens, count, logits);
    printf("%u tokens, the last of them %u: %s\n", count, tokens[count], is_right ? "verified" : "WRONG RESULT");

    ambi_graph_release(step);
    decoder_free(&work);
    session_close(&on);
    model_free(&weights);
    return is_right ? 0 : 1;
}
