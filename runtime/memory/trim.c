/* Tells how much memory a context holds, and gives back what is unused. */
#include "runtime/api/descriptor.h"
#include "runtime/memory/live_buffers.h"
#include "runtime/memory/pinned.h"

#include <string.h>

ambi_status memory_trim(ambi_context *context) {
    FOR_EACH_STREAM(each, context, USAGE_EVERYTHING) TRY(pinned_trim(each->pinned));
    live_buffers_end_quarantine(context);
    return pool_trim(context->pool);
}

ambi_status ambi_memory_trim(ambi_context *context) {
    TRY(handle_enter(context, &context_type));
    return memory_trim(context);
}

ambi_status ambi_memory_get_stats(ambi_context *context, ambi_memory_stats *stats) {
    REQUIRE(stats);
    TRY(handle_check(context, &context_type));
    size_t size = stats->size;
    if (size <= sizeof size || size > MAX_DESCRIPTOR_SIZE)
        return fail(AMBI_ERROR_INVALID_ARGUMENT, "`stats->size` is %zu; set it to sizeof(ambi_memory_stats)", size);
    ambi_memory_stats known = pool_stats(context->pool);
    known.size = size;
    memset(stats, 0, size);
    memcpy(stats, &known, size < sizeof known ? size : sizeof known);
    return AMBI_OK;
}
