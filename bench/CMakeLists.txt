# All but the cases and the command line; the tests link it too.
add_library(ambi-bench-harness STATIC
    harness/contest.c harness/entry.c harness/host.c harness/session.c harness/statistics.c harness/verify.c
    harness/system_${AMBI_SYSTEM}.c
    report/cells.c report/chart.c report/pages.c report/results.c report/table.c
    runners/ambi.c runners/clblast.c runners/level_zero.c runners/opencl.c runners/runner.c runners/staged.c
    runners/team.c)
target_link_libraries(ambi-bench-harness PUBLIC Ambi::ambi ambi-tool-support Threads::Threads ${CMAKE_DL_LIBS} m
                      $<$<PLATFORM_ID:Windows>:shlwapi>)
include(Programs.cmake)

add_library(ambi-bench-cases STATIC
    cases/cases.c cases/cnn.c cases/decoder.c cases/expressions.c cases/fused.c cases/grids.c cases/load.c
    cases/memory.c cases/omp.c cases/overheads.c cases/primitives.c cases/production.c cases/checked.c
    cases/science.c cases/sgemm.c cases/solver.c
    cases/stream.c cases/transfers.c ../examples/decoder/model.c ../examples/omp/pursuit.c
    ../examples/solver/equations.c)
target_include_directories(ambi-bench-cases PRIVATE "${kernel_directory}")
target_link_libraries(ambi-bench-cases PUBLIC ambi-bench-harness)

add_executable(ambi-bench main.c options.c suite.c)
target_link_libraries(ambi-bench PRIVATE ambi-bench-cases)

if(WIN32)
    return()
endif()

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
    set(objects "")
    foreach(name IN ITEMS libraries opencl_kernels runner workloads)
        set(object "${CMAKE_CURRENT_BINARY_DIR}/cuda_${name}.o")
        add_custom_command(OUTPUT "${object}"
                           COMMAND "${AMBI_NVCC}" -std=c++20 -O3 -arch=${architecture} -Xcompiler -fPIC
                                   "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/include" -MD -MF "${object}.d"
                                   -c "${CMAKE_CURRENT_SOURCE_DIR}/runners/cuda/${name}.cu" -o "${object}"
                           DEPENDS runners/cuda/${name}.cu DEPFILE "${object}.d" COMMENT "Compiling ${name}.cu" VERBATIM)
        list(APPEND objects "${object}")
    endforeach()
    set(plug_in "${PROJECT_BINARY_DIR}/lib/libambi-bench-cuda.so")
    add_custom_command(OUTPUT "${plug_in}"
                       COMMAND "${AMBI_NVCC}" -arch=${architecture} -shared ${objects} -lcublas -o "${plug_in}"
                       DEPENDS ${objects} COMMENT "Linking the CUDA baselines" VERBATIM)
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
