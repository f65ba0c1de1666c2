/* Turns a module into driver programs: chooses between SPIR-V and OpenCL C, and goes through the disk cache. */
#include "backends/support/os.h"
#include "runtime/buffer.h"
#include "runtime/cache.h"
#include "runtime/log.h"
#include "runtime/module.h"
#include "runtime/trace.h"
#include "runtime/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ---- Emitting ---- */

static spirv_options options_for(const ambi_module *self, const backend_device *facts, spirv_format format) {
    return (spirv_options){
        .format = format, .target = &facts->target, .constants = self->values, .constant_count = self->value_count};
}

static ambi_status emit(const ambi_module *self, spirv_format format, unsigned variant, spirv_output **code) {
    const ambi_context *context = self->base.context;
    spirv_options options = options_for(self, context->device->facts, format);
    options.buffer_offsets = module_has_offsets(self, variant);
    options.range_guard = variant & VARIANT_GUARDED;
    options.state_buffer = true;
    spirv_error error;
    return status_from_spirv(spirv_emit(self->ir, &options, code, &error), &error);
}

static uint32_t count_entries(const ambi_module *self, const spirv_output *code) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->info.kernel_count; i++) count += code->kernels[i].entry != NULL;
    return count;
}

ambi_status ambi_module_translate(const ambi_module *module, const ambi_device_info *device_info, char **text) {
    REQUIRE_RESULT(text);
    TRY(handle_check(module, &module_type));
    REQUIRE(device_info);
    const device *chosen;
    TRY(devices_find(device_info, &chosen));
    spirv_options options = options_for(module, chosen->facts, SPIRV_FORMAT_OPENCL_C);
    spirv_output *code;
    spirv_error error;
    TRY(status_from_spirv(spirv_emit(module->ir, &options, &code, &error), &error));

    ambi_status status = AMBI_OK;
    if (module->info.kernel_count > 0 && count_entries(module, code) == 0) {
        status = fail(AMBI_ERROR_UNSUPPORTED, "kernel \"%s\" cannot run on %s: %s", module->kernels[0].name,
                      device_info->name, code->kernels[0].refusal);
    } else {
        *text = strdup(code->code);
        if (!*text) status = fail_host_memory();
    }
    spirv_output_free(code);
    return status;
}

/* ---- Building ---- */

static void program_clear(ambi_context *context, program *built) {
    if (built->handle) context->backend->program_destroy(context->driver, built->handle);
    object_release((object *)built->state);
    spirv_output_free(built->code);
    *built = (program){0};
}

/* Some drivers accept anything, and return a program with no kernels. */
static ambi_status build_and_probe(const ambi_module *self, const backend_code *code, program *built) {
    ambi_context *context = self->base.context;
    backend_program *handle;
    TRY(BACKEND(context, program_build, context->driver, code, &handle));
    const spirv_emitted_kernel *first = built->code->kernels;
    while (!first->entry) first++;
    backend_kernel *kernel;
    backend_kernel_limits limits;
    ambi_status status = BACKEND(context, kernel_create, context->driver, handle, first->entry, NULL, &kernel, &limits);
    if (status != AMBI_OK) {
        context->backend->program_destroy(context->driver, handle);
        return status;
    }
    context->backend->kernel_destroy(context->driver, kernel);
    built->handle = handle;
    return AMBI_OK;
}

static bool load_cached(const ambi_module *self, cache_key key, backend_code code, program *built) {
    void *binary;
    if (!cache_load(self->base.context->cache_folder, key, &binary, &code.size)) return false;
    code.format = BACKEND_CODE_BINARY;
    code.bytes = binary;
    ambi_status status = build_and_probe(self, &code, built);
    free(binary);
    if (status != AMBI_OK) log_line(LOG_INFO, "the driver refused a cached binary: %s", ambi_error_message());
    return status == AMBI_OK;
}

static ambi_status store_cached(const ambi_module *self, cache_key key, const backend_code *code, program *built) {
    ambi_context *context = self->base.context;
    void *binary;
    size_t size;
    if (BACKEND(context, program_save, context->driver, built->handle, &binary, &size) == AMBI_OK) {
        cache_store(context->cache_folder, key, binary, size);
        free(binary);
    }
    if (!context->device->facts->saving_spoils_program) return AMBI_OK;
    context->backend->program_destroy(context->driver, built->handle);
    built->handle = NULL;
    return load_cached(self, key, *code, built) ? AMBI_OK : build_and_probe(self, code, built);
}

bool module_takes_large_buffers(const ambi_module *self) {
    /* A second build would have variables of its own, and a launch cannot tell where stored pointers lead. */
    bool always = !self->base.context->backend->builds_for_large_buffers || self->reflection->has_state;
    for (uint32_t i = 0; i < self->info.kernel_count; i++) always |= self->reflection->kernels[i].follows_pointers;
    return always;
}

static ambi_status compile(ambi_module *self, spirv_format format, unsigned variant, program *built) {
    ambi_context *context = self->base.context;
    backend_code code = {
        .format = format == SPIRV_FORMAT_BINARY ? BACKEND_CODE_SPIRV : BACKEND_CODE_OPENCL_C,
        .bytes = built->code->code,
        .size = built->code->size,
        .options = built->code->build_options,
        .large_buffers = (variant & VARIANT_LARGE) || module_takes_large_buffers(self),
    };
    uint64_t start = os_nanoseconds();
    cache_key key = cache_key_for(context->device->facts, &code);
    bool cached = context->cache_folder && load_cached(self, key, code, built);
    if (!cached) TRY(build_and_probe(self, &code, built));
    if (!cached && context->cache_folder) TRY(store_cached(self, key, &code, built));
    if (variant == 0) self->info.from_cache = cached;
    TRACE_HOST(start, "build", module_kernel_title(self, 0), "{so sb ss*}", "key",
               json_sprintf("%016" PRIx64, key.words[0]), "cached", cached, "origin", self->label.origin);
    log_line(LOG_INFO, "%s \"%s\"%s%s%s as %s in %llu ms", cached ? "loaded the cached build of" : "built",
             self->kernels[0].name, self->info.kernel_count > 1 ? " and its module" : "",
             variant & VARIANT_GUARDED ? " for padded ranges" : "", variant & VARIANT_VIEWS ? " for views" : "",
             format == SPIRV_FORMAT_BINARY ? "SPIR-V" : "OpenCL C",
             (unsigned long long)(os_nanoseconds() - start) / 1000000);
    return context_check(context);
}

static ambi_status create_state(ambi_context *context, program *built) {
    if (!built->code->state) return AMBI_OK;
    TRY(buffer_create(context, AMBI_MEMORY_DEVICE, built->code->state_size, &built->state));
    return transfer_initialise(built->state, built->code->state);
}

static ambi_status build(ambi_module *self, spirv_format format, unsigned variant) {
    program *built = &self->programs[variant];
    ambi_status status = built->code ? AMBI_OK : emit(self, format, variant, &built->code);
    if (status == AMBI_OK && count_entries(self, built->code) > 0) status = compile(self, format, variant, built);
    if (status == AMBI_OK) status = create_state(self->base.context, built);
    if (status != AMBI_OK) program_clear(self->base.context, built);
    return status;
}

/* Translation makes up for features that a driver lacks, so it may run kernels that the driver's SPIR-V cannot. */
static ambi_status check_native_runs_as_much(const ambi_module *self, const spirv_output *native) {
    if (count_entries(self, native) == self->info.kernel_count) return AMBI_OK;
    spirv_output *translated;
    ambi_status status = emit(self, SPIRV_FORMAT_OPENCL_C, 0, &translated);
    if (status != AMBI_OK) return status == AMBI_ERROR_OUT_OF_HOST_MEMORY ? status : AMBI_OK;
    bool runs_more = count_entries(self, translated) > count_entries(self, native);
    spirv_output_free(translated);
    return runs_more ? fail(AMBI_ERROR_UNSUPPORTED, "the driver's own SPIR-V cannot run every kernel") : AMBI_OK;
}

static ambi_status build_native_if_best(ambi_module *self) {
    TRY(emit(self, SPIRV_FORMAT_BINARY, 0, &self->programs[0].code));
    ambi_status status = check_native_runs_as_much(self, self->programs[0].code);
    if (status == AMBI_OK) return build(self, SPIRV_FORMAT_BINARY, 0);
    program_clear(self->base.context, &self->programs[0]);
    return status;
}

ambi_status module_build(ambi_module *self) {
    const ambi_context *context = self->base.context;
    self->info.built_as = AMBI_SPIRV_NATIVE;
    if (context->spirv_mode == AMBI_SPIRV_NATIVE || !context->backend->takes_opencl_c)
        return build(self, SPIRV_FORMAT_BINARY, 0);
    if (context->spirv_mode == AMBI_SPIRV_AUTO && context->device->info.spirv_version) {
        ambi_status status = build_native_if_best(self);
        if (status != AMBI_ERROR_BUILD_FAILED && status != AMBI_ERROR_UNSUPPORTED) return status;
        log_line(LOG_INFO, "translating the module instead: %s", ambi_error_message());
    }
    self->info.built_as = AMBI_SPIRV_TRANSLATE;
    return build(self, SPIRV_FORMAT_OPENCL_C, 0);
}

ambi_status module_get_program(ambi_module *self, unsigned variant, const program **built) {
    spirv_format format = self->info.built_as == AMBI_SPIRV_NATIVE ? SPIRV_FORMAT_BINARY : SPIRV_FORMAT_OPENCL_C;
    *built = &self->programs[variant];
    if (variant == 0) return AMBI_OK;
    os_lock(&self->lock);
    ambi_status status = (*built)->code ? AMBI_OK : build(self, format, variant);
    os_unlock(&self->lock);
    return status;
}

void module_destroy_programs(ambi_module *self) {
    for (unsigned variant = 0; self->base.context && variant < VARIANTS; variant++)
        program_clear(self->base.context, &self->programs[variant]);
}
