/* Labelled pictures on the device. */
#include "dataset.h"

#include "shape.h"

#include <zlib.h>

uint32_t random_below(uint32_t limit) {
    static uint64_t seed = RANDOM_SEED;
    return (uint32_t)(random_fraction(&seed) * limit);
}

static _Noreturn void refuse(const char *path, const char *reason) {
    fprintf(stderr, "%s %s. Install the package dataset-fashion-mnist, or give its folder with --data.\n", path,
            reason);
    exit(1);
}

/* An IDX file of bytes has a magic number and the size of each dimension, all big-endian, and then its items. */
static uint8_t *read_idx(const char *path, uint32_t dimensions, uint32_t *count) {
    gzFile file = gzopen(path, "rb");
    if (!file) refuse(path, "cannot be opened");
    uint8_t bytes[16] = {0};
    gzfread(bytes, 4, 1 + dimensions, file);
    uint32_t header[4] = {0};
    for (size_t i = 0; i < sizeof bytes; i++) header[i / 4] = header[i / 4] * 256 + bytes[i];
    *count = header[1];
    bool has_pictures = header[2] == SIDE && header[3] == SIDE;
    if (header[0] != 0x800 + dimensions || *count == 0 || *count > 1000000 || has_pictures != (dimensions == 3))
        refuse(path, "is not in the format of Fashion-MNIST");

    size_t item_size = has_pictures ? PIXELS : 1;
    uint8_t *items = allocate(*count, item_size);
    if (gzfread(items, item_size, *count, file) != *count) refuse(path, "is cut short or damaged");
    gzclose(file);
    return items;
}

/* Takes both arrays over. */
static dataset upload(const session *on, uint8_t *pixels, uint8_t *labels, uint32_t count) {
    size_t size = (size_t)count * PIXELS;
    dataset data = {count, session_buffer(on, size), session_buffer(on, count),
                    session_buffer(on, count * sizeof count)};
    check(ambi_write(on->queue, data.pixels, 0, pixels, size));
    check(ambi_write(on->queue, data.labels, 0, labels, count));
    dataset_shuffle(on, &data);
    free(pixels);
    free(labels);
    return data;
}

dataset dataset_load(const session *on, const char *folder, const char *part) {
    char path[4096];
    uint32_t count = 0, label_count = 0;
    snprintf(path, sizeof path, "%s/%s-images-idx3-ubyte.gz", folder, part);
    uint8_t *pixels = read_idx(path, 3, &count);
    snprintf(path, sizeof path, "%s/%s-labels-idx1-ubyte.gz", folder, part);
    uint8_t *labels = read_idx(path, 1, &label_count);
    if (label_count != count) refuse(path, "does not have one label for each picture");
    for (uint32_t i = 0; i < count; i++)
        if (labels[i] >= CLASSES) refuse(path, "has a label above 9");
    return upload(on, pixels, labels, count);
}

dataset dataset_of_noise(const session *on, uint32_t count) {
    uint8_t *pixels = allocate(count, PIXELS), *labels = allocate(count, 1);
    for (size_t i = 0; i < (size_t)count * PIXELS; i++) pixels[i] = (uint8_t)random_below(256);
    for (size_t i = 0; i < count; i++) labels[i] = (uint8_t)random_below(CLASSES);
    return upload(on, pixels, labels, count);
}

void dataset_shuffle(const session *on, const dataset *data) {
    uint32_t *order = allocate(data->count, sizeof *order);
    for (uint32_t i = 0; i < data->count; i++) {
        uint32_t other = random_below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    check(ambi_write(on->queue, data->order, 0, order, data->count * sizeof *order));
    free(order);
}

void dataset_free(const dataset *data) {
    ambi_buffer_release(data->pixels);
    ambi_buffer_release(data->labels);
    ambi_buffer_release(data->order);
}
