/* Compiled by the other producer than library.cl, which gives these pointers other types. */
typedef struct item item;

extern constant int weights[2];
int weigh(global const item *items, int index);
void store(global int *to, int value);

kernel void caller(global int *out) {
    out[1] = 7;
    store(out, weigh((global const item *)out, 0) + weights[1]);
}
