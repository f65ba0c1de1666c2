/* Multiplies two matrices of halves on the device's matrix units, or without them where it has none.
 *
 *   example-hgemm [SIDE] */
#include "../common.h"
#include "hgemm.spv.h"
#include "shape.h"

enum { SAMPLES = 1000 };

/* Quarters from -1 to 1, whose sums a float holds exactly. */
static float element(size_t index, uint32_t seed) {
    return (float)((((uint32_t)index + seed) * 2654435761U >> 16) % 9) / 4 - 1;
}

static ambi_buffer *upload_matrix(const session *on, size_t side, uint32_t seed) {
    static const uint16_t halves[] = {0xbc00, 0xba00, 0xb800, 0xb400, 0, 0x3400, 0x3800, 0x3a00, 0x3c00};
    uint16_t *matrix = allocate(side * side, sizeof *matrix);
    for (size_t i = 0; i < side * side; i++) matrix[i] = halves[(int)(4 * element(i, seed)) + 4];
    ambi_buffer *buffer = session_upload(on, matrix, side * side * sizeof *matrix);
    free(matrix);
    return buffer;
}

static int count_right(const float *product, size_t side, uint32_t a_seed, uint32_t b_seed) {
    int right = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        size_t row = sample * 7919 % side, column = (sample * 104729 + sample / side) % side;
        float sum = 0;
        for (size_t k = 0; k < side; k++) sum += element(row * side + k, a_seed) * element(column * side + k, b_seed);
        right += product[row * side + column] == sum;
    }
    return right;
}

int main(int argc, char **argv) {
    session on = session_open(NULL, hgemm_spv, hgemm_spv_size);
    uint32_t side = on.device->matrix_shape_count ? 4096 : HGEMM_SIDE_UNIT;
    if (argc > 1) side = parse_number("the side", argv[1], HGEMM_SIDE_UNIT, 32768);
    if (side % HGEMM_SIDE_UNIT) {
        fprintf(stderr, "the side must be a multiple of %d, not %u\n", HGEMM_SIDE_UNIT, side);
        session_close(&on);
        return 2;
    }

    const uint32_t a_seed = 1, b_seed = 123456789;
    size_t count = (size_t)side * side;
    ambi_buffer *a = upload_matrix(&on, side, a_seed), *b = upload_matrix(&on, side, b_seed);
    ambi_buffer *c = session_buffer(&on, count * sizeof(float));
    hgemm_plan plan = hgemm_plan_for(on.device, side);
    double elapsed = 0;
    for (int round = 0; round < 2; round++) { /* the first builds the kernel */
        double start = seconds();
        SESSION_LAUNCH(&on, plan.kernel, plan.range, c, a, b, side, ambi_arg_local(plan.local_size));
        check(ambi_queue_finish(on.queue));
        elapsed = seconds() - start;
    }

    float *product = allocate(count, sizeof *product);
    check(ambi_read(on.queue, c, 0, product, count * sizeof *product));
    int right = count_right(product, side, a_seed, b_seed);
    printf("%d of %d samples are right on %s (%s): %s at %u x %u, %.4g GFLOP/s\n", right, SAMPLES, on.device->name,
           on.device->id, plan.kernel, side, side, 2e-9 * (double)count * side / elapsed);
    free(product);
    RELEASE_BUFFERS(a, b, c);
    session_close(&on);
    return right == SAMPLES ? 0 : 1;
}
