# What is particular to the OpenCL backend. The conformance suite covers the rest.

set(strict "OPENCL_LAYERS=$<TARGET_FILE:test-strict>")

ambi_add_suite(opencl backend.c target.c LIBRARIES test-fixture ambi-cl-target OpenCL)
add_dependencies(test-opencl test-strict)
ambi_add_test(opencl COMMAND test-opencl ENVIRONMENT ${strict} AMBI_BACKEND=opencl "POCL_DEVICES=basic basic"
              "AMBI_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")

ambi_add_test(conformance-opencl-strict COMMAND test-conformance --filter "@(image|queue)/*"
              ENVIRONMENT ${strict} AMBI_BACKEND=opencl)

# ---- PoCL in the guise of other drivers ----

set(impostor "OPENCL_LAYERS=$<TARGET_FILE:test-impostor>" AMBI_BACKEND=opencl)

ambi_add_suite(opencl-vendors vendors.c LIBRARIES test-fixture OpenCL ${CMAKE_DL_LIBS})
ambi_add_kernels(test-opencl-vendors vendors.cl EMBED)
add_dependencies(test-opencl-vendors test-impostor)
ambi_add_test(opencl-vendors COMMAND test-opencl-vendors
              ENVIRONMENT ${impostor} "AMBI_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/vendors-cache"
                          "AMBI_TEST_COMPILER=${CMAKE_CURRENT_BINARY_DIR}/libamd_comgr.so")

if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
    ambi_add_test(opencl-device-addresses COMMAND test-opencl-vendors --filter "rusticl/*@(pointers|address)*"
                  ENVIRONMENT ${impostor} "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
endif()

# The cases that Rusticl's faults bear on. The older one is a CPU, so it gets the cures for llvmpipe too.
ambi_add_test(conformance-like-old-rusticl COMMAND test-conformance
              --filter "@(transfer/*box*|launch/clang_optimised|values/@(idioms|a_load|a_struct|mathematics)*)"
              ENVIRONMENT ${impostor} AMBI_IMPOSTOR=old-rusticl)

# As AMD's, the driver gets none of the options.
ambi_add_test(conformance-without-math-options COMMAND test-conformance --filter "math/@(denormals|a_graph)*"
              ENVIRONMENT ${impostor} AMBI_IMPOSTOR=amd)
