/* Random weights, and the same transformer in plain C. */
#include "model.h"

#include "../common.h"

#include <math.h>

/* ---- Weights ---- */

/* Of either sign, and from 1/128 to 1/8 in magnitude. */
static matrix random_matrix(uint64_t *seed, uint32_t rows, uint32_t columns) {
    enum { SIGN = 0x8000, LEAST = 0x2000, FOUR_OCTAVES = 0x0fff };
    matrix made = {rows, columns, allocate(rows, columns * sizeof(uint16_t))};
    for (size_t i = 0; i < (size_t)rows * columns; i++)
        made.halves[i] = (uint16_t)(LEAST | ((uint32_t)(random_fraction(seed) * 0x1p23) & (SIGN | FOUR_OCTAVES)));
    return made;
}

static float *random_gains(uint64_t *seed, uint32_t count) {
    float *gains = allocate(count, sizeof *gains);
    for (uint32_t i = 0; i < count; i++) gains[i] = (float)(0.5 + random_fraction(seed));
    return gains;
}

model model_make_up(model_size size) {
    uint64_t seed = RANDOM_SEED;
    model made = {.size = size};
    made.embeddings = random_matrix(&seed, size.vocabulary, size.width);
    for (model_layer *layer = made.layers; layer < made.layers + size.layers; layer++) {
        layer->attention_gains = random_gains(&seed, size.width);
        layer->attention_in = random_matrix(&seed, 3 * size.width, size.width);
        layer->attention_out = random_matrix(&seed, size.width, size.width);
        layer->feed_gains = random_gains(&seed, size.width);
        layer->feed_in = random_matrix(&seed, 2 * size.hidden, size.width);
        layer->feed_out = random_matrix(&seed, size.width, size.hidden);
    }
    made.final_gains = random_gains(&seed, size.width);
    made.classifier = random_matrix(&seed, size.vocabulary, size.width);
    return made;
}

void model_free(const model *self) {
    for (const model_layer *layer = self->layers; layer < self->layers + self->size.layers; layer++) {
        free(layer->attention_gains);
        free(layer->attention_in.halves);
        free(layer->attention_out.halves);
        free(layer->feed_gains);
        free(layer->feed_in.halves);
        free(layer->feed_out.halves);
    }
    free(self->embeddings.halves);
    free(self->final_gains);
    free(self->classifier.halves);
}

/* ---- Decoding ---- */

typedef struct {
    float *state, *normal, *wide, *mixed, *logits;
    float *projected[MAX_LAYERS]; /* a query, a key and a value for each position */
} workspace;

/* For normal numbers only. */
static float widen(uint32_t half) {
    union {
        uint32_t bits;
        float number;
    } wide = {(half & 0x8000) << 16 | ((half & 0x7fff) + ((127 - 15) << 10)) << 13};
    return wide.number;
}

static void add_product(float *out, matrix weights, const float *in) {
    const uint16_t *weight = weights.halves;
    for (uint32_t row = 0; row < weights.rows; row++) {
        float sum = 0;
        for (uint32_t i = 0; i < weights.columns; i++) sum += widen(*weight++) * in[i];
        out[row] += sum;
    }
}

static void project_normalized(float *out, matrix weights, const float *gains, workspace *work) {
    float squares = 0;
    for (uint32_t i = 0; i < weights.columns; i++) squares += work->state[i] * work->state[i];
    float length = sqrtf(squares / (float)weights.columns + NORM_EPSILON);
    for (uint32_t i = 0; i < weights.columns; i++) work->normal[i] = work->state[i] / length * gains[i];
    memset(out, 0, weights.rows * sizeof *out);
    add_product(out, weights, work->normal);
}

static void rotate(float *numbers, uint32_t count, uint32_t position) {
    for (uint32_t i = 0; i < count; i += 2) {
        float angle = (float)position * powf(ROTATION_BASE, -(float)(i % HEAD_SIZE) / HEAD_SIZE);
        float x = numbers[i], y = numbers[i + 1];
        numbers[i] = x * cosf(angle) - y * sinf(angle);
        numbers[i + 1] = x * sinf(angle) + y * cosf(angle);
    }
}

/* Both pointers are to the head's own numbers. */
static void attend(float *out, const float *projected, uint32_t position, size_t width) {
    const float *query = projected + 3 * width * position;
    double total = 0, mixed[HEAD_SIZE] = {0};
    for (uint32_t past = 0; past <= position; past++) {
        const float *key = projected + 3 * width * past + width, *value = key + width;
        double score = 0;
        for (uint32_t i = 0; i < HEAD_SIZE; i++) score += (double)query[i] * key[i];
        double share = exp(score / sqrt(HEAD_SIZE));
        for (uint32_t i = 0; i < HEAD_SIZE; i++) mixed[i] += share * value[i];
        total += share;
    }
    for (uint32_t i = 0; i < HEAD_SIZE; i++) out[i] = (float)(mixed[i] / total);
}

static void decode(const model *self, workspace *work, uint32_t token, uint32_t position) {
    uint32_t width = self->size.width, hidden = self->size.hidden;
    for (uint32_t i = 0; i < width; i++) work->state[i] = widen(self->embeddings.halves[token * width + i]);
    for (uint32_t number = 0; number < self->size.layers; number++) {
        const model_layer *layer = &self->layers[number];
        float *newest = work->projected[number] + (size_t)3 * width * position;
        project_normalized(newest, layer->attention_in, layer->attention_gains, work);
        rotate(newest, 2 * width, position);
        for (uint32_t head = 0; head < width; head += HEAD_SIZE)
            attend(work->mixed + head, work->projected[number] + head, position, width);
        add_product(work->state, layer->attention_out, work->mixed);

        project_normalized(work->wide, layer->feed_in, layer->feed_gains, work);
        for (uint32_t i = 0; i < hidden; i++) work->wide[i] *= work->wide[hidden + i] / (1 + expf(-work->wide[i]));
        add_product(work->state, layer->feed_out, work->wide);
    }
    project_normalized(work->logits, self->classifier, self->final_gains, work);
}

bool model_agrees(const model *self, const uint32_t *tokens, uint32_t count, const float *last_logits) {
    const float tolerance = 1e-3f;
    model_size size = self->size;
    workspace work = {.state = allocate(size.width, sizeof(float)),
                      .normal = allocate(size.width, sizeof(float)),
                      .wide = allocate(size.hidden, 2 * sizeof(float)),
                      .mixed = allocate(size.width, sizeof(float)),
                      .logits = allocate(size.vocabulary, sizeof(float))};
    for (uint32_t i = 0; i < size.layers; i++)
        work.projected[i] = allocate(MAX_POSITIONS, 3 * sizeof(float) * size.width);

    bool agrees = true;
    for (uint32_t i = 0; i <= count; i++) agrees &= tokens[i] < size.vocabulary;
    for (uint32_t position = 0; position < count && agrees; position++) {
        decode(self, &work, tokens[position], position);
        float chosen = work.logits[tokens[position + 1]];
        for (uint32_t i = 0; i < size.vocabulary; i++) agrees &= work.logits[i] <= chosen + tolerance;
    }
    for (uint32_t i = 0; i < size.vocabulary; i++) agrees &= fabsf(last_logits[i] - work.logits[i]) <= tolerance;

    float *arrays[] = {work.state, work.normal, work.wide, work.mixed, work.logits};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    for (uint32_t i = 0; i < size.layers; i++) free(work.projected[i]);
    return agrees;
}
