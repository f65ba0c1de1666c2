#include "tests/unit/fusion/proof.h"

#include <criterion/criterion.h>
#include <string.h>

library library_open(const void *bytes, size_t size) {
    library opened;
    spirv_error error = {""};
    cr_assert_eq(spirv_read(bytes, size, &opened.module, &error), SPIRV_OK, "%s", error.message);
    cr_assert_eq(spirv_summarize(opened.module, NULL, 0, true, &opened.summaries, &error), SPIRV_OK, "%s",
                 error.message);
    return opened;
}

void library_close(library self) {
    spirv_summaries_free(self.summaries);
    spirv_module_free(self.module);
}

void open_modelled(library libraries[BUILDS]) {
    for (size_t i = 0; i < BUILDS; i++) libraries[i] = library_open(modelled_build(i).bytes, modelled_build(i).size);
}

uint32_t library_find(library self, const char *kernel) {
    const spirv_reflection *reflection = spirv_reflect(self.module);
    uint32_t index = 0;
    while (index < reflection->kernel_count && strcmp(reflection->kernels[index].name, kernel) != 0) index++;
    if (index == reflection->kernel_count) cr_assert_fail("there is no kernel %s", kernel);
    return index;
}

spirv_launch library_launch(library self, const char *kernel, const spirv_bound_arg *args) {
    const spirv_summary *summary = spirv_summary_of(self.summaries, library_find(self, kernel));
    return (spirv_launch){summary, (uintptr_t)self.module, args, {1, 1, 1}};
}

spirv_bound_arg view_at(uint64_t start, uint64_t size) {
    static const char memory;
    return (spirv_bound_arg){.memory = &memory, .owner = &memory, .start = start, .size = size};
}

spirv_sequence sequence_of(const spirv_launch *launches, size_t count, size_t width, size_t height) {
    return (spirv_sequence){.launches = launches,
                            .launch_count = count,
                            .dimensions = height > 1 ? 2 : 1,
                            .size = {width, height, 1},
                            .parameter_bytes = 1024,
                            .buffer_bytes = 16,
                            .constant_bytes = 65536};
}

spirv_sequence bind_chain(bound_chain *bound, const library libraries[BUILDS], const chain *links,
                          const chain_range *range, const chain_binding *binding) {
    for (size_t i = 0; i < links->length; i++) {
        const chain_link *link = &links->links[i];
        spirv_bound_arg *args = bound->args[i];
        args[0] = view_at(binding->starts[link->out], VIEW_SIZE);
        args[1] = view_at(binding->starts[link->in], VIEW_SIZE);
        if (range->size[0] % 3 == 0) args[1].owner = bound; /* as if the memory had been wrapped twice */
        args[2] = (spirv_bound_arg){.value = &binding->n[i]};
        args[3] = (spirv_bound_arg){.value = &binding->shift[i]};
        bound->launches[i] = library_launch(libraries[link->build], model_kernel_name(link->kernel), args);
        bound->launches[i].group[0] = range->size[0] % 4 ? 1 : 4;
    }
    spirv_sequence sequence = sequence_of(bound->launches, links->length, range->size[0], range->size[1]);
    sequence.offset[0] = range->offset[0];
    sequence.offset[1] = range->offset[1];
    return sequence;
}

spirv_plan *plan_for(const spirv_sequence *sequence) {
    spirv_plan *plan;
    spirv_error error;
    if (spirv_plan_fusion(sequence, &plan, &error) != SPIRV_OK) cr_assert_fail("%s", error.message);
    return plan;
}

spirv_output *fuse(const spirv_plan *plan) {
    spirv_output *output;
    spirv_error error;
    if (spirv_fuse(plan, &output, &error) != SPIRV_OK) cr_assert_fail("%s", error.message);
    return output;
}

spirv_module *fuse_and_read(const spirv_plan *plan) {
    spirv_output *output = fuse(plan);
    spirv_module *module;
    spirv_error error;
    if (spirv_read(output->code, output->size, &module, &error) != SPIRV_OK) cr_assert_fail("%s", error.message);
    spirv_output_free(output);
    const spirv_reflection *reflection = spirv_reflect(module);
    if (reflection->kernel_count != 1 || reflection->kernels[0].arg_count != plan->source_count + 1)
        cr_assert_fail("the fused kernel's parameters are not the plan's");
    return module;
}

size_t count_instructions(const spirv_output *module, uint32_t op, uint32_t length) {
    const uint32_t *words = module->code;
    size_t count = 0;
    for (size_t at = 5; at < module->size / sizeof *words; at += words[at] >> 16)
        count += words[at] == (length << 16 | op);
    return count;
}

void with_ir(void (*work)(ir_module *ir, void *context), void *context) {
    spirv_status status;
    spirv_error error = {""};
    ir_run(work, context, 0, &status, &error);
    if (status != SPIRV_OK) cr_assert_fail("%s", error.message);
}
