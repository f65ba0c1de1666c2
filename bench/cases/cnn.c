/* The graph of example-cnn: a batch of pictures goes forward through the network, and the gradient comes back. */
#include "bench/cases/cases.h"

#include "examples/cnn/plan.h"

#include <math.h>

/* Rounding tips a few values over the kinks of ReLU and pooling. */
static const double ALLOWED_ERROR = 5e-3;

/* The second batch starts one picture later than the first, which changes every value on the way. */
enum { BATCHES = 2 };

typedef struct {
    layer_shape shape;
    size_t weight_count;
    float *weights;
    float *in, *in_slope; /* of one picture, on the host */
    double *expected[BATCHES];
    ambi_arg weights_arg, in_arg, gradient_arg;
} layer;

typedef struct {
    uint32_t images;
    const uint8_t *pixels;
    uint8_t *labels;
    layer layers[LAYER_COUNT + 1]; /* the last has only an input, the logits */
    ambi_arg first;
    arena *memory;
} problem;

static size_t inputs_of(const layer *l, uint32_t images) {
    return size_of(images, l->shape.in_channels, l->shape.in_side);
}

static void *zeros(arena *memory, size_t size) {
    return memset(arena_allocate(memory, size), 0, size);
}

static void make_up(problem *self) {
    size_t pictures = self->images + BATCHES - 1;
    self->pixels = random_bytes(self->memory, pictures * PIXELS);
    self->labels = random_bytes(self->memory, pictures);
    for (size_t i = 0; i < pictures; i++) self->labels[i] %= CLASSES;

    layer_shape shape = {.out_channels = 1, .out_side = SIDE};
    for (int i = 0; i <= LAYER_COUNT; i++) {
        layer *l = &self->layers[i];
        l->shape = shape = i < LAYER_COUNT ? shape_of(i, shape.out_channels, shape.out_side)
                                           : (layer_shape){.in_channels = CLASSES, .in_side = 1};
        l->in = zeros(self->memory, inputs_of(l, 1) * sizeof(float));
        l->in_slope = zeros(self->memory, inputs_of(l, 1) * sizeof(float));
        l->weight_count = (size_t)shape.out_channels * (size_t)shape.filter_size;
        if (!l->weight_count) continue;
        l->weights = random_floats(self->memory, l->weight_count);
        for (size_t j = 0; j < l->weight_count; j++) l->weights[j] *= sqrtf(6 / (float)shape.filter_size);
        for (size_t j = 0; j < BATCHES; j++) l->expected[j] = zeros(self->memory, l->weight_count * sizeof(double));
    }
}

/* ---- On the host, a picture at a time ---- */

/* The input at the corner of an output's window. */
static int corner_of(layer_shape s, int out, int channel, int stride) {
    return (channel * s.in_side + out / s.out_side % s.out_side * stride) * s.in_side + out % s.out_side * stride;
}

/* The input that ReLU or pooling passes on to an output; -1 for none. */
static int source_of(const layer *l, layer_kind kind, int out) {
    if (kind == RELU) return l->in[out] > 0 ? out : -1;
    int corner = corner_of(l->shape, out, out / (l->shape.out_side * l->shape.out_side), 2), best = corner;
    const int others[] = {corner + 1, corner + l->shape.in_side, corner + l->shape.in_side + 1};
    for (size_t i = 0; i < COUNT_OF(others); i++) best = l->in[others[i]] > l->in[best] ? others[i] : best;
    return best;
}

/* Returns one output of a convolution. With a gradient, it also passes the output's slope back. */
static float convolve(const layer *l, int out, float slope, double *gradient) {
    layer_shape s = l->shape;
    int weight = out / (s.out_side * s.out_side) * s.filter_size;
    float sum = 0;
    for (int channel = 0; channel < s.in_channels; channel++) {
        for (int y = 0, row = corner_of(s, out, channel, 1); y < s.window; y++, row += s.in_side) {
            for (int in = row; in < row + s.window; in++, weight++) {
                sum += l->weights[weight] * l->in[in];
                if (!gradient) continue;
                l->in_slope[in] += slope * l->weights[weight];
                gradient[weight] += (double)slope * l->in[in];
            }
        }
    }
    if (gradient) gradient[weight] += slope;
    return sum + l->weights[weight];
}

static void go_forward(problem *self, size_t picture) {
    for (size_t i = 0; i < PIXELS; i++) self->layers[0].in[i] = (float)self->pixels[picture * PIXELS + i] / 255 - 0.3f;
    for (int i = 0; i < LAYER_COUNT; i++) {
        const layer *l = &self->layers[i], *next = l + 1;
        for (int out = 0; out < (int)inputs_of(next, 1); out++) {
            int source = l->weights ? -1 : source_of(l, plan[i].kind, out);
            next->in[out] = l->weights ? convolve(l, out, 0, NULL) : source < 0 ? 0 : l->in[source];
        }
    }
    const layer *end = &self->layers[LAYER_COUNT];
    float sum = 0;
    for (int i = 0; i < CLASSES; i++) sum += expf(end->in[i]);
    for (int i = 0; i < CLASSES; i++) end->in_slope[i] = expf(end->in[i]) / sum - (float)(i == self->labels[picture]);
}

static void go_back(problem *self, size_t batch) {
    for (int i = LAYER_COUNT - 1; i >= 0; i--) {
        const layer *l = &self->layers[i], *next = l + 1;
        memset(l->in_slope, 0, inputs_of(l, 1) * sizeof(float));
        for (int out = 0; out < (int)inputs_of(next, 1); out++) {
            float slope = next->in_slope[out];
            if (slope == 0) continue;
            int source = l->weights ? -1 : source_of(l, plan[i].kind, out);
            if (l->weights) convolve(l, out, slope, l->expected[batch]);
            if (source >= 0) l->in_slope[source] = slope;
        }
    }
}

static void find_gradients(problem *self) {
    for (size_t picture = 0; picture < self->images + BATCHES - 1; picture++) {
        go_forward(self, picture);
        for (size_t batch = 0; batch < BATCHES; batch++) {
            if (picture >= batch && picture < batch + self->images) go_back(self, batch);
        }
    }
}

/* ---- On the device ---- */

static ambi_arg floats(job *task, size_t count) {
    return job_add_buffer(task, count * sizeof(float), NULL);
}

/* Returns the slope of the loss. */
static ambi_arg plan_forward(problem *self, job *task) {
    static const uint32_t zero = 0;
    size_t pictures = self->images + BATCHES - 1;
    uint32_t *in_order = arena_allocate(self->memory, pictures * sizeof *in_order);
    for (uint32_t i = 0; i < pictures; i++) in_order[i] = i;
    ambi_arg scores = floats(task, 2 * (size_t)self->images), slope = floats(task, size_of(self->images, CLASSES, 1));
    ambi_arg pixels = job_add_buffer(task, pictures * PIXELS, self->pixels);
    ambi_arg labels = job_add_buffer(task, pictures, self->labels);
    ambi_arg order = job_add_buffer(task, pictures * sizeof *in_order, in_order);
    self->first = job_add_buffer(task, sizeof zero, &zero);

    call calls[LAYER_COUNT + 2];
    ambi_arg values = floats(task, size_of(self->images, 1, SIDE));
    calls[0] =
        (call){"gather", ambi_range_1d(size_of(self->images, 1, SIDE)), .args = {values, pixels, order, self->first}};
    for (int i = 0; i < LAYER_COUNT; i++) {
        layer *l = &self->layers[i];
        size_t count = inputs_of(l + 1, self->images);
        l->in_arg = values;
        l->weights_arg = l->weights ? job_add_buffer(task, l->weight_count * sizeof(float), l->weights) : no_buffer();
        values = floats(task, count);
        calls[i + 1] = (call){kernel_names[plan[i].kind][0], ambi_range_1d(count),
                              .args = {values, l->in_arg, l->weights_arg, ambi_arg_bytes(&l->shape, sizeof l->shape)}};
    }
    calls[LAYER_COUNT + 1] =
        (call){"softmax", ambi_range_1d(self->images), .args = {scores, slope, values, labels, order, self->first}};
    job_add_calls(task, self->memory, calls, COUNT_OF(calls));
    return slope;
}

static void plan_backward(problem *self, job *task, ambi_arg slope) {
    for (int i = LAYER_COUNT - 1; i >= 0; i--) {
        layer *l = &self->layers[i];
        ambi_arg shape = ambi_arg_bytes(&l->shape, sizeof l->shape);
        if (l->weights) {
            ambi_arg shares = floats(task, self->images * l->weight_count);
            l->gradient_arg = floats(task, l->weight_count);
            const call calls[] = {
                {"weigh", ambi_range_1d(self->images * l->weight_count), .args = {shares, slope, l->in_arg, shape}},
                {"add_shares", ambi_range_1d(l->weight_count),
                 .args = {l->gradient_arg, shares, uint_arg(self->images), uint_arg(l->weight_count)}},
            };
            job_add_calls(task, self->memory, calls, COUNT_OF(calls));
        }
        if (i == 0) break;
        size_t count = inputs_of(l, self->images);
        ambi_arg in_slope = floats(task, count);
        call back = {kernel_names[plan[i].kind][1], ambi_range_1d(count),
                     .args = {in_slope, slope, l->in_arg, l->weights_arg, shape}};
        job_add_calls(task, self->memory, &back, 1);
        slope = in_slope;
    }
}

static void check_batch(entry *self, size_t batch) {
    const problem *given = self->shared;
    for (int i = 0; i < LAYER_COUNT; i++) {
        const layer *l = &given->layers[i];
        if (!l->weights) continue;
        float *found = arena_allocate(given->memory, l->weight_count * sizeof *found);
        entry_read_buffer(self, l->gradient_arg, found);
        double error = 0, size = 0;
        for (size_t j = 0; j < l->weight_count; j++) {
            error = hypot(error, found[j] - l->expected[batch][j]);
            size = hypot(size, l->expected[batch][j]);
        }
        if (!(error <= ALLOWED_ERROR * size))
            runner_fail(self->runner, "the gradient of layer %d is off by %.3g of its length", i, error / size);
    }
}

/* Every timed run computes the same values, so only another batch shows a kernel that reads them too early. */
static void check_gradients(entry *self, void *result) {
    (void)result;
    const problem *given = self->shared;
    const uint32_t second = 1;
    check_batch(self, 0);
    self->runner->ops->write(self->runner, self->buffers[index_of(given->first)], &second, sizeof second);
    entry_run_calls(self, 1);
    check_batch(self, second);
}

void case_cnn(session *place, size_t variant) {
    (void)variant;
    problem given = {.images = (uint32_t)session_choose(place, 1, 16, 100), .memory = &place->arena};
    make_up(&given);
    find_gradients(&given);
    job task = {PROGRAM_CNN, .as_graph = true};
    plan_backward(&given, &task, plan_forward(&given, &task));
    contest race = {.unit = UNIT_MICROSECONDS, .work = 1, .shared = &given, .check = check_gradients};
    contest_describe(&race, "batch of %u", given.images);
    contest_run_against_graphs(&race, place, &task);
}
