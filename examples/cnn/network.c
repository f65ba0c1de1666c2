/* A small convolutional network on the device. It allocates as it goes, since Ambi's pool makes that cheap. */
#include "network.h"

#include <math.h>

static ambi_buffer *floats(const network *net, size_t count) {
    return session_buffer(net->on, count * sizeof(float));
}

/* Work already queued keeps the old buffer for as long as it needs it. */
static void replace(ambi_buffer **slot, ambi_buffer *buffer) {
    ambi_buffer_release(*slot);
    *slot = buffer;
}

/* He's initialisation. */
static void give_weights(const network *net, layer *l) {
    size_t offset = l->first_weight * sizeof(float), size = l->weight_count * sizeof(float);
    check(ambi_buffer_view(net->weights, offset, size, &l->weights));
    check(ambi_buffer_view(net->gradient, offset, size, &l->gradient));
    float *weights = allocate(l->weight_count, sizeof *weights), limit = sqrtf(6.0f / (float)l->shape.filter_size);
    for (size_t i = 0; i < l->weight_count; i++) weights[i] = limit * ((float)random_below(2001) / 1000 - 1);
    check(ambi_write(net->on->queue, l->weights, 0, weights, size));
    free(weights);
}

network network_create(const session *on) {
    network net = {.on = on,
                   .gather = session_kernel(on, "gather"),
                   .softmax = session_kernel(on, "softmax"),
                   .weigh = session_kernel(on, "weigh"),
                   .add_shares = session_kernel(on, "add_shares"),
                   .descend = session_kernel(on, "descend")};
    layer_shape shape = {.out_channels = 1, .out_side = SIDE};
    for (int i = 0; i < LAYER_COUNT; i++) {
        shape = shape_of(i, shape.out_channels, shape.out_side);
        net.layers[i] = (layer){.shape = shape,
                                .forward = session_kernel(on, kernel_names[plan[i].kind][0]),
                                .backward = session_kernel(on, kernel_names[plan[i].kind][1]),
                                .first_weight = net.weight_count,
                                .weight_count = (size_t)shape.out_channels * (size_t)shape.filter_size};
        net.weight_count += net.layers[i].weight_count;
    }

    const float zero = 0;
    net.first = session_buffer(on, sizeof(uint32_t));
    net.weights = floats(&net, net.weight_count);
    net.gradient = floats(&net, net.weight_count);
    net.velocity = floats(&net, net.weight_count);
    check(ambi_fill(on->queue, net.velocity, 0, &zero, sizeof zero, net.weight_count * sizeof zero));
    for (layer *l = net.layers; l < net.layers + LAYER_COUNT; l++)
        if (l->weight_count > 0) give_weights(&net, l);
    return net;
}

void network_seek(network *net, uint32_t first) {
    check(ambi_fill(net->on->queue, net->first, 0, &first, sizeof first, sizeof first));
}

void network_forward(network *net, const dataset *data, uint32_t images) {
    ambi_queue *queue = net->on->queue;
    size_t count = size_of(images, 1, SIDE);
    net->images = images;
    replace(&net->values[0], floats(net, count));
    check(AMBI_LAUNCH(queue, net->gather, ambi_range_1d(count), net->values[0], data->pixels, data->order, net->first));
    for (int i = 0; i < LAYER_COUNT; i++) {
        const layer *l = &net->layers[i];
        count = size_of(images, l->shape.out_channels, l->shape.out_side);
        replace(&net->values[i + 1], floats(net, count));
        check(AMBI_LAUNCH(queue, l->forward, ambi_range_1d(count), net->values[i + 1], net->values[i], l->weights,
                          ambi_arg_bytes(&l->shape, sizeof l->shape)));
    }
    replace(&net->scores, floats(net, 2 * (size_t)images));
    replace(&net->slope, floats(net, size_of(images, CLASSES, 1)));
    check(AMBI_LAUNCH(queue, net->softmax, ambi_range_1d(images), net->scores, net->slope, net->values[LAYER_COUNT],
                      data->labels, data->order, net->first));
}

score network_score(const network *net) {
    float(*each)[2] = allocate(net->images, sizeof *each);
    check(ambi_read(net->on->queue, net->scores, 0, each, net->images * sizeof *each));
    score total = {0, 0};
    for (uint32_t i = 0; i < net->images; i++) total = (score){total.loss + each[i][0], total.right + each[i][1]};
    free(each);
    return total;
}

void network_backward(network *net) {
    ambi_queue *queue = net->on->queue;
    for (int i = LAYER_COUNT - 1; i >= 0; i--) {
        const layer *l = &net->layers[i];
        ambi_arg shape = ambi_arg_bytes(&l->shape, sizeof l->shape);
        if (l->weights) {
            size_t count = net->images * l->weight_count;
            ambi_buffer *shares = floats(net, count);
            check(AMBI_LAUNCH(queue, net->weigh, ambi_range_1d(count), shares, net->slope, net->values[i], shape));
            check(AMBI_LAUNCH(queue, net->add_shares, ambi_range_1d(l->weight_count), l->gradient, shares, net->images,
                              (uint32_t)l->weight_count));
            ambi_buffer_release(shares);
        }
        if (i > 0) {
            size_t count = size_of(net->images, l->shape.in_channels, l->shape.in_side);
            ambi_buffer *slope = floats(net, count);
            check(AMBI_LAUNCH(queue, l->backward, ambi_range_1d(count), slope, net->slope, net->values[i], l->weights,
                              shape));
            replace(&net->slope, slope);
        }
    }
}

void network_descend(network *net, float rate) {
    check(AMBI_LAUNCH(net->on->queue, net->descend, ambi_range_1d(net->weight_count), net->weights, net->velocity,
                      net->gradient, rate));
}

void network_free(network *net) {
    for (layer *l = net->layers; l < net->layers + LAYER_COUNT; l++) {
        ambi_kernel_release(l->forward);
        ambi_kernel_release(l->backward);
        ambi_buffer_release(l->weights);
        ambi_buffer_release(l->gradient);
    }
    ambi_kernel *kernels[] = {net->gather, net->softmax, net->weigh, net->add_shares, net->descend};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) ambi_kernel_release(kernels[i]);
    RELEASE_BUFFERS(net->weights, net->gradient, net->velocity, net->first, net->scores, net->slope);
    for (int i = 0; i <= LAYER_COUNT; i++) ambi_buffer_release(net->values[i]);
}
