#include "runtime/context/lifecycle.h"

#include "base/log.h"
#include "base/settings.h"
#include "runtime/api/descriptor.h"
#include "runtime/core/callbacks.h"
#include "runtime/core/exit.h"
#include "runtime/core/kernel_faults.h"
#include "runtime/memory/address_book.h"
#include "runtime/memory/live_buffers.h"
#include "runtime/memory/pinned.h"
#include "runtime/memory/pool.h"
#include "runtime/module/disk_cache.h"
#include "runtime/trace/trace.h"
#include "runtime/transfer/copy_threads.h"
#include "runtime/transfer/staging_thread.h"
#include "runtime/transfer/wrap.h"

#include <stdlib.h>

enum { EXPRESSIONS_KEPT = 128, FUSED_KERNELS_KEPT = MAX_CACHED_OBJECTS, MERGED_KERNELS_KEPT = 64 };

static void context_close(ambi_context *context) {
    exit_unregister(context);
    FOR_EACH_STREAM(each, context, USAGE_EVERYTHING) {
        if (atomic_load(&context->lost) || process_needs_check()) break;
        (void)kernel_faults_log(each);
    }
    /* Work that cannot be waited for is given up, which makes everything below count as idle. */
    (void)RETRY_OR_LOSE(context, usage_wait(context, USAGE_EVERYTHING));
    callbacks_finish(context);
    FOR_EACH_STREAM(each, context, USAGE_EVERYTHING) {
        staging_thread_destroy(each->staging_thread);
        pinned_destroy(each->pinned);
    }
    FOR_EACH_STREAM(each, context, USAGE_EVERYTHING) stream_advance(each, UINT64_MAX);
    object_cache_destroy(&context->expressions);
    object_cache_destroy(&context->fused_kernels);
    object_cache_destroy(&context->merged_kernels);
    for (size_t i = 0; i < OWN_KERNELS; i++) object_release((object *)atomic_load(&context->own_kernels[i]));
    object_sweep(context);
    live_buffers_destroy(context);
    pool_destroy(context->pool);
    address_book_destroy(context->addresses);
    streams_destroy(context);
    copy_threads_destroy(context->copy_threads);
    if (context->driver) context->backend->context_destroy(context->driver);
    trace_flush();
    free(context->cache_folder);
    os_mutex_destroy(&context->lock);
}

static ambi_status choose_spirv_mode(ambi_context *context, ambi_spirv_mode wanted) {
    static const setting_word words[] = {
        {"auto", AMBI_SPIRV_AUTO}, {"native", AMBI_SPIRV_NATIVE}, {"translate", AMBI_SPIRV_TRANSLATE}, {NULL, 0}};
    int mode = (int)wanted;
    if (mode == AMBI_SPIRV_DEFAULT) TRY(setting_read("AMBI_SPIRV", words, &mode));
    if (mode < AMBI_SPIRV_AUTO || mode > AMBI_SPIRV_TRANSLATE)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "%d is not an ambi_spirv_mode", mode);

    const ambi_device_info *info = &context->device->info;
    if (mode == AMBI_SPIRV_NATIVE && !info->spirv_version)
        return fail(
            AMBI_ERROR_UNSUPPORTED,
            "native SPIR-V was asked for, but the driver of %s takes none; with AMBI_SPIRV=auto Ambi translates it",
            info->name);
    if (mode == AMBI_SPIRV_TRANSLATE && !context->backend->takes_opencl_c)
        return fail(AMBI_ERROR_UNSUPPORTED,
                    "translation was asked for, but %s is a Level Zero device and takes only SPIR-V; set "
                    "AMBI_BACKEND=opencl or AMBI_SPIRV=auto",
                    info->name);
    context->spirv_mode = (ambi_spirv_mode)mode;
    return AMBI_OK;
}

static ambi_status choose_fusion(ambi_context *context) {
    static const setting_word words[] = {{"on", FUSION_ON},
                                         {"off", FUSION_OFF},
                                         {"always", FUSION_ALWAYS},
                                         {"unmerged", FUSION_UNMERGED},
                                         {"1", FUSION_ON},
                                         {"0", FUSION_OFF},
                                         {NULL, 0}};
    int mode = FUSION_ON;
    TRY(setting_read("AMBI_FUSION", words, &mode));
    context->fusion = (unsigned)mode;
    return AMBI_OK;
}

/* A fused kernel could not say which launch has strayed. */
static ambi_status choose_checks(ambi_context *context, uint64_t flags) {
    static const setting_word words[] = {{"off", false}, {"bounds", true}, {NULL, 0}};
    int checks_bounds;
    TRY(descriptor_check_flags(flags, AMBI_CONTEXT_CHECK_BOUNDS, "ambi_context_desc"));
    TRY(setting_read("AMBI_CHECK", words, &checks_bounds));
    if (!checks_bounds && !(flags & AMBI_CONTEXT_CHECK_BOUNDS)) return AMBI_OK;
    context->checks_bounds = true;
    context->fusion = FUSION_OFF;
    return live_buffers_create(&context->live_buffers);
}

static ambi_status context_open(ambi_context *context, void *native, const ambi_context_desc *desc) {
    TRY(choose_spirv_mode(context, desc->spirv));
    TRY(disk_cache_find_folder(&context->cache_folder));
    TRY(trace_start());
    TRY(choose_fusion(context));
    TRY(choose_checks(context, desc->flags));
    TRY(copy_threads_create(&context->copy_threads));
    TRY(address_book_create(&context->addresses));
    TRY(pool_create(context, desc->memory_cache_limit, &context->pool));
    TRY(context->backend->context_create(context->device->facts, native, &context->driver));
    context->save_at_exit = wrap_save_changes;
    exit_register(context);
    log_line(LOG_INFO, "using %s (%s)", context->device->info.name, context->device->id);
    return AMBI_OK;
}

ambi_status context_create(const device *chosen, void *native, const ambi_context_desc *desc, ambi_context **context) {
    ambi_context_desc wanted;
    TRY(DESCRIPTOR_READ(ambi_context_desc, &wanted, desc));
    ambi_context *self = object_create(&context_type, NULL);
    if (!self) return AMBI_ERROR_OUT_OF_HOST_MEMORY;
    self->close = context_close;
    os_mutex_init(&self->lock);
    object_cache_init(&self->expressions, EXPRESSIONS_KEPT);
    object_cache_init(&self->fused_kernels, FUSED_KERNELS_KEPT);
    object_cache_init(&self->merged_kernels, MERGED_KERNELS_KEPT);
    self->device = chosen;
    self->backend = self->device->backend;
    ambi_status status = context_open(self, native, &wanted);
    *context = object_publish(&self->base, status);
    return status;
}

ambi_status ambi_context_create(const ambi_context_desc *desc, ambi_context **context) {
    REQUIRE_RESULT(context);
    const ambi_device_info *info;
    TRY(ambi_device_select(desc, &info));
    return context_create((const device *)info, NULL, desc, context);
}

ambi_status ambi_context_get_device(const ambi_context *context, const ambi_device_info **info) {
    REQUIRE_RESULT(info);
    TRY(handle_check(context, &context_type));
    *info = &context->device->info;
    return AMBI_OK;
}

ambi_status ambi_context_retain(ambi_context *context) {
    return handle_retain(context, &context_type);
}

ambi_status ambi_context_release(ambi_context *context) {
    return handle_release(context, &context_type);
}
