/* Checks a convolutional network's gradients, then trains it on Fashion-MNIST. Under mpirun, each rank takes a part of
 * every batch: AMBI_DEVICE=local-rank mpirun -n 2 example-cnn */
#include "cnn.spv.h"
#include "network.h"
#include "ranks.h"

#include <getopt.h>
#include <math.h>

static const char usage[] =
    "Usage: example-cnn [--steps 3600] [--batch 100] [--tests 10000] [--accuracy 87] [--data FOLDER]\n"
    "Fails unless it classes that percentage of that many test pictures right.\n";

typedef struct {
    uint32_t steps, batch, tests, accuracy;
    const char *folder;
} settings;

static settings parse_settings(int argc, char **argv) {
    static const struct option options[] = {{"steps", required_argument, NULL, 's'},
                                            {"batch", required_argument, NULL, 'b'},
                                            {"tests", required_argument, NULL, 't'},
                                            {"accuracy", required_argument, NULL, 'a'},
                                            {"data", required_argument, NULL, 'd'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    settings chosen = {3600, 100, 10000, 87, "/usr/share/datasets/fashion-mnist"};
    for (int letter; (letter = getopt_long(argc, argv, "-h", options, NULL)) != -1;) switch (letter) {
        case 's': chosen.steps = parse_number("--steps", optarg, 1, 10000000); break;
        case 'b': chosen.batch = parse_number("--batch", optarg, 1, 1000); break;
        case 't': chosen.tests = parse_number("--tests", optarg, 1, 1000000); break;
        case 'a': chosen.accuracy = parse_number("--accuracy", optarg, 0, 100); break;
        case 'd': chosen.folder = optarg; break;
        default: fputs(usage, letter == 'h' ? stdout : stderr); exit(letter == 'h' ? 0 : 2);
        }
    return chosen;
}

/* ---- Gradients, against finite differences ---- */

static double measure_slope(network *net, const dataset *data, const layer *l, size_t offset) {
    const float step = 1e-3f;
    float weight = 0;
    double losses[2];
    check(ambi_read(net->on->queue, l->weights, offset, &weight, sizeof weight));
    for (int i = 0; i < 2; i++) {
        float moved = i ? weight + step : weight - step;
        check(ambi_write(net->on->queue, l->weights, offset, &moved, sizeof moved));
        network_forward(net, data, data->count);
        losses[i] = network_score(net).loss;
    }
    check(ambi_write(net->on->queue, l->weights, offset, &weight, sizeof weight));
    return (losses[1] - losses[0]) / (2 * step);
}

/* Over a sample of the layer's weights, half of them biases. */
static double gradient_error(network *net, const dataset *data, const layer *l) {
    double error = 0, size = 0;
    for (int i = 0; i < 16; i++) {
        uint32_t filter_size = (uint32_t)l->shape.filter_size, filter = random_below((uint32_t)l->shape.out_channels);
        size_t offset = (filter * filter_size + (i % 2 ? filter_size - 1 : random_below(filter_size))) * sizeof(float);
        float computed = 0;
        check(ambi_read(net->on->queue, l->gradient, offset, &computed, sizeof computed));
        double measured = measure_slope(net, data, l, offset);
        error = hypot(error, computed - measured);
        size = hypot(size, measured);
    }
    return error / size;
}

static bool check_gradients(network *net, ranks all) {
    dataset noise = dataset_of_noise(net->on, 2);
    network_seek(net, 0);
    network_forward(net, &noise, noise.count);
    network_backward(net);
    bool are_right = true;
    for (int i = 0; i < LAYER_COUNT; i++) {
        if (!net->layers[i].weights) continue;
        double error = gradient_error(net, &noise, &net->layers[i]);
        if (all.mine == 0) printf("Layer %d: the gradient is within %.2f%% of finite differences\n", i, 100 * error);
        are_right &= error < 0.03; /* a step that crosses a kink of ReLU or pooling costs up to 2% */
    }
    if (!are_right) fputs("The gradients are wrong.\n", stderr);
    dataset_free(&noise);
    return are_right;
}

/* ---- Training ---- */

static score add_scores(score mine, ranks all) {
    float sums[2] = {(float)mine.loss, (float)mine.right};
    ranks_add(all, sums, 2);
    return (score){sums[0], sums[1]};
}

/* Ambi fuses a graph's kernels wherever it can prove that the result is the same. */
static ambi_graph *record_step(network *net, const dataset *data, uint32_t images) {
    ambi_graph *graph = NULL;
    check(ambi_graph_begin(net->on->queue));
    network_forward(net, data, images);
    network_backward(net);
    check(ambi_graph_end(net->on->queue, NULL, &graph));
    return graph;
}

static void add_gradients(network *net, ranks all) {
    void *gradient = NULL;
    check(ambi_map(net->on->queue, net->gradient, 0, net->weight_count * sizeof(float), AMBI_ACCESS_READ_WRITE,
                   &gradient));
    ranks_add(all, gradient, net->weight_count);
    check(ambi_unmap(net->on->queue, net->gradient, gradient));
}

static void train(network *net, const dataset *data, const settings *chosen, ranks all) {
    bool is_terminal = output_is_terminal();
    uint32_t steps_per_epoch = data->count / chosen->batch, report_every = is_terminal ? 10 : 300;
    share mine = ranks_share(all, chosen->batch);
    ambi_graph *graph = record_step(net, data, mine.count);
    double start = seconds(), recent_loss = 0;
    for (uint32_t step = 0; step < chosen->steps; step++) {
        if (step % steps_per_epoch == 0) dataset_shuffle(net->on, data);
        network_seek(net, step % steps_per_epoch * chosen->batch + mine.first);
        check(ambi_graph_launch(net->on->queue, graph));
        score batch = add_scores(network_score(net), all);
        if (all.count > 1) add_gradients(net, all);

        /* The rate rises over the first tenth of the run, then falls to nothing. */
        float progress = ((float)step + 0.5f) / (float)chosen->steps;
        network_descend(net, 0.04f * fminf(10 * progress, 1 - progress) / (float)chosen->batch);

        recent_loss += (batch.loss / chosen->batch - recent_loss) / (step < 20 ? step + 1 : 20);
        bool is_last = step + 1 == chosen->steps;
        if (all.mine != 0 || ((step + 1) % report_every != 0 && !is_last)) continue;
        printf("Step %u of %u: loss %.5f, %.0f pictures/s  %c", step + 1, chosen->steps, recent_loss,
               (step + 1.0) * chosen->batch / (seconds() - start), is_terminal && !is_last ? '\r' : '\n');
        fflush(stdout);
    }
    ambi_graph_release(graph);
}

static bool test(network *net, const dataset *data, const settings *chosen, ranks all) {
    uint32_t count = chosen->tests < data->count ? chosen->tests : data->count;
    share mine = ranks_share(all, count);
    score total = {0, 0};
    for (uint32_t done = 0; done < mine.count; done += chosen->batch) {
        network_seek(net, mine.first + done);
        network_forward(net, data, mine.count - done < chosen->batch ? mine.count - done : chosen->batch);
        total.right += network_score(net).right;
    }
    double right = add_scores(total, all).right;
    bool is_enough = 100 * right >= (double)chosen->accuracy * count;
    if (all.mine == 0)
        printf("Accuracy on %u test pictures: %.2f%%, %s the %u%% asked for\n", count, 100 * right / count,
               is_enough ? "which meets" : "BELOW", chosen->accuracy);
    return is_enough;
}

int main(int argc, char **argv) {
    settings chosen = parse_settings(argc, argv);
    ranks all = ranks_join();
    session on = session_open(NULL, cnn_spv, cnn_spv_size);
    printf("Rank %u of %u runs on %s (%s)\n", all.mine, all.count, on.device->name, on.device->id);
    dataset training = dataset_load(&on, chosen.folder, "train"), testing = dataset_load(&on, chosen.folder, "t10k");
    if (chosen.batch < all.count || chosen.batch > training.count) {
        fprintf(stderr, "--batch must be from %u, one picture for each rank, to %u\n", all.count, training.count);
        exit(2);
    }

    network net = network_create(&on);
    if (!check_gradients(&net, all)) exit(1);
    train(&net, &training, &chosen, all);
    bool is_enough = test(&net, &testing, &chosen, all);

    network_free(&net);
    dataset_free(&training);
    dataset_free(&testing);
    session_close(&on);
    ranks_leave();
    return is_enough ? 0 : 1;
}
