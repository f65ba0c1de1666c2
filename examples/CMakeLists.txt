set(kernels "${PROJECT_BINARY_DIR}/kernels")

# ambi_add_example(<name> <source>... [KERNELS <file> [EMBED]]): build/bin/example-<name>, its module in build/kernels.
function(ambi_add_example name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "KERNELS")
    add_executable(example-${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(example-${name} PRIVATE Ambi::ambi ambi-startup Threads::Threads m)
    if(arg_KERNELS)
        ambi_add_kernels(example-${name} ${arg_KERNELS} OUTPUT_DIRECTORY "${kernels}")
    endif()
endfunction()

ambi_add_example(saxpy saxpy.c KERNELS saxpy.cl)
target_compile_definitions(example-saxpy PRIVATE "SAXPY_SPV=\"${kernels}/saxpy.spv\"")

ambi_add_example(demo demo.c KERNELS demo.cl)
target_compile_definitions(example-demo PRIVATE "DEMO_SPV=\"${kernels}/demo.spv\"")

ambi_add_example(matrix matrix.cpp KERNELS matrix.cl EMBED)
set_target_properties(example-matrix PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)

ambi_add_example(multi-device multi_device.c KERNELS multi_device.cl EMBED)

ambi_add_example(normalize normalize.c)

ambi_add_example(omp omp/main.c omp/pursuit.c KERNELS omp/omp.cl EMBED)

ambi_add_example(solver solver/main.c solver/equations.c KERNELS solver/solver.cl EMBED)

ambi_add_example(decoder decoder/main.c decoder/model.c KERNELS decoder/decoder.cl EMBED)

ambi_add_example(hgemm hgemm/main.c KERNELS hgemm/hgemm.cl EMBED)

if(AMBI_COMPILES_CUDA)
    ambi_add_example(tree tree/main.c KERNELS tree/tree.cu EMBED)
endif()

set(ZLIB_USE_STATIC_LIBS ${WIN32})
find_package(ZLIB)
if(ZLIB_FOUND)
    ambi_add_example(cnn cnn/main.c cnn/dataset.c cnn/network.c KERNELS cnn/cnn.cl EMBED)
    target_link_libraries(example-cnn PRIVATE ZLIB::ZLIB)
    find_package(MPI QUIET COMPONENTS C)
    set_property(TARGET example-cnn PROPERTY MPI_RUN "")
    if(MPI_C_FOUND)
        set_property(TARGET example-cnn PROPERTY MPI_RUN "${MPIEXEC_EXECUTABLE}")
        target_link_libraries(example-cnn PRIVATE MPI::MPI_C)
        target_compile_definitions(example-cnn PRIVATE WITH_MPI)
    endif()
endif()
