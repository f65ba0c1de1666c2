#include "runtime/core/object_cache.h"

#include <string.h>

void object_cache_init(object_cache *self, size_t capacity) {
    self->capacity = capacity;
    os_mutex_init(&self->lock);
}

void object_cache_destroy(object_cache *self) {
    for (size_t i = 0; i < self->count; i++) object_release(self->items[i]);
    os_mutex_destroy(&self->lock);
}

void *object_cache_find(object_cache *self, object_matcher *matches, const void *key) {
    return object_cache_add(self, matches, key, NULL);
}

void *object_cache_add(object_cache *self, object_matcher *matches, const void *key, object *added) {
    os_lock(&self->lock);
    size_t place = 0;
    while (place < self->count && !matches(self->items[place], key)) place++;
    object *wanted = added, *dropped = NULL;
    if (place < self->count) {
        wanted = self->items[place];
        dropped = added;
    } else if (added && self->count == self->capacity) {
        dropped = self->items[--place];
    } else if (added) {
        self->count++;
    }
    if (wanted) {
        memmove(self->items + 1, self->items, place * sizeof *self->items);
        self->items[0] = wanted;
        object_retain(wanted);
    }
    os_unlock(&self->lock);
    object_release(dropped);
    return wanted;
}
