/* Makes one program: chooses between SPIR-V and OpenCL C, emits that, and goes through the disk cache. */
#include "runtime/module/program.h"

#include "base/log.h"
#include "base/os.h"
#include "runtime/module/disk_cache.h"
#include "runtime/trace/trace.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    ambi_context *context;
    const program_source *source;
    const spirv_reflection *reflection;
    program *built;
} build;

/* ---- Emitting ---- */

static ambi_status emit(const build *self, ambi_spirv_mode form, spirv_output **code) {
    const program_request *request = &self->built->request;
    /* A driver's variables belong to one program, and all programs of a module have to share them. */
    spirv_target target = self->context->device->facts->target;
    target.features &= ~(uint32_t)SPIRV_FEATURE_PROGRAM_VARIABLES;
    spirv_options options = {
        .format = form == AMBI_SPIRV_NATIVE ? SPIRV_FORMAT_BINARY : SPIRV_FORMAT_OPENCL_C,
        .target = &target,
        .constants = self->source->constants,
        .constant_count = self->source->constant_count,
        .only_kernel = request->kernel_index == EVERY_KERNEL ? NULL : &request->kernel_index,
        .fitted_group = request->variant / VARIANT_GROUP_UNIT,
        .buffer_offsets = request->variant & VARIANT_VIEWS,
        .range_guard = request->variant & VARIANT_GUARDED,
        .gate = request->variant & VARIANT_GATED,
        .dimensions = !self->context->backend->provides_work_dim,
        .variables = true,
        .kernel_faults = true,
        .checks_bounds = self->context->checks_bounds,
        .kernel_titles = self->source->kernel_titles,
        .local_size = variant_local_size(&target, request->variant),
    };
    spirv_error error;
    return status_from_spirv(spirv_emit(self->source->ir, &options, code, &error), &error);
}

static uint32_t count_entries(const build *self, const spirv_output *code) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->reflection->kernel_count; i++) count += code->kernels[i].entry != NULL;
    return count;
}

/* The index of the first kernel that the code has; the setup's if there is none. */
static uint32_t first_kernel(const build *self) {
    uint32_t index = 0;
    while (index < self->reflection->kernel_count && !self->built->code->kernels[index].entry) index++;
    return index;
}

static const char *first_entry(const build *self) {
    const spirv_output *code = self->built->code;
    uint32_t index = first_kernel(self);
    return index < self->reflection->kernel_count ? code->kernels[index].entry : code->setup.entry;
}

/* A launch cannot tell where stored pointers lead, so code that follows them is always built for large buffers. */
static bool takes_large_buffers(const build *self) {
    const program *built = self->built;
    bool takes = (built->request.variant & VARIANT_LARGE) || !self->context->backend->builds_for_large_buffers ||
                 built->code->variables.size >= FOUR_GIB;
    for (uint32_t i = 0; i < self->reflection->kernel_count; i++)
        takes |= built->code->kernels[i].entry && self->reflection->kernels[i].follows_pointers;
    return takes;
}

/* ---- Compiling ---- */

/* Some drivers accept anything, and return a program with no kernels. */
static ambi_status compile_and_probe(const build *self, const backend_code *code) {
    ambi_context *context = self->context;
    backend_program *handle;
    TRY(BACKEND(context, program_build, context->driver, code, &handle));
    backend_kernel *kernel;
    backend_kernel_limits limits;
    ambi_status status =
        BACKEND(context, kernel_create, context->driver, handle, first_entry(self), NULL, &kernel, &limits);
    if (status != AMBI_OK) {
        context->backend->program_destroy(context->driver, handle);
        return status;
    }
    context->backend->kernel_destroy(context->driver, kernel);
    self->built->handle = handle;
    return AMBI_OK;
}

static bool load_cached(const build *self, disk_cache_key key, backend_code code) {
    void *binary;
    if (!disk_cache_load(self->context->cache_folder, key, &binary, &code.size)) return false;
    code.format = BACKEND_CODE_BINARY;
    code.bytes = binary;
    ambi_status status = compile_and_probe(self, &code);
    free(binary);
    if (status != AMBI_OK) log_line(LOG_INFO, "the driver refused a cached binary: %s", ambi_error_message());
    return status == AMBI_OK;
}

static void store_cached(const build *self, disk_cache_key key) {
    ambi_context *context = self->context;
    void *binary;
    size_t size;
    if (BACKEND(context, program_save, context->driver, self->built->handle, &binary, &size) != AMBI_OK) return;
    disk_cache_store(context->cache_folder, key, binary, size);
    free(binary);
}

static void report(const build *self, disk_cache_key key, uint64_t start) {
    const program *built = self->built;
    uint32_t first = first_kernel(self);
    const char *name =
        first < self->reflection->kernel_count ? self->reflection->kernels[first].name : first_entry(self);
    unsigned variant = built->request.variant;
    module_label label = self->source->label;
    TRACE_HOST(start, "build", label.title ? label.title : name, "{so sb ss*}", "key",
               json_sprintf("%016" PRIx64, key.words[0]), "cached", built->is_from_cache, "origin", label.origin);
    log_line(
        LOG_INFO, "%s \"%s\"%s%s%s%s as %s in %llu ms", built->is_from_cache ? "loaded the cached build of" : "built",
        name, count_entries(self, built->code) > 1 ? " and its module" : "",
        variant & VARIANT_GUARDED ? " for padded ranges" : "", variant & VARIANT_VIEWS ? " for views" : "",
        variant & VARIANT_GATED ? " for loops" : "", built->request.form == AMBI_SPIRV_NATIVE ? "SPIR-V" : "OpenCL C",
        (unsigned long long)(os_nanoseconds() - start) / 1000000);
}

static ambi_status compile(const build *self) {
    ambi_context *context = self->context;
    program *built = self->built;
    if (!first_entry(self)) return AMBI_OK;
    backend_code code = {
        .format = built->request.form == AMBI_SPIRV_NATIVE ? BACKEND_CODE_SPIRV : BACKEND_CODE_OPENCL_C,
        .bytes = built->code->code,
        .size = built->code->size,
        .options = built->code->build_options,
        .large_buffers = takes_large_buffers(self),
    };
    uint64_t start = os_nanoseconds();
    disk_cache_key key = disk_cache_key_for(context->device->facts, &code);
    built->is_from_cache = context->cache_folder && load_cached(self, key, code);
    if (!built->is_from_cache) TRY(compile_and_probe(self, &code));
    if (!built->is_from_cache && context->cache_folder) store_cached(self, key);
    report(self, key, start);
    return context_check(context);
}

/* ---- Choosing the form ---- */

static ambi_status emit_as(const build *self, ambi_spirv_mode form) {
    spirv_output_free(self->built->code);
    self->built->request.form = form;
    return emit(self, form, &self->built->code);
}

/* Translation makes up for features that a driver lacks, so it may run kernels that the driver's SPIR-V cannot. */
static ambi_status check_native_runs_as_much(const build *self) {
    uint32_t index = self->built->request.kernel_index, count = count_entries(self, self->built->code);
    if (count == (index == EVERY_KERNEL ? self->reflection->kernel_count : index < self->reflection->kernel_count))
        return AMBI_OK;
    spirv_output *translated;
    ambi_status status = emit(self, AMBI_SPIRV_TRANSLATE, &translated);
    if (status != AMBI_OK) return status == AMBI_ERROR_OUT_OF_HOST_MEMORY ? status : AMBI_OK;
    bool runs_more = count_entries(self, translated) > count;
    spirv_output_free(translated);
    return runs_more ? fail(AMBI_ERROR_UNSUPPORTED, "the driver's own SPIR-V cannot run every kernel") : AMBI_OK;
}

static ambi_status build_native_if_best(const build *self) {
    TRY(emit_as(self, AMBI_SPIRV_NATIVE));
    TRY(check_native_runs_as_much(self));
    return compile(self);
}

/* The form that the context builds in. AMBI_SPIRV_AUTO means to try SPIR-V first, and then OpenCL C. */
static ambi_spirv_mode form_for(const ambi_context *context) {
    const spirv_target *target = &context->device->facts->target;
    if (!context->backend->takes_opencl_c) return AMBI_SPIRV_NATIVE;
    if (context->spirv_mode != AMBI_SPIRV_AUTO) return context->spirv_mode;
    bool takes_spirv_well = target->spirv_version && !spirv_has_fault(target, SPIRV_FAULT_WORSE_FROM_SPIRV);
    return takes_spirv_well ? AMBI_SPIRV_AUTO : AMBI_SPIRV_TRANSLATE;
}

static ambi_status build_best(const build *self) {
    ambi_spirv_mode form = self->built->request.form;
    if (form == AMBI_SPIRV_AUTO) form = form_for(self->context);
    if (form == AMBI_SPIRV_AUTO) {
        ambi_status status = build_native_if_best(self);
        if (status != AMBI_ERROR_BUILD_FAILED && status != AMBI_ERROR_UNSUPPORTED) return status;
        log_line(LOG_INFO, "translating the module instead: %s", ambi_error_message());
        form = AMBI_SPIRV_TRANSLATE;
    }
    TRY(emit_as(self, form));
    return compile(self);
}

ambi_status program_create(ambi_context *context, const program_source *source, program_request request,
                           program **created) {
    build self = {context, source, spirv_reflect(source->ir), calloc(1, sizeof(program))};
    if (!self.built) return fail_host_memory();
    self.built->request = request;
    ambi_status status = build_best(&self);
    if (status == AMBI_OK)
        *created = self.built;
    else
        program_destroy(context, self.built);
    return status;
}

void program_destroy(ambi_context *context, program *self) {
    if (self->handle) context->backend->program_destroy(context->driver, self->handle);
    spirv_output_free(self->code);
    free(self);
}
