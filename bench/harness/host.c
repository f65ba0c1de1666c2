/* The clock, per-case memory, and random inputs that are the same in every run. */
#include "bench/harness/host.h"

#include "tools/support/failure.h"

#include <stdlib.h>
#include <time.h>

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void *arena_allocate(arena *self, size_t size) {
    void *block = malloc(size);
    if (!block) fail("the host has no room for another %zu MiB; --quick needs much less", size / MiB);
    self->blocks = allocated(realloc(self->blocks, (self->block_count + 1) * sizeof *self->blocks));
    return self->blocks[self->block_count++] = block;
}

void arena_clear(arena *self) {
    for (size_t i = 0; i < self->block_count; i++) free(self->blocks[i]);
    free(self->blocks);
    *self = (arena){0};
}

/* SplitMix64. */
uint64_t random_bits(arena *self) {
    uint64_t bits = self->random_state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

void *random_bytes(arena *self, size_t size) {
    size_t count = size / sizeof(uint64_t) + 1;
    uint64_t *words = arena_allocate(self, count * sizeof *words);
    for (size_t i = 0; i < count; i++) words[i] = random_bits(self);
    return words;
}

float *random_floats(arena *self, size_t count) {
    float *values = arena_allocate(self, count * sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (float)(uint32_t)(random_bits(self) >> 40) * 0x1p-23f - 1;
    return values;
}
