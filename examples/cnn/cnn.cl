/* A layer's forward kernel has a work-item for each output, and its backward kernel one for each input. */
#include "shape.h"

#define FORWARD(name)                                                                                                  \
    kernel void name(global float *out, global const float *in, global const float *weights, layer_shape s)
#define BACKWARD(name)                                                                                                 \
    kernel void name(global float *in_slope, global const float *out_slope, global const float *in,                    \
                     global const float *weights, layer_shape s)

typedef struct {
    int image, channel, y, x;
} place;

static place place_of(int index, int channels, int side) {
    return (place){index / (channels * side * side), index / (side * side) % channels, index / side % side,
                   index % side};
}

static int in_index(layer_shape s, int image, int channel, int y, int x) {
    return ((image * s.in_channels + channel) * s.in_side + y) * s.in_side + x;
}

static int out_index(layer_shape s, int image, int channel, int y, int x) {
    return ((image * s.out_channels + channel) * s.out_side + y) * s.out_side + x;
}

kernel void gather(global float *out, global const uchar *pixels, global const uint *order, global const uint *first) {
    uint i = get_global_id(0);
    out[i] = pixels[order[*first + i / PIXELS] * PIXELS + i % PIXELS] / 255.0f - 0.3f;
}

/* ---- Convolution. A dense layer is one whose window is the whole input. ---- */

FORWARD(convolve) {
    place p = place_of(get_global_id(0), s.out_channels, s.out_side);
    global const float *weight = weights + p.channel * s.filter_size;
    float sum = weight[s.filter_size - 1];
    for (int channel = 0; channel < s.in_channels; channel++)
        for (int y = 0; y < s.window; y++)
            for (int x = 0; x < s.window; x++) sum += *weight++ * in[in_index(s, p.image, channel, p.y + y, p.x + x)];
    out[get_global_id(0)] = sum;
}

BACKWARD(convolve_back) {
    place p = place_of(get_global_id(0), s.in_channels, s.in_side);
    float sum = 0;
    for (int y = max(0, p.y - s.window + 1); y <= min(p.y, s.out_side - 1); y++)
        for (int x = max(0, p.x - s.window + 1); x <= min(p.x, s.out_side - 1); x++) {
            int weight = (p.channel * s.window + p.y - y) * s.window + p.x - x;
            for (int filter = 0; filter < s.out_channels; filter++)
                sum += weights[filter * s.filter_size + weight] * out_slope[out_index(s, p.image, filter, y, x)];
        }
    in_slope[get_global_id(0)] = sum;
}

/* Each image's share of each weight's gradient: shares[image][weight]. */
kernel void weigh(global float *shares, global const float *out_slope, global const float *in, layer_shape s) {
    int i = get_global_id(0), weight = i % s.filter_size;
    int filter = i / s.filter_size % s.out_channels, image = i / s.filter_size / s.out_channels;
    bool is_bias = weight == s.filter_size - 1;
    place p = place_of(weight, s.in_channels, s.window);
    float sum = 0;
    for (int y = 0; y < s.out_side; y++)
        for (int x = 0; x < s.out_side; x++)
            sum += out_slope[out_index(s, image, filter, y, x)] *
                   (is_bias ? 1 : in[in_index(s, image, p.channel, p.y + y, p.x + x)]);
    shares[i] = sum;
}

kernel void add_shares(global float *gradient, global const float *shares, uint images, uint weights) {
    float sum = 0;
    for (uint image = 0; image < images; image++) sum += shares[image * weights + get_global_id(0)];
    gradient[get_global_id(0)] = sum;
}

/* ---- ReLU and 2 x 2 max pooling ---- */

FORWARD(relu) {
    out[get_global_id(0)] = fmax(in[get_global_id(0)], 0);
}

BACKWARD(relu_back) {
    size_t i = get_global_id(0);
    in_slope[i] = in[i] > 0 ? out_slope[i] : 0;
}

/* The index of the first of the largest inputs of output (y, x). */
static int winner(global const float *in, layer_shape s, place p, int y, int x) {
    int corner = in_index(s, p.image, p.channel, 2 * y, 2 * x), best = corner;
    for (int i = 1; i < 4; i++) {
        int other = corner + i / 2 * s.in_side + i % 2;
        if (in[other] > in[best]) best = other;
    }
    return best;
}

FORWARD(pool) {
    place p = place_of(get_global_id(0), s.out_channels, s.out_side);
    out[get_global_id(0)] = in[winner(in, s, p, p.y, p.x)];
}

BACKWARD(pool_back) {
    int i = get_global_id(0);
    place p = place_of(i, s.in_channels, s.in_side);
    bool won = winner(in, s, p, p.y / 2, p.x / 2) == i;
    in_slope[i] = won ? out_slope[out_index(s, p.image, p.channel, p.y / 2, p.x / 2)] : 0;
}

/* ---- The loss, and the step down its slope ---- */

/* For each image: its cross-entropy, whether it was classed right, and the loss's slope. */
kernel void softmax(global float2 *scores, global float *slopes, global const float *all_logits,
                    global const uchar *labels, global const uint *order, global const uint *first) {
    size_t image = get_global_id(0);
    global const float *logits = all_logits + image * CLASSES;
    int label = labels[order[*first + image]], best = 0;
    for (int i = 1; i < CLASSES; i++)
        if (logits[i] > logits[best]) best = i;
    float sum = 0;
    for (int i = 0; i < CLASSES; i++) sum += exp(logits[i] - logits[best]);
    for (int i = 0; i < CLASSES; i++) slopes[image * CLASSES + i] = exp(logits[i] - logits[best]) / sum - (i == label);
    scores[image].x = log(sum) - (logits[label] - logits[best]);
    scores[image].y = best == label;
}

kernel void descend(global float *weights, global float *velocity, global const float *gradient, float rate) {
    size_t i = get_global_id(0);
    velocity[i] = 0.9f * velocity[i] + gradient[i];
    weights[i] -= rate * velocity[i];
}
