/* Decides when a module is built whole, and when a kernel at a time.
 *
 * A build has a fixed cost, and one that grows with what it holds. A module that costs little more than the fixed part
 * is built whole when it is loaded. A larger one is built as its kernels are asked for, until the fixed costs that
 * this has paid would have bought the whole. So no order of asking costs much over twice the best. A build has one
 * math mode, so kernels that differ in theirs are always built apart.
 */
#include "base/log.h"
#include "runtime/module/module.h"

/* The unit of cost is the time that a driver takes to compile one instruction. */
enum { BUILD_COST = 1500, KERNEL_COST = 130, INSTRUCTIONS_SKIPPED_FOR_ONE = 100 };

static bool whole_is_cheaper(const ambi_module *self, unsigned variant) {
    const spirv_reflection *reflection = self->reflection;
    if (variant >= VARIANTS) return false; /* few kernels need fitting to their groups */
    if (reflection->mixes_math || (self->unbuildable_wholes & UINT64_C(1) << variant)) return false;
    uint64_t whole = (uint64_t)reflection->kernel_count * KERNEL_COST + reflection->instruction_count;
    uint64_t fixed = BUILD_COST + whole / INSTRUCTIONS_SKIPPED_FOR_ONE, paid = 2 * fixed;
    bool stays_apart = self->base.context->device->facts->fails_on_large_builds;
    for (const program *built = self->programs; built && !stays_apart; built = built->next)
        if (built->handle && built->request.variant == variant) paid += fixed;
    return paid >= whole || reflection->kernel_count <= 1;
}

/* The oldest, so that a kernel keeps the build that it has. */
static const program *find(const ambi_module *self, program_request wanted) {
    const program *found = NULL;
    for (const program *built = self->programs; built; built = built->next) {
        program_request held = built->request;
        if ((held.kernel_index == wanted.kernel_index || held.kernel_index == EVERY_KERNEL) &&
            held.variant == wanted.variant && (held.form == wanted.form || wanted.form == AMBI_SPIRV_AUTO))
            found = built;
    }
    return found;
}

static ambi_status add(ambi_module *self, program_request request, const program **added) {
    bool is_first = true;
    for (const program *built = self->programs; built; built = built->next) is_first &= !built->handle;
    program *built;
    program_source source = {self->label, self->ir, self->values, self->value_count, self->source_names};
    TRY(program_create(self->base.context, &source, request, &built));
    if (is_first) {
        self->info.built_as = built->request.form;
        self->info.from_cache = built->is_from_cache;
    }
    built->next = self->programs;
    *added = self->programs = built;
    return AMBI_OK;
}

static bool one_kernel_may_cause(const ambi_module *self, ambi_status status) {
    return self->reflection->kernel_count > 1 &&
           (status == AMBI_ERROR_BUILD_FAILED || status == AMBI_ERROR_UNSUPPORTED ||
            status == AMBI_ERROR_INVALID_MODULE);
}

/* The lock is held, or the module has no handle yet. */
static ambi_status find_or_build(ambi_module *self, program_request request, const program **found) {
    *found = find(self, request);
    if (*found) return AMBI_OK;
    if (whole_is_cheaper(self, request.variant)) {
        ambi_status status = add(self, (program_request){EVERY_KERNEL, request.variant, request.form}, found);
        if (!one_kernel_may_cause(self, status)) return status;
        log_line(LOG_INFO, "building the module's kernels one by one instead: %s", ambi_error_message());
        self->unbuildable_wholes |= UINT64_C(1) << request.variant;
    }
    return add(self, request, found);
}

ambi_status module_get_program(ambi_module *self, uint32_t kernel_index, unsigned variant, const program **found) {
    os_lock(&self->lock);
    ambi_status status = find_or_build(self, (program_request){kernel_index, 0, AMBI_SPIRV_AUTO}, found);
    if (status == AMBI_OK && variant)
        status = find_or_build(self, (program_request){kernel_index, variant, (*found)->request.form}, found);
    os_unlock(&self->lock);
    return status;
}

/* A driver that builds none of the kernels fails the load. */
static ambi_status build_any_kernel(ambi_module *self) {
    const program *built;
    ambi_status status = AMBI_OK;
    for (uint32_t i = 0; i < self->reflection->kernel_count; i++) {
        ambi_status own = module_get_program(self, i, 0, &built);
        if (own == AMBI_OK ? built->handle != NULL : !one_kernel_may_cause(self, own)) return own;
        if (own != AMBI_OK) status = own;
    }
    return status;
}

ambi_status module_build(ambi_module *self) {
    const program *built;
    TRY(module_get_program(self, self->reflection->kernel_count, 0, &built));
    if (self->unbuildable_wholes) TRY(build_any_kernel(self));
    return module_set_up(self, built);
}

void module_destroy_programs(ambi_module *self) {
    for (program *built = self->programs, *next; built; built = next) {
        next = built->next;
        program_destroy(self->base.context, built);
    }
}
