# All but the cases and the command line; the tests link it too.
add_library(ambi-bench-harness STATIC
    harness/contest.c harness/entry.c harness/host.c harness/session.c harness/statistics.c harness/verify.c
    report/cells.c report/chart.c report/pages.c report/results.c report/table.c
    runners/ambi.c runners/clblast.c runners/level_zero.c runners/opencl.c runners/runner.c runners/staged.c
    runners/team.c)
target_link_libraries(ambi-bench-harness PUBLIC Ambi::ambi ambi-tool-support Threads::Threads ${CMAKE_DL_LIBS} m)
include(Programs.cmake)

add_library(ambi-bench-cases STATIC
    cases/cases.c cases/expressions.c cases/fused.c cases/grids.c cases/load.c cases/memory.c cases/omp.c
    cases/overheads.c cases/primitives.c cases/science.c cases/sgemm.c cases/stream.c cases/transfers.c
    ../examples/omp/pursuit.c)
target_link_libraries(ambi-bench-cases PUBLIC ambi-bench-harness)
ambi_add_kernels(ambi-bench-cases ../examples/omp/omp.cl EMBED)

add_executable(ambi-bench main.c options.c suite.c)
target_link_libraries(ambi-bench PRIVATE ambi-bench-cases)

# The CUDA baselines are a plug-in beside libambi, where ambi-bench's run path finds it.
find_program(AMBI_NVCC nvcc PATHS /usr/local/cuda/bin DOC "Builds ambi-bench's CUDA baselines; OFF leaves them out")
set(AMBI_CUDA_ARCHITECTURE "" CACHE STRING "nvcc's -arch for those baselines; empty: this machine's GPU, or sm_90")
if(AMBI_NVCC)
    set(architecture "${AMBI_CUDA_ARCHITECTURE}")
    if(NOT architecture AND EXISTS /dev/nvidiactl)
        set(architecture native)
    elseif(NOT architecture)
        set(architecture sm_90)
    endif()
    set(plug_in "${PROJECT_BINARY_DIR}/lib/libambi-bench-cuda.so")
    add_custom_command(OUTPUT "${plug_in}"
                       COMMAND "${AMBI_NVCC}" -std=c++20 -O2 -arch=${architecture} -shared -Xcompiler -fPIC
                               "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/include" -MD -MF "${plug_in}.d"
                               "${CMAKE_CURRENT_SOURCE_DIR}/runners/cuda.cu" -lcublas -o "${plug_in}"
                       DEPENDS runners/cuda.cu DEPFILE "${plug_in}.d" COMMENT "Building the CUDA baselines" VERBATIM)
    add_custom_target(ambi-bench-cuda DEPENDS "${plug_in}")
    add_dependencies(ambi-bench ambi-bench-cuda)
endif()

# So is ViennaCL, which is C++ and takes long to compile.
find_path(AMBI_VIENNACL_INCLUDE viennacl/vector.hpp DOC "For ambi-bench's ViennaCL baselines; OFF leaves them out")
find_library(AMBI_OPENCL_LIBRARY OpenCL)
if(AMBI_VIENNACL_INCLUDE AND AMBI_OPENCL_LIBRARY)
    add_library(ambi-bench-viennacl MODULE runners/viennacl.cpp)
    set_target_properties(ambi-bench-viennacl PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
    target_compile_options(ambi-bench-viennacl PRIVATE -g0 "$<$<BOOL:${AMBI_SANITIZER}>:-O0;-fno-sanitize=all>")
    target_include_directories(ambi-bench-viennacl SYSTEM PRIVATE "${AMBI_VIENNACL_INCLUDE}")
    target_link_libraries(ambi-bench-viennacl PRIVATE "${AMBI_OPENCL_LIBRARY}")
    add_dependencies(ambi-bench ambi-bench-viennacl) # they share the layout of a runner
endif()
