# What a Windows user receives, under Wine.
if(NOT CMAKE_CROSSCOMPILING)
    return()
endif()

set(arguments "${PROJECT_SOURCE_DIR}" "${CMAKE_CROSSCOMPILING_EMULATOR}")
ambi_add_test(windows-headers COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/headers" ${arguments})
ambi_run_in_windows_ci(windows-headers ambi)

if(AMBI_INSTALL)
    ambi_add_test(windows-zip COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/zip" ${arguments} "${PROJECT_BINARY_DIR}")
    ambi_run_in_windows_ci(windows-zip ambi ambi-static ambi-command ambi-compile ambi-link ambi-msvc-import)
endif()

if(NOT TARGET ambi-bench)
    return()
endif()

# These programs check their own results.
ambi_add_test(windows-bench COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/bench" ${arguments} $<TARGET_FILE:ambi-bench>)
foreach(line IN ITEMS saxpy demo normalize matrix "multi-device 1000000" "omp 8" "solver 15" "decoder 3" "hgemm 256"
                      "tree 2000" "cnn --steps=40 --batch 16 --tests 200 --accuracy 40")
    separate_arguments(words UNIX_COMMAND "example-${line}")
    list(GET words 0 program)
    ambi_add_test(windows-${program} COMMAND ${words})
endforeach()
# Wine's OpenCL gives no addresses, so this one gets as far as asking for one.
set_property(TEST windows-example-tree PROPERTY PASS_REGULAR_EXPRESSION "no lasting address")
