set(AMBI_TEST_DRIVERS "$ENV{HOME}/.cache/ambi-dev" CACHE PATH
    "Holds the conda-forge environments `pocl` and `level-zero`, which tools/dev installs")
if(WIN32) # Wine's OpenCL takes no SPIR-V, so those are of no use
    set(AMBI_TEST_DRIVERS "")
    set(AMBI_REQUIRE_ALL_PATHS OFF)
endif()

# Folders for OCL_ICD_VENDORS that hold one driver each, so that no test depends on what else is installed.
set(AMBI_TEST_VENDORS "${PROJECT_BINARY_DIR}/vendors")
file(WRITE "${AMBI_TEST_VENDORS}/pocl/pocl.icd" "libpocl.so.2\n")
file(WRITE "${AMBI_TEST_VENDORS}/pocl-native/pocl.icd" "${AMBI_TEST_DRIVERS}/pocl/lib/libpocl.so.2\n")

# These conformance suites spend their time in the driver's compiler, so they run once on each path. The others are repeated
# under the sanitizers and for each of the simulator's devices.
set(AMBI_TEST_KERNEL_SUITES "@(bounds/*|copies/*|integers/*|math/*|matrices/*|warps/*)")
string(REPLACE @ ! AMBI_TEST_API_SUITES "${AMBI_TEST_KERNEL_SUITES}")

include(tools/compile/ByHand.cmake)
include(Labels.cmake)

set(sanitizer_launcher "")
if(AMBI_SANITIZER)
    set(sanitizer_launcher "${CMAKE_CURRENT_SOURCE_DIR}/support/sanitizers/run")
endif()

# ambi_add_suite(<name> <source>... [LIBRARIES <target>...]): the Criterion program build/bin/test-<name>.
function(ambi_add_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
    add_executable(test-${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(test-${name} PRIVATE test-runner Threads::Threads m ${arg_LIBRARIES})
endfunction()

# ambi_add_test(<name> COMMAND <word>... [ENVIRONMENT <variable=value>...]): a CTest entry that sees Debian's PoCL
# alone and none of the user's Ambi settings, unless ENVIRONMENT says otherwise.
function(ambi_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
    list(POP_FRONT arg_COMMAND program)
    if(sanitizer_launcher AND TARGET ${program})
        set(program $<TARGET_FILE:${program}>)
    endif()
    add_test(NAME ${name} COMMAND ${sanitizer_launcher} ${program} ${arg_COMMAND})
    label_test(${name})
    set(defaults "OCL_ICD_VENDORS=${AMBI_TEST_VENDORS}/pocl" AMBI_BACKEND= AMBI_DEVICE= AMBI_SPIRV= AMBI_LOG=
                 AMBI_CACHE=off)
    if(WIN32 AND NOT "AMBI_BACKEND=level_zero" IN_LIST arg_ENVIRONMENT) # Wine's OpenCL has no SVM
        list(APPEND defaults AMBI_TEST_NO_ADDRESSES=1)
    endif()
    set_property(TEST ${name} PROPERTY ENVIRONMENT ${defaults} ${arg_ENVIRONMENT})
    set_property(TEST ${name} PROPERTY TIMEOUT 900)
endfunction()

# ambi_run_in_windows_ci(<test> <target>...): for Windows, CI builds only the target windows-ci, and runs only the tests with
# the label `ci`. This adds to both. Call it in the test's own folder.
function(ambi_run_in_windows_ci name)
    if(WIN32)
        set_property(TEST ${name} APPEND PROPERTY LABELS ci)
        add_dependencies(windows-ci ${ARGN})
    endif()
endfunction()

if(WIN32)
    add_custom_target(windows-ci)
    add_subdirectory(support/windows)
else()
    pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
    add_library(test-runner ALIAS PkgConfig::CRITERION)
endif()

foreach(folder IN ITEMS support fakes/simulator conformance unit/spirv unit/fusion unit/stages unit/expression)
    add_subdirectory(${folder})
endforeach()

if(WIN32)
    foreach(folder IN ITEMS unit/windows tools/cli/windows release/windows)
        add_subdirectory(${folder})
    endforeach()
endif()

# The rest need drivers, loaders and tools that Debian has only for this machine.
if(CMAKE_CROSSCOMPILING)
    return()
endif()

foreach(folder IN ITEMS
        support/tour support/sanitizers fakes/i915 fakes/opencl unit/runtime backends/level_zero backends/opencl
        tools/compile tools/layer tools/cli tools/bench stress/generator stress/faults stress/threads stress/fuzz
        cuda producers release/system release/compatibility release/manual release/package)
    add_subdirectory(${folder})
endforeach()
