#include "tests/unit/fusion/builds.h"

#include "modelled-clang-O0.spv.h"
#include "modelled-clang-O2.spv.h"
#include "modelled-clang.spv.h"
#include "modelled-llvm-spirv-O0.spv.h"
#include "modelled-llvm-spirv-O2.spv.h"
#include "modelled-llvm-spirv.spv.h"

#define BUILD(name)                                                                                                    \
    { #name, modelled_##name##_spv, modelled_##name##_spv_size }

build modelled_build(size_t index) {
    const build all[BUILDS] = {BUILD(llvm_spirv), BUILD(clang),         BUILD(llvm_spirv_O2),
                               BUILD(clang_O2),   BUILD(llvm_spirv_O0), BUILD(clang_O0)};
    return all[index];
}
