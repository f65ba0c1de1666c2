/* SPIRV-Tools' C API. Include this, not its header, whose older versions define a constant that
 * C links once for each file. The macro gives that line's type to a function that is never used, and makes the constant
 * static. */
#ifndef AMBI_SPIRV_IR_SPIRV_TOOLS_H
#define AMBI_SPIRV_IR_SPIRV_TOOLS_H

#ifdef __cplusplus
#include <spirv-tools/libspirv.h>
extern "C" {
#else
#define kDefaultMaxIdBound                                                                                             \
    inline *spirv_tools_unused(void) {                                                                                 \
        return 0;                                                                                                      \
    }                                                                                                                  \
    static const uint32_t __attribute__((unused)) kDefaultMaxIdBound
#include <spirv-tools/libspirv.h>
#undef kDefaultMaxIdBound
#endif

/* With the validator's limits lifted. `problem` gets the first line of its complaint, or "". Returns
 * SPV_ERROR_OUT_OF_MEMORY where SPIRV-Tools would have ended the process. */
spv_result_t spirv_tools_validate(const uint32_t *words, size_t count, char *problem, size_t problem_size);

#ifdef __cplusplus
}
#endif

#endif
