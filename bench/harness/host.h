/* The host's side of a case: its clock, its memory, and random inputs. */
#ifndef AMBI_BENCH_HOST_H
#define AMBI_BENCH_HOST_H

#include <stddef.h>
#include <stdint.h>

#define KiB ((size_t)1 << 10)
#define MiB ((size_t)1 << 20)
#define GiB ((size_t)1 << 30)

double seconds_now(void);

/* Memory from malloc(), and a generator, that last for one case. Start it as all zeros. */
typedef struct {
    void **blocks;
    size_t block_count;
    uint64_t random_state;
} arena;

void *arena_allocate(arena *self, size_t size);
void arena_clear(arena *self);

uint64_t random_bits(arena *self);
void *random_bytes(arena *self, size_t size);
/* Uniform in [-1, 1). */
float *random_floats(arena *self, size_t count);

#endif
