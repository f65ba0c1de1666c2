/* The library's only C++. SPIRV-Tools lets std::bad_alloc out through its C API, and C cannot catch that. It is built
 * without exceptions, so what it had allocated in the failed call is never freed.
 *
 * No template is used here: its instances would be exported. */
#include "spirv/ir/spirv_tools.h"

#include <new>
#include <stdio.h>
#include <string.h>

spv_result_t spirv_tools_validate(const uint32_t *words, size_t count, char *problem, size_t problem_size) {
    spv_context context = nullptr;
    spv_validator_options options = nullptr;
    spv_diagnostic diagnostic = nullptr;
    spv_result_t result;
    try {
        context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
        options = spvValidatorOptionsCreate();
        spvValidatorOptionsSetFriendlyNames(options, false);
        for (int limit = spv_validator_limit_max_struct_members; limit <= spv_validator_limit_max_id_bound; limit++)
            spvValidatorOptionsSetUniversalLimit(options, static_cast<spv_validator_limit>(limit), INT32_MAX);
        spv_const_binary_t binary = {words, count};
        result = spvValidateWithOptions(context, options, &binary, &diagnostic);
    } catch (const std::bad_alloc &) {
        result = SPV_ERROR_OUT_OF_MEMORY;
        diagnostic = nullptr; /* it may have been freed, to make way for another */
    }
    const char *text = diagnostic ? diagnostic->error : "";
    snprintf(problem, problem_size, "%.*s", static_cast<int>(strcspn(text, "\n")), text);
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return result;
}
