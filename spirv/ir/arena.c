#include "spirv/ir/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer sees only the edges of chunks, unless it is told of a gap after each allocation. */
#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum { GAP = 32 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) (void)0
enum { GAP = 0 };
#endif

enum { SMALLEST_CHUNK = 4 << 10, LARGEST_CHUNK = 1 << 20, ALIGNMENT = 8 };

struct ir_chunk {
    struct ir_chunk *next;
    uint64_t data[];
};

void ir_fail(const ir_arena *arena, spirv_status status, const char *format, ...) {
    ir_escape *escape = arena->escape;
    if (escape->error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(escape->error->message, sizeof escape->error->message, format, arguments);
        va_end(arguments);
    }
    escape->status = status;
    longjmp(escape->jump, 1);
}

static void *add_chunk(ir_arena *arena, size_t size) {
    struct ir_chunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk) ir_fail(arena, SPIRV_NO_MEMORY, "out of host memory");
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->total += size;
    return chunk->data;
}

void *ir_allocate(ir_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > arena->limit || arena->total > arena->limit - bytes)
        ir_fail(arena, SPIRV_UNSUPPORTED, "translating the module takes more than the limit of %zu MiB for its size",
                arena->limit >> 20);
    size_t room = GAP + (bytes ? (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT);
    if (room > arena->free_size) {
        size_t chunk_size = arena->total < LARGEST_CHUNK ? arena->total + SMALLEST_CHUNK : LARGEST_CHUNK;
        if (room > chunk_size / 4) return add_chunk(arena, bytes);
        arena->free = add_chunk(arena, chunk_size);
        arena->free_size = chunk_size;
    }
    char *memory = arena->free;
    arena->free += room;
    arena->free_size -= room;
    ASAN_POISON_MEMORY_REGION(memory + bytes, room - bytes);
    return memory;
}

void *ir_duplicate(ir_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = ir_allocate(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

void ir_arena_free(ir_arena *arena) {
    for (struct ir_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
}

void *ir_make_room(ir_arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t size) {
    if (count < *capacity) return items;
    if (count > UINT32_MAX / 2) ir_fail(arena, SPIRV_UNSUPPORTED, "the module is too large to translate");
    *capacity = count ? 2 * count : 2;
    void *larger = ir_allocate(arena, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}
