#include "runtime/core/context.h"

#include "base/log.h"

#include <stdio.h>

static void context_destroy(object *base) {
    ambi_context *self = (ambi_context *)base;
    self->close(self);
}

const object_type context_type = {"context", sizeof(ambi_context), context_destroy, NULL};

ambi_status context_check_fully(const ambi_context *context) {
    TRY(process_check());
    if (!atomic_load(&context->lost)) return AMBI_OK;
    /* A caller that hears of the loss may free the memory of its transfers, so Ambi's threads must have left it. */
    while (atomic_load(&context->host_moves) > 0) os_yield();
    return fail(AMBI_ERROR_DEVICE_LOST,
                "%s was lost (%s). A kernel that ran out of bounds or for too long is the usual cause. Release this "
                "context and create a new one",
                context->device->info.name, context->loss);
}

ambi_status context_lose(ambi_context *context) {
    os_lock(&context->lock);
    if (!atomic_load(&context->lost)) {
        snprintf(context->loss, sizeof context->loss, "%s", ambi_error_message());
        atomic_store(&context->lost, true);
        log_line(LOG_ERROR, "%s was lost: %s", context->device->info.name, context->loss);
    }
    os_unlock(&context->lock);
    return context_check(context);
}
