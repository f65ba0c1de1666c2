/* What all runners share: opening, closing, loaded modules, and finding functions in libraries. */
#include "bench/runners/runner.h"

#include "tools/support/failure.h"

#include <stdlib.h>

static unsigned count_twins(const ambi_device_info *device) {
    unsigned twins = 0;
    const ambi_device_info *other;
    for (uint32_t i = 0; ambi_device_get_info(device->backend, i, &other) == AMBI_OK; i++) {
        if (strcmp(other->id, device->id) == 0) break;
        if (strcmp(other->name, device->name) == 0) twins++;
    }
    return twins;
}

runner *runner_open(const runner_ops *ops, const ambi_device_info *device) {
    runner *self = allocate(ops->size);
    self->ops = ops;
    self->device = device;
    self->twin = count_twins(device);
    ops->open(self);
    return self;
}

void runner_close(runner *self) {
    if (!self) return;
    for (size_t id = 0; id < PROGRAM_COUNT; id++) {
        for (size_t producer = 0; producer < MAX_PRODUCERS; producer++) {
            if (self->modules[id][producer]) self->ops->unload(self, self->modules[id][producer]);
        }
    }
    self->ops->close(self);
    free(self);
}

void *runner_module(runner *self, program_id id, size_t producer) {
    void **module = &self->modules[id][producer];
    if (!*module && self->ops->load) *module = self->ops->load(self, &programs[id], producer);
    return *module;
}

void *runner_open_library(runner *self, library_id id) {
    const char *reason;
    void *library = library_open(id, &reason);
    if (!library) runner_fail(self, "%s", reason);
    return library;
}

void runner_find_function(runner *self, void *library, const char *name, void *function_pointer) {
    void *address = library ? library_find(library, name) : NULL;
    if (!address) runner_fail(self, "the library has no %s", name);
    memcpy(function_pointer, &address, sizeof address);
}

static void *find_in_plug_in(library_id id, const char *name, const char **reason) {
    void *plug_in = library_open(id, reason);
    if (!plug_in) return NULL;
    void *address = library_find(plug_in, name);
    if (!address) *reason = "its plug-in is not from this version of ambi-bench";
    return address;
}

const runner_ops *cuda_runner(const char **reason) {
    return find_in_plug_in(LIBRARY_CUDA_PLUG_IN, "ambi_bench_cuda_runner", reason);
}

const runner_ops *viennacl_runner(const char **reason) {
    void *address = find_in_plug_in(LIBRARY_VIENNACL_PLUG_IN, "ambi_bench_viennacl_adapt", reason);
    if (!address) return NULL;
    void (*adapt)(runner_ops *);
    memcpy(&adapt, &address, sizeof address);
    static runner_ops ops;
    ops = opencl_runner;
    adapt(&ops);
    return &ops;
}
