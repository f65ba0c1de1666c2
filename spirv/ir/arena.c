/* The arena, and the containers that live in it. */
#include "spirv/ir/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __clang_analyzer__ /* it cannot follow the hash's handling of empty keys */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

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

struct ir_table_item {
    void *value;
    size_t size;
    char key[];
};

struct ir_table_entry {
    uint64_t hash;
    struct ir_table_item *item;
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

void ir_append(ir_arena *arena, ir_buffer *buffer, const void *bytes, size_t size) {
    if (!buffer->data || buffer->size + size >= buffer->capacity) {
        buffer->capacity = 2 * buffer->size + size + 32;
        char *larger = ir_allocate(arena, buffer->capacity, 1);
        buffer->data = buffer->data ? memcpy(larger, buffer->data, buffer->size) : larger;
    }
    if (size) memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

enum { SHORT_TEXT = 256 };

/* Gives `room` if the text fits there, and a place in the arena otherwise. */
static char *format_in(ir_arena *arena, char room[SHORT_TEXT], const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(room, SHORT_TEXT, format, again);
    va_end(again);
    if (length < 0) ir_fail(arena, SPIRV_UNSUPPORTED, "the module is too large to translate");
    if (length < SHORT_TEXT) return room;

    char *text = ir_allocate(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *ir_format_list(ir_arena *arena, const char *format, va_list arguments) {
    char room[SHORT_TEXT], *text = format_in(arena, room, format, arguments);
    return text == room ? ir_duplicate(arena, room, strlen(room) + 1, 1) : text;
}

void ir_append_list(ir_arena *arena, ir_buffer *buffer, const char *format, va_list arguments) {
    char room[SHORT_TEXT], *text = format_in(arena, room, format, arguments);
    ir_append(arena, buffer, text, strlen(text));
}

char *ir_format(ir_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = ir_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

void ir_append_format(ir_arena *arena, ir_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ir_append_list(arena, buffer, format, arguments);
    va_end(arguments);
}

static void grow_table(ir_arena *arena, ir_table *table) {
    size_t capacity = table->capacity ? 2 * table->capacity : 16;
    struct ir_table_entry *entries = IR_NEW(arena, struct ir_table_entry, capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        if (!table->entries[i].item) continue;
        size_t place = table->entries[i].hash & (capacity - 1);
        while (entries[place].item) place = (place + 1) & (capacity - 1);
        entries[place] = table->entries[i];
    }
    table->entries = entries;
    table->capacity = capacity;
}

void **ir_table_slot(ir_arena *arena, ir_table *table, const void *key, size_t size) {
    if (2 * table->count >= table->capacity) grow_table(arena, table);
    uint64_t hash = XXH64(key, size, 0);
    size_t place = hash & (table->capacity - 1);
    for (; table->entries[place].item; place = (place + 1) & (table->capacity - 1)) {
        struct ir_table_item *item = table->entries[place].item;
        if (table->entries[place].hash == hash && item->size == size && memcmp(item->key, key, size) == 0)
            return &item->value;
    }
    struct ir_table_item *item = ir_allocate(arena, 1, sizeof *item + size);
    item->size = size;
    memcpy(item->key, key, size);
    table->entries[place] = (struct ir_table_entry){hash, item};
    table->count++;
    return &item->value;
}
