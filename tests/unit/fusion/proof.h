/* Asks the proof about launches, with no driver. */
#ifndef AMBI_TESTS_UNIT_FUSION_PROOF_H
#define AMBI_TESTS_UNIT_FUSION_PROOF_H

#include "spirv/fusion/fusion.h"
#include "spirv/ir/ir.h"
#include "tests/unit/fusion/builds.h"
#include "tests/unit/fusion/model.h"

typedef struct {
    spirv_module *module;
    spirv_summaries *summaries;
} library;

library library_open(const void *bytes, size_t size);
void library_close(library self);
void open_modelled(library libraries[BUILDS]);
uint32_t library_find(library self, const char *kernel);

/* In groups of one work-item. */
spirv_launch library_launch(library self, const char *kernel, const spirv_bound_arg *args);

/* A view of the one memory that there is. */
spirv_bound_arg view_at(uint64_t start, uint64_t size);

/* With the limits of the smallest OpenCL device, and no offset. */
spirv_sequence sequence_of(const spirv_launch *launches, size_t count, size_t width, size_t height);

typedef struct {
    spirv_bound_arg args[MAX_LINKS][LINK_ARGS];
    spirv_launch launches[MAX_LINKS];
} bound_chain;

/* The sequence points into `bound`, and that into `binding`. */
spirv_sequence bind_chain(bound_chain *bound, const library libraries[BUILDS], const chain *links,
                          const chain_range *range, const chain_binding *binding);

spirv_plan *plan_for(const spirv_sequence *sequence);

spirv_output *fuse(const spirv_plan *plan);

/* Those of that many words. */
size_t count_instructions(const spirv_output *module, uint32_t op, uint32_t length);

/* Also checks that the kernel has the parameters that the plan says. */
spirv_module *fuse_and_read(const spirv_plan *plan);

/* Calls `work` on an empty module. */
void with_ir(void (*work)(ir_module *ir, void *context), void *context);

#endif
