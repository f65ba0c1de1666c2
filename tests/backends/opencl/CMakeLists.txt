# What is particular to the OpenCL backend. The conformance suite covers the rest.

set(strict "OPENCL_LAYERS=$<TARGET_FILE:test-strict>")

ambi_add_suite(opencl backend.c target.c LIBRARIES test-fixture ambi-cl-target OpenCL)
add_dependencies(test-opencl test-strict)
ambi_add_test(opencl COMMAND test-opencl ENVIRONMENT ${strict} AMBI_BACKEND=opencl "POCL_DEVICES=basic basic"
              "AMBI_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")

ambi_add_test(conformance-opencl-strict COMMAND test-conformance --filter "@(image|queue)/*"
              ENVIRONMENT ${strict} AMBI_BACKEND=opencl)
