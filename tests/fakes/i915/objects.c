/* Buffer objects: parts of the device's file, or the program's own memory. */
#include "tests/fakes/i915/i915.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MAX_HANDLES = 1 << 16, FILE_ALIGNMENT = 2 << 20 };

static object *objects[MAX_HANDLES]; /* by handle, which is never 0 */
static uint64_t next_file_offset = FILE_ALIGNMENT;

static object *find(uint32_t handle) {
    return handle < MAX_HANDLES ? objects[handle] : NULL;
}

static uint32_t add(object contents) {
    uint32_t handle = 1;
    while (find(handle)) handle++;
    if (handle == MAX_HANDLES) stop("the driver holds %d objects", MAX_HANDLES);
    objects[handle] = allocate_zeroed(sizeof contents);
    *objects[handle] = contents;
    return handle;
}

static void free_if_unused(object *self) {
    if (!self->is_closed || self->submissions > 0) return;
    if (self->file_offset) {
        munmap(self->bytes, self->size);
        fallocate(device_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)self->file_offset, (off_t)self->size);
        counts.bytes -= self->size;
    }
    free(self);
}

int create_object(uint64_t size, uint32_t *handle) {
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, device_file, (off_t)next_file_offset);
    if (bytes == MAP_FAILED) return ENOMEM;
    *handle = add((object){.bytes = bytes, .size = size, .file_offset = next_file_offset});
    next_file_offset += (size / FILE_ALIGNMENT + 1) * FILE_ALIGNMENT;
    counts.bytes += size;
    if (counts.bytes > counts.peak_bytes) counts.peak_bytes = counts.bytes;
    return 0;
}

int wrap_memory(struct drm_i915_gem_userptr *request) {
    request->handle = add((object){.bytes = pointer_from(request->user_ptr), .size = request->user_size});
    return 0;
}

int get_map_offset(struct drm_i915_gem_mmap_offset *request) {
    const object *self = find(request->handle);
    if (!self) return ENOENT;
    request->offset = self->file_offset;
    return 0;
}

int wait_for_object(struct drm_i915_gem_wait *request) {
    if (!find(request->bo_handle)) return ENOENT;
    uint64_t deadline = request->timeout_ns < 0 ? NEVER : nanoseconds() + (uint64_t)request->timeout_ns;
    for (const object *self; (self = find(request->bo_handle)) && self->submissions > 0;)
        if (!await_change(deadline)) return ETIME;
    return 0;
}

int close_object(const struct drm_gem_close *request) {
    object *self = find(request->handle);
    if (!self) return ENOENT;
    objects[request->handle] = NULL;
    self->is_closed = true;
    free_if_unused(self);
    return 0;
}

object *object_at(uint64_t address) {
    for (uint32_t handle = 1; handle < MAX_HANDLES; handle++)
        if (object_covers(objects[handle], address)) return objects[handle];
    return NULL;
}

object *object_take(uint32_t handle, uint64_t address) {
    object *self = find(handle);
    if (!self) return NULL;
    self->submissions++;
    self->address = address;
    return self;
}

void object_give_back(object *self) {
    self->submissions--;
    free_if_unused(self);
}
