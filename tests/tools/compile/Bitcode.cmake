# cmake -DCLANG=program -DLLVM_SPIRV=program -DINPUT=file.bc -DOUTPUT=file.spv -P Bitcode.cmake: LLVM bitcode to SPIR-V.
#
# Older versions of llvm-spirv stop at LLVM's `freeze`, which the optimiser emits for code as plain as `i / n` beside
# `i % n`. SPIR-V has no poison values for it to stop, so it can be replaced with a copy of its operand.
execute_process(COMMAND "${LLVM_SPIRV}" "${INPUT}" -o "${OUTPUT}" RESULT_VARIABLE failed ERROR_VARIABLE messages)

if(failed AND messages MATCHES " = freeze ")
    set(convert "${CLANG}" --target=spir64 -emit-llvm -Xclang -disable-llvm-passes -Wno-override-module)
    if(LLVM_SPIRV MATCHES "-15$")
        list(APPEND convert -Xclang -no-opaque-pointers)
    endif()
    execute_process(COMMAND ${convert} -S "${INPUT}" -o - OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX REPLACE "(\n  %[^ \n]+) = freeze ([^!\n]*[^!\n, ])" "\\1 = select i1 true, \\2, \\2" text "${text}")
    file(WRITE "${INPUT}.ll" "${text}")
    execute_process(COMMAND ${convert} -c "${INPUT}.ll" -o "${INPUT}" COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND "${LLVM_SPIRV}" "${INPUT}" -o "${OUTPUT}" RESULT_VARIABLE failed ERROR_VARIABLE messages)
endif()

if(failed)
    file(REMOVE "${OUTPUT}")
    message(FATAL_ERROR "${LLVM_SPIRV} failed (${failed}):\n${messages}")
endif()
