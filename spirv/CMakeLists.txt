add_library(ambi-spirv STATIC
    module.c names.c reflect.c spirv_tools.cpp
    expression/functions.c expression/kernels.c expression/literals.c expression/operators.c expression/parse.c
    expression/reductions.c expression/tokens.c expression/values.c
    fusion/accesses.c fusion/bulk.c fusion/cells.c fusion/evaluate.c fusion/flatten.c fusion/formulas.c
    fusion/forward.c fusion/merge.c fusion/overlap.c fusion/paths.c fusion/plan.c fusion/summary.c fusion/traits.c
    ir/addresses.c ir/arena.c ir/blocks.c ir/builder.c ir/calls.c ir/check.c ir/check_operands.c ir/clone.c ir/fold.c
    ir/gates.c ir/ir.c ir/loops.c ir/ops.c ir/types.c
    passes/binary.c passes/built_ins.c passes/carried.c passes/choices.c passes/copies.c passes/edge_values.c
    passes/expand.c passes/float_atomics.c passes/generic.c passes/grow.c passes/half.c passes/intel.c passes/kernels.c
    passes/lanes.c passes/launch.c passes/llvm_helpers.c passes/nvidia.c passes/pad.c passes/pass_down.c passes/pipeline.c passes/pocl.c
    passes/private_atomics.c passes/promote.c passes/retype.c passes/simplify.c passes/state.c passes/sub_groups.c
    passes/support.c passes/tag.c passes/widen.c passes/work_groups.c
    print/atomics.c print/functions.c print/groups.c print/images.c print/instructions.c print/limits.c print/memory.c
    print/printf.c print/program.c print/ptx.c print/text.c print/types.c print/values.c
    read/constructors.c read/declarations.c read/decorations.c read/functions.c read/identify.c read/library.c
    read/module.c read/operands.c read/words.c
    write/declarations.c write/functions.c write/module.c write/validate.c write/words.c)

# A parent project's options reach this file too, and may be meant for C, or for C++ without exceptions.
if(NOT PROJECT_IS_TOP_LEVEL)
    set_source_files_properties(spirv_tools.cpp PROPERTIES COMPILE_OPTIONS "-std=c++11;-fexceptions;-w;-Wno-error")
endif()

# A static libstdc++ cannot clash with the one that a driver brings.
target_link_libraries(ambi-spirv PUBLIC "${AMBI_SPIRV_TOOLS_LIBRARY}" -l:libstdc++.a m)
