/* Building modules, and saving what the driver made of them. A backend_program is the driver's handle itself. */
#include "backends/level_zero/objects.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

/* Without it, Intel's compiler uses 32-bit offsets into buffers, and says nothing. */
#define LARGE_BUFFER_OPTION "-ze-opt-greater-than-4GB-buffer-required"

static void append_build_log(ze_module_build_log_handle_t log) {
    size_t size = 0;
    if (ze.zeModuleBuildLogGetString(log, &size, NULL) != ZE_RESULT_SUCCESS || size <= 1) return;
    char *text = calloc(size + 1, 1);
    if (text && ze.zeModuleBuildLogGetString(log, &size, text) == ZE_RESULT_SUCCESS) error_append(":\n%s", text);
    free(text);
}

ambi_status level_zero_program_build(backend_context *opaque, const backend_code *code, backend_program **program) {
    const level_zero_context *context = (level_zero_context *)opaque;
    char *options = text_join(code->options ? code->options : "", code->large_buffers ? " " LARGE_BUFFER_OPTION : " ");
    if (!options) return fail_host_memory();

    ze_module_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
        .format = code->format == BACKEND_CODE_BINARY ? ZE_MODULE_FORMAT_NATIVE : ZE_MODULE_FORMAT_IL_SPIRV,
        .inputSize = code->size,
        .pInputModule = code->bytes,
        .pBuildFlags = options,
    };
    ze_module_handle_t module = NULL;
    ze_module_build_log_handle_t log = NULL;
    ambi_status status = ZE_CALL(zeModuleCreate, context->handle, context->device, &desc, &module, &log);
    if (log && status == AMBI_ERROR_BUILD_FAILED) append_build_log(log);
    if (log) ZE_RELEASE(zeModuleBuildLogDestroy, log);
    free(options);
    if (status == AMBI_OK) *program = (backend_program *)module;
    return status;
}

ambi_status level_zero_program_save(backend_context *context, backend_program *program, void **bytes, size_t *size) {
    (void)context;
    ze_module_handle_t module = (ze_module_handle_t)program;
    *size = 0;
    TRY(ZE_CALL(zeModuleGetNativeBinary, module, size, NULL));
    if (*size == 0) return fail(AMBI_ERROR_UNSUPPORTED, "zeModuleGetNativeBinary has no binary for this module");
    uint8_t *binary = malloc(*size);
    if (!binary) return fail_host_memory();
    ambi_status status = ZE_CALL(zeModuleGetNativeBinary, module, size, binary);
    if (status == AMBI_OK)
        *bytes = binary;
    else
        free(binary);
    return status;
}

void level_zero_program_destroy(backend_context *context, backend_program *program) {
    (void)context;
    ZE_RELEASE(zeModuleDestroy, (ze_module_handle_t)program);
}
