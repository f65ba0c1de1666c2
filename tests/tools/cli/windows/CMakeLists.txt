# The command's suite for Windows. Its cases type command lines into sh, so it is built for this machine, where `ambi`
# is a script that has Wine run ambi.exe.
if(NOT TARGET ambi-command)
    return()
endif()
set(here "${CMAKE_CURRENT_BINARY_DIR}")

# ---- What runs under Wine ----

ambi_add_suite(cli-parts ../numbers_test.c ../recognise_test.c "${PROJECT_SOURCE_DIR}/tools/cli/numbers.c"
               "${PROJECT_SOURCE_DIR}/tools/cli/recognise.c" LIBRARIES Ambi::ambi ambi-spirv ambi-tool-support)
ambi_add_test(cli-parts COMMAND test-cli-parts)

add_library(fake-faulty SHARED ../fakes/driver.c)
target_compile_definitions(fake-faulty PRIVATE CAN_FAIL=1)
add_library(fake-needy MODULE needy.c)
target_link_libraries(fake-needy PRIVATE fake-faulty)
foreach(fake IN ITEMS faulty needy)
    set_target_properties(fake-${fake} PROPERTIES PREFIX "" OUTPUT_NAME ${fake}
                          RUNTIME_OUTPUT_DIRECTORY ../fakes LIBRARY_OUTPUT_DIRECTORY ../fakes)
endforeach()

# stand_in(<name> <program>): <name>.exe, which has this machine's program do its work.
function(stand_in name program)
    add_executable(stand-in-${name} stand_in.c)
    set_target_properties(stand-in-${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "the producers")
    target_compile_definitions(stand-in-${name} PRIVATE "SCRIPT=\"${CMAKE_CURRENT_SOURCE_DIR}/as-on-windows\""
                               "PROGRAM=\"${program}\"")
    target_link_libraries(stand-in-${name} PRIVATE ambi-startup)
    add_dependencies(test-cli stand-in-${name})
endfunction()

# ---- What runs on this machine ----

set(sources ../compile_test.c ../cuda_test.c ../data_test.c ../findings.c ../link_test.c ../module_test.c ../run_test.c
            ../shell.c ../usage_test.c doctor_test.c habits_test.c)
set(texts "BUILD_FOLDER=${PROJECT_BINARY_DIR}" "SOURCE_FOLDER=${PROJECT_SOURCE_DIR}" "PROGRAM_FOLDER=${here}/bin"
          "CLANG=${AMBI_LLVM_SPIRV_CLANG}" "LLVM_SPIRV=${AMBI_LLVM_SPIRV}" "CMAKE=${CMAKE_COMMAND}")
list(TRANSFORM texts REPLACE "^([A-Z_]+)=(.*)" "-D\\1=\"\\2\"")
find_program(AMBI_HOST_C_COMPILER cc REQUIRED NO_CMAKE_FIND_ROOT_PATH)
add_custom_command(OUTPUT suite
                   COMMAND "${AMBI_HOST_C_COMPILER}" -std=c11 -D_GNU_SOURCE -DUNDER_WINE=1 ${texts}
                           "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/include" ${sources} -o "${here}/suite"
                           -lcriterion -ljansson
                   DEPENDS ${sources} ../findings.h ../shell.h WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                   COMMENT "Building the command's suite for this machine" VERBATIM)
add_custom_target(test-cli ALL DEPENDS suite)
add_dependencies(test-cli ambi-command ambi-compile ambi-link fake-faulty fake-needy)
ambi_add_kernels(test-cli ../kernels.cl ../constants.spvasm ../unrunnable.spvasm OUTPUT_DIRECTORY ../modules)
ambi_add_kernels(test-cli ../linked/main.cl ../linked/library.cl LINK linked OUTPUT_DIRECTORY ../modules)
stand_in(clang "${AMBI_LLVM_SPIRV_CLANG}")
stand_in(llvm-spirv "${AMBI_LLVM_SPIRV}")
stand_in(clang-22 "${AMBI_SPIRV_CLANG}")

foreach(program IN ITEMS ambi ambi-compile ambi-link)
    file(GENERATE OUTPUT "${here}/bin/${program}" CONTENT
         "#!/bin/sh\nPATH=/usr/bin:/bin exec \"$WINE\" '$<TARGET_FILE_DIR:ambi-command>/${program}.exe' \"$@\"\n"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()

# ---- The tests ----

# The doctor's cases write to the registry, so they have a prefix of their own.
cmake_path(GET CMAKE_CROSSCOMPILING_EMULATOR PARENT_PATH shared_prefix)
ambi_add_test(cli-prefix COMMAND "${PROJECT_SOURCE_DIR}/tests/fakes/simulator/wine-prefix" "${shared_prefix}"
                                 "${here}/wine" /nonexistent)
ambi_add_test(cli-prefix-stop COMMAND wineserver --kill ENVIRONMENT "WINEPREFIX=${here}/wine")
set_property(TEST cli-prefix PROPERTY FIXTURES_SETUP cli-prefix)
set_property(TEST cli-prefix-stop PROPERTY FIXTURES_CLEANUP cli-prefix)

foreach(suite IN ITEMS usage compile cuda link devices module run data habits doctor)
    set(wine "${CMAKE_CROSSCOMPILING_EMULATOR}")
    if(suite STREQUAL doctor)
        set(wine "${here}/wine/run")
    endif()
    ambi_add_test(cli-${suite} COMMAND "${here}/suite" --jobs 1 --filter "${suite}/*"
                  ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0 "WINE=${wine}" "WINEPATH=Z:${here}/the producers")
endforeach()
set_property(TEST cli-doctor PROPERTY FIXTURES_REQUIRED cli-prefix)
ambi_run_in_windows_ci(cli-habits test-cli)
