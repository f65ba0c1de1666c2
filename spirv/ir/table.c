#include "spirv/ir/table.h"

#include <string.h>

#ifndef __clang_analyzer__ /* it cannot follow the hash's handling of empty keys */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

struct ir_table_item {
    void *value;
    size_t size;
    char key[];
};

struct ir_table_entry {
    uint64_t hash;
    struct ir_table_item *item;
};

uint64_t ir_hash(const void *bytes, size_t size) {
    return XXH64(bytes, size, 0);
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
    uint64_t hash = ir_hash(key, size);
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
