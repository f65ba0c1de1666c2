# Cases in tables leave out the fields that they do not need.
add_compile_options(-Wno-missing-field-initializers)

# The modules that both suites embed, each as <name>_<producer>_<level>.
add_library(spirv-test-support OBJECT assemble.c)
target_link_libraries(spirv-test-support PUBLIC ambi-spirv)
set(modules "${CMAKE_CURRENT_BINARY_DIR}/modules")
target_include_directories(spirv-test-support SYSTEM PUBLIC "${modules}")

function(embed_modules producer level)
    string(REPLACE llvm llvm-spirv program ${producer})
    foreach(file IN LISTS ARGN)
        set(language -cl-std=CL2.0)
        if(file MATCHES "classic|signatures|speak|clcpp$")
            set(language "")
        endif()
        add_kernels_by_hand(spirv-test-support kernels/${file} PRODUCER ${program} SUFFIX _${producer}_${level}
                            OUTPUT_DIRECTORY "${modules}" OPTIONS -${level} ${language})
    endforeach()
endfunction()
embed_modules(llvm O0 features.cl generic.cl objects.clcpp signatures.cl)
embed_modules(llvm O2 classic.cl generic.cl groups.cl halves.cl lanes.cl signatures.cl spaces.cl speak.cl)
embed_modules(clang O0 classic.cl signatures.cl)
embed_modules(clang O2 features.cl generic.cl groups.cl signatures.cl)
add_kernels_by_hand(spirv-test-support kernels/lanes.cl PRODUCER llvm-spirv SUFFIX _8 OUTPUT_DIRECTORY "${modules}"
                    OPTIONS -cl-std=CL2.0 -DSIZE=8)

ambi_add_suite(spirv shapes.c pure/faults.c pure/ir.c pure/isolation.c pure/limits.c pure/link.c pure/output.c
               pure/pure.c pure/reading.c pure/reflection.c pure/robustness.c pure/validation.c
               pure/decorations.c pure/math.c pure/matrices.c
               LIBRARIES spirv-test-support test-system)
ambi_add_kernels(test-spirv kernels/hints.cl EMBED PRODUCER llvm-spirv)
ambi_add_kernels(test-spirv ../../conformance/copies.cu EMBED)
ambi_add_kernels(test-spirv kernels/hints.cl EMBED PRODUCER clang SUFFIX _clang)
ambi_add_kernels(test-spirv kernels/math.cl EMBED PRODUCER llvm-spirv SUFFIX _llvm OPTIONS -cl-fast-relaxed-math)
ambi_add_kernels(test-spirv kernels/math.cl EMBED PRODUCER clang SUFFIX _clang OPTIONS -cl-fast-relaxed-math)
ambi_add_kernels(test-spirv kernels/math.cl EMBED PRODUCER clang SUFFIX _library OPTIONS -DLIBRARY)
ambi_add_kernels(test-spirv kernels/math.cu EMBED SUFFIX _cuda)
ambi_add_kernels(test-spirv kernels/math.cu EMBED SUFFIX _cuda_fast OPTIONS --use_fast_math)
ambi_add_kernels(test-spirv ../../conformance/matrices/matrices.cl ../../conformance/matrices/locals.cl
                 ../../conformance/matrices/matrices_khr.spvasm EMBED)
ambi_add_kernels(test-spirv ../../backends/level_zero/awkward.spvasm EMBED)
add_kernels_by_hand(test-spirv ../../support/kernels/values.cl PRODUCER clang SUFFIX _clang_O2 OPTIONS -O2)
target_link_options(test-spirv PRIVATE -Wl,--wrap=calloc)
# With no driver, no leak is excused: this is where one in the use of SPIRV-Tools shows.
ambi_add_test(spirv COMMAND test-spirv --timeout 300 ENVIRONMENT LSAN_OPTIONS=suppressions=/dev/null)

ambi_add_suite(spirv-device
    device/compiled.c device/device.c device/groups.c device/halves.c device/loops.c device/operations.c
    device/constructs.c device/programs.c device/tangles.c
    LIBRARIES spirv-test-support ambi-cl-target OpenCL)
ambi_add_test(spirv-translated COMMAND test-spirv-device --timeout 300)
if(EXISTS "${AMBI_TEST_DRIVERS}/pocl" OR AMBI_REQUIRE_ALL_PATHS)
    set(modern_driver "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
    ambi_add_test(spirv-written COMMAND test-spirv-device --timeout 300 ENVIRONMENT ${modern_driver} AMBI_SPIRV=native)
    ambi_add_test(spirv-own-sub-groups COMMAND test-spirv-device --timeout 300 --filter groups/*
                  ENVIRONMENT ${modern_driver})
endif()

if(WIN32)
    target_link_options(test-spirv PRIVATE LINKER:--stack,524288) # as cap_resources() has it on Linux
else()
    add_executable(spirv-scale scale.c shapes.c)
    target_link_libraries(spirv-scale PRIVATE spirv-test-support)
endif()
