# Fuzz targets. They are quick tests in an ordinary build, and libFuzzer programs in the one that `tools/dev fuzz` makes.
option(AMBI_LIBFUZZER "Link the fuzz targets with libFuzzer (tools/dev fuzz has the compiler and its flags)" OFF)

add_library(fuzz-common OBJECT fuzz.c)
add_library(fuzz-engine-quick OBJECT quick.c)
add_library(fuzz-engine-libfuzzer OBJECT libfuzzer.c)
target_link_options(fuzz-engine-libfuzzer INTERFACE -fsanitize=fuzzer)
if(NOT AMBI_LIBFUZZER)
    add_library(fuzz-engine ALIAS fuzz-engine-quick)
else()
    add_library(fuzz-engine ALIAS fuzz-engine-libfuzzer)
    target_link_options(ambi-cl-layer PRIVATE LINKER:-z,undefs) # clang links its sanitizers into programs only
    # The way through a target's own checks is not coverage.
    file(GLOB own_sources *.c)
    set_source_files_properties(${own_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()

# add_fuzz_target(<name> <source of the product>... [LIBRARIES <target>...]): build/bin/fuzz-<name>, from <name>.c.
function(add_fuzz_target name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
    list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND "${PROJECT_SOURCE_DIR}/")
    add_executable(fuzz-${name} ${name}.c ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(fuzz-${name} PRIVATE fuzz-common fuzz-engine ${arg_LIBRARIES})
    if(NOT AMBI_LIBFUZZER)
        ambi_add_test(fuzz-${name} COMMAND fuzz-${name})
    endif()
endfunction()

# ---- The library ----

add_library(fuzz-damage OBJECT damage.c)
set(seeds "${CMAKE_CURRENT_BINARY_DIR}/seeds")
target_include_directories(fuzz-damage SYSTEM PUBLIC "${seeds}")
ambi_add_kernels(fuzz-damage seeds/constants.spvasm seeds/exports.spvasm seeds/imports.spvasm EMBED
                 OUTPUT_DIRECTORY "${seeds}")

add_fuzz_target(module LIBRARIES fuzz-damage ambi-spirv)
add_dependencies(fuzz-module spirv-test-support)
target_compile_definitions(fuzz-module PRIVATE "OWN_SEEDS=\"${seeds}\""
                                               "COMPILED_SEEDS=\"${PROJECT_BINARY_DIR}/tests/unit/spirv/modules\"")
add_fuzz_target(link LIBRARIES fuzz-damage ambi-spirv)
add_fuzz_target(fusion LIBRARIES fuzz-damage ambi-spirv)
add_dependencies(fuzz-fusion test-fusion-models)
target_compile_definitions(fuzz-fusion PRIVATE "COMPILED_SEEDS=\"${PROJECT_BINARY_DIR}/tests/unit/fusion/kernels\"")
add_fuzz_target(expression LIBRARIES ambi-spirv)

# From an archive, a target takes only the files that it calls.
add_library(fuzz-runtime STATIC $<TARGET_OBJECTS:ambi-backends> $<TARGET_OBJECTS:ambi-base>)
target_link_libraries(fuzz-runtime PUBLIC ambi-runtime ambi-spirv Threads::Threads ${CMAKE_DL_LIBS})
add_fuzz_target(selector LIBRARIES fuzz-runtime)
add_fuzz_target(cache LIBRARIES fuzz-runtime)

# ---- The layer ----

add_fuzz_target(envelope LIBRARIES fuzz-damage ambi-spirv ambi-cl-target Threads::Threads)
target_sources(fuzz-envelope PRIVATE $<TARGET_OBJECTS:ambi-cl-layer>)
add_fuzz_target(options tools/layer/options.c)

# ---- The commands ----

add_library(fuzz-failure OBJECT failure.c)
target_link_libraries(fuzz-failure PUBLIC ambi-tool-support m)
target_link_options(fuzz-failure INTERFACE
                    LINKER:--wrap=fail,--wrap=fail_usage,--wrap=allocate,--wrap=format_text,--wrap=free)
find_package(EXPAT REQUIRED)

add_fuzz_target(argument tools/cli/arguments.c tools/cli/npy.c tools/cli/numbers.c LIBRARIES ambi-spirv fuzz-failure)
add_fuzz_target(npy tools/cli/npy.c LIBRARIES ambi-tool-support)
add_fuzz_target(trace tools/cli/report/advice.c tools/cli/report/report.c tools/cli/report/summary.c
                LIBRARIES fuzz-failure)
add_fuzz_target(results bench/report/cells.c bench/report/chart.c bench/report/pages.c bench/report/results.c
                bench/report/table.c LIBRARIES fuzz-failure EXPAT::EXPAT)
