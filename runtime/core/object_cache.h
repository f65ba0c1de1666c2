/* Keeps the objects that were used last, with a reference to each. */
#ifndef AMBI_RUNTIME_CORE_OBJECT_CACHE_H
#define AMBI_RUNTIME_CORE_OBJECT_CACHE_H

#include "base/os.h"
#include "runtime/core/object.h"

enum { MAX_CACHED_OBJECTS = 256 };

typedef struct {
    os_mutex lock; /* never held while an object is made or released */
    size_t capacity, count;
    object *items[MAX_CACHED_OBJECTS]; /* the last one used comes first */
} object_cache;

typedef bool object_matcher(const object *item, const void *key);

void object_cache_init(object_cache *self, size_t capacity);
void object_cache_destroy(object_cache *self);

/* With a reference for the caller; or NULL. */
void *object_cache_find(object_cache *self, object_matcher *matches, const void *key);

/* Takes the caller's reference, and returns the key's object with one: another, if another thread was first. */
void *object_cache_add(object_cache *self, object_matcher *matches, const void *key, object *added);

#endif
