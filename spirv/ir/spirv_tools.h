/* SPIRV-Tools' C API. Include this, not its header, which defines a constant that C links once for each file. */
#ifndef AMBI_SPIRV_IR_SPIRV_TOOLS_H
#define AMBI_SPIRV_IR_SPIRV_TOOLS_H

#ifdef __cplusplus
#include <spirv-tools/libspirv.h>
extern "C" {
#else
#define kDefaultMaxIdBound __attribute__((weak)) kDefaultMaxIdBound
#include <spirv-tools/libspirv.h>
#undef kDefaultMaxIdBound
#endif

/* Calls that allocate go through these, which return SPV_ERROR_OUT_OF_MEMORY where the process would have ended. */

/* With the validator's limits lifted. `problem` gets the first line of its complaint, or "". */
spv_result_t spirv_tools_validate(const uint32_t *words, size_t count, char *problem, size_t problem_size);

spv_result_t spirv_tools_parse(const uint32_t *words, size_t count, spv_parsed_instruction_fn_t visit, void *user);

#ifdef __cplusplus
}
#endif

#endif
