# In the order of their layers: each folder uses only those above it.
add_library(ambi-spirv STATIC
    ir/arena.c ir/blocks.c ir/builder.c ir/calls.c ir/check.c ir/check_operands.c ir/clone.c ir/fold.c ir/ir.c ir/ops.c
    ir/retype.c ir/spirv_tools.cpp ir/table.c ir/text.c ir/type_names.c ir/types.c
    analysis/addresses.c analysis/divergence.c analysis/entries.c analysis/loops.c analysis/math_modes.c
    analysis/alignment.c analysis/reflect.c
    read/constructors.c read/declarations.c read/decorations.c read/functions.c read/identify.c read/libc.c
    read/libm.c read/library.c read/module.c read/operands.c read/specialization.c read/symbols.c
    read/function_pointers.c read/plain_c.c read/unknown.c read/words.c
    link/link.c link/signatures.c
    write/declarations.c write/functions.c write/module.c write/validate.c write/words.c
    print/atomics.c print/dump.c print/functions.c print/groups.c print/images.c print/instructions.c print/limits.c
    print/memory.c print/printf.c print/program.c print/text.c print/types.c print/values.c
    passes/opt/assumptions.c passes/opt/demote.c passes/opt/one_barrier.c passes/opt/promote.c passes/opt/saving.c
    passes/opt/simplify.c
    passes/repair/float_modes.c passes/repair/copies.c passes/repair/image_choices.c passes/repair/kernels.c
    passes/repair/llvm_helpers.c passes/repair/local_alignment.c passes/repair/odd_vectors.c passes/repair/odd_widths.c
    passes/repair/formats.c passes/repair/pointer_arrays.c passes/repair/strings.c passes/repair/traps.c
    passes/repair/nested_calls.c
    passes/lower/built_ins.c passes/lower/doubles.c passes/lower/edge_values.c passes/lower/expand.c
    passes/lower/float_atomics.c passes/lower/half.c
    passes/lower/older_spirv.c passes/lower/private_atomics.c passes/lower/refusals.c
    passes/lower/division.c
    passes/generic/resolve.c passes/generic/stored.c passes/generic/tags.c
    passes/groups/combine.c passes/groups/copies.c passes/groups/emulation.c passes/groups/expand.c
    passes/groups/lanes.c passes/groups/reliance.c
    passes/groups/sizes.c passes/groups/stops.c passes/groups/sub_groups.c passes/groups/turns.c passes/groups/warps.c
    passes/groups/work_groups.c
    passes/matrices/form.c passes/matrices/fragments.c passes/matrices/multiply.c passes/matrices/transfers.c
    passes/matrices/values.c
    passes/abi/dynamic_locals.c passes/abi/locals.c
    passes/abi/hidden.c passes/abi/launch.c passes/abi/linkable.c passes/abi/names.c passes/abi/pass_down.c
    passes/abi/kernel_faults.c passes/abi/setup.c passes/abi/variables.c
    passes/bounds/accesses.c passes/bounds/checks.c passes/bounds/look_up.c passes/bounds/origins.c
    passes/bounds/report.c passes/bounds/searches.c
    drivers/compilers.c drivers/denormals.c drivers/library.c drivers/loop_entries.c drivers/loop_variables.c
    drivers/null_address.c drivers/parting.c drivers/uniform.c drivers/workarounds.c
    drivers/intel/edges.c drivers/intel/instructions.c drivers/intel/library.c drivers/intel/matrices.c
    drivers/intel/vectoriser.c
    drivers/mesa/images.c drivers/mesa/instructions.c drivers/mesa/libclc.c drivers/mesa/loads.c
    drivers/mesa/parameters.c drivers/mesa/tiny_numbers.c
    drivers/nvidia/arithmetic.c drivers/nvidia/atomics.c drivers/nvidia/locals.c drivers/nvidia/matrices.c
    drivers/nvidia/loops.c drivers/nvidia/print.c drivers/nvidia/registers.c drivers/nvidia/teams.c
    drivers/nvidia/tiles.c drivers/nvidia/warp.c
    drivers/pocl/arguments.c drivers/pocl/barriers.c drivers/pocl/comparisons.c drivers/pocl/early_returns.c
    drivers/pocl/endless.c drivers/pocl/extremes.c drivers/pocl/ids.c drivers/pocl/locals.c drivers/pocl/loops.c
    drivers/pocl/magnitudes.c drivers/pocl/reloads.c
    copy_kernel.c module.c pipeline.c turn_kernel.c
    fusion/accesses.c fusion/demands.c fusion/eligibility.c fusion/evaluate.c fusion/flatten.c fusion/formulas.c
    fusion/forward.c fusion/fuse.c fusion/loops.c fusion/overlap.c fusion/paths.c fusion/plan.c
    fusion/register_copies.c fusion/rounding.c fusion/summary.c
    stages/bodies.c stages/dependences.c stages/kernel.c stages/meeting.c stages/placement.c stages/replicas.c
    stages/schedule.c stages/table.c stages/table_reader.c stages/unrolled.c
    expression/functions.c expression/kernels.c expression/literals.c expression/operators.c expression/parse.c
    expression/reductions.c expression/tokens.c expression/values.c
    fusion/coverage.c)

# A parent project's options reach this file too, and may be meant for C, or for C++ without exceptions.
if(NOT PROJECT_IS_TOP_LEVEL)
    set_source_files_properties(ir/spirv_tools.cpp PROPERTIES COMPILE_OPTIONS "-std=c++11;-fexceptions;-w;-Wno-error")
endif()

# A static C++ library cannot clash with the one that a driver brings.
target_link_libraries(ambi-spirv PUBLIC "${AMBI_SPIRV_TOOLS_LIBRARY}" -l:lib${AMBI_CXX_LIBRARY}.a m)
