/* Normalises an image between a dark frame and a white one, straight from three arrays of floats, and then finds its
 * brightest pixel. There is no kernel file: Ambi builds a kernel from each line of text. */
#include "common.h"

#include <math.h>

enum { PIXELS = 1920 * 1080, BRIGHTEST = 1234567 };
static float I[PIXELS], a[PIXELS], W[PIXELS], v[PIXELS];

int main(void) {
    for (int i = 0; i < PIXELS; i++) {
        a[i] = (float)(i % 13);
        W[i] = (float)(1000 + i % 29);
        I[i] = i == BRIGHTEST ? W[i] : (float)(20 + i % 901);
    }

    ambi_context *context;
    ambi_queue *queue;
    check(ambi_context_create(NULL, &context));
    check(ambi_queue_create(context, NULL, &queue));

    const float EPS = 1e-6f;
    check(AMBI_EVALUATE(queue, "v = (I - a) / (W - a + EPS)", PIXELS, AMBI_NAMED(v), AMBI_NAMED(I), AMBI_NAMED(a),
                        AMBI_NAMED(W), AMBI_NAMED(EPS)));

    float mean = 0;
    int64_t brightest = 0;
    check(AMBI_EVALUATE(queue, "mean = sum(v) / n; at = argmax(v)", PIXELS, AMBI_NAMED(v), AMBI_OPERAND("n", PIXELS),
                        AMBI_OPERAND("mean", &mean), AMBI_OPERAND("at", &brightest)));

    int right = 0;
    double total = 0;
    for (int i = 0; i < PIXELS; i++) {
        float expected = (I[i] - a[i]) / (W[i] - a[i] + EPS);
        /* A GPU's division may be 2.5 units in the last place off. */
        right += fabsf(v[i] - expected) <= 4e-7f * expected;
        total += expected;
    }
    bool is_right = right == PIXELS && brightest == BRIGHTEST && fabs(mean - total / PIXELS) < 1e-6;
    const ambi_device_info *device;
    check(ambi_context_get_device(context, &device));
    printf("%d of %d pixels are right on %s (%s)\n", right, PIXELS, device->name, device->backend_name);
    printf("mean %.6f, brightest pixel %d: %s\n", mean, (int)brightest, is_right ? "verified" : "WRONG RESULT");

    ambi_queue_release(queue);
    ambi_context_release(context);
    return is_right ? 0 : 1;
}
