if(NOT TARGET ambi-command OR NOT TARGET example-saxpy)
    return()
endif()

add_library(fake-faulty SHARED fakes/driver.c)
target_compile_definitions(fake-faulty PRIVATE CAN_FAIL=1)
add_library(fake-needy MODULE fakes/driver.c)
target_compile_definitions(fake-needy PRIVATE CAN_FAIL=0)
target_link_libraries(fake-needy PRIVATE -Wl,--no-as-needed fake-faulty)
add_library(fake-hide MODULE fakes/hide.c)
foreach(fake IN ITEMS faulty needy hide)
    set_target_properties(fake-${fake} PROPERTIES OUTPUT_NAME ${fake}
                          LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/fakes")
    target_compile_options(fake-${fake} PRIVATE -fno-sanitize=all)
    target_link_options(fake-${fake} PRIVATE -fno-sanitize=all)
endforeach()

configure_file("${PROJECT_SOURCE_DIR}/examples/saxpy.c" saxpy.cpp COPYONLY)
add_executable(test-saxpy-cxx "${CMAKE_CURRENT_BINARY_DIR}/saxpy.cpp")
set_target_properties(test-saxpy-cxx PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(test-saxpy-cxx PRIVATE Ambi::ambi)
target_compile_options(test-saxpy-cxx PRIVATE -pedantic-errors)
target_compile_options(example-saxpy PRIVATE -pedantic-errors)

get_target_property(mpi_run example-cnn MPI_RUN)
if(AMBI_REQUIRE_ALL_PATHS AND NOT mpi_run)
    message(FATAL_ERROR "AMBI_REQUIRE_ALL_PATHS: example-cnn needs Open MPI (Debian: libopenmpi-dev openmpi-bin)")
endif()

ambi_add_suite(cli findings.c shell.c compile_test.c consumer_test.c cuda_test.c data_test.c doctor_test.c examples_test.c
               link_test.c module_test.c numbers_test.c recognise_test.c run_test.c
               temporary_test.c usage_test.c "${PROJECT_SOURCE_DIR}/tools/cli/numbers.c"
               "${PROJECT_SOURCE_DIR}/tools/cli/recognise.c" LIBRARIES Ambi::ambi ambi-spirv ambi-tool-support)
ambi_add_kernels(test-cli kernels.cl constants.spvasm unrunnable.spvasm OUTPUT_DIRECTORY modules)
if(NOT CMAKE_CROSSCOMPILING) # which needs an ambi for the machine that does the building
    ambi_add_kernels(test-cli linked/main.cl linked/library.cl LINK linked OUTPUT_DIRECTORY modules)
endif()
target_compile_definitions(test-cli PRIVATE
    "BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\"" "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"" "MPI_RUN=\"${mpi_run}\""
    "CLANG=\"${AMBI_LLVM_SPIRV_CLANG}\"" "CMAKE=\"${CMAKE_COMMAND}\"" "GENERATOR=\"${CMAKE_GENERATOR}\""
    "LLVM_SPIRV=\"${AMBI_LLVM_SPIRV}\""
    "PROGRAM_FOLDER=\"$<TARGET_FILE_DIR:ambi-command>\"" UNDER_WINE=0 "C_FLAGS=\"${CMAKE_C_FLAGS}\"")
add_dependencies(test-cli ambi-command ambi-ze-sim fake-faulty fake-needy fake-hide test-saxpy-cxx example-cnn
                 example-decoder example-demo example-matrix example-multi-device example-normalize example-omp
                 example-hgemm example-saxpy example-solver example-tree)

if(EXISTS "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2")
    ambi_add_test(cli-tree-native COMMAND example-tree 2000
                  ENVIRONMENT AMBI_BACKEND=opencl AMBI_SPIRV=native "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl-native")
endif()

# PoCL would otherwise compile a kernel again for each size of group.
foreach(suite IN ITEMS usage compile cuda link devices module numbers recognise run data temporary doctor consumer examples)
    ambi_add_test(cli-${suite} COMMAND test-cli --jobs 1 --filter "${suite}/*"
                  ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
endforeach()
