if(NOT TARGET ambi-bench)
    return()
endif()

ambi_add_suite(bench cases.c command.c contest.c fake_runner.c reports.c LIBRARIES ambi-bench-cases)
set(figures "${PROJECT_SOURCE_DIR}/tools/scripts/figures")
target_compile_definitions(test-bench PRIVATE "BENCH_PROGRAM=\"$<TARGET_FILE:ambi-bench>\"" "FIGURES_SCRIPT=\"${figures}\"")
add_dependencies(test-bench ambi-bench)

ambi_add_test(bench COMMAND test-bench)

if(EXISTS "${PROJECT_SOURCE_DIR}/docs/results")
    ambi_add_test(manual-figures COMMAND "${figures}" $<TARGET_FILE:ambi-bench> "${PROJECT_SOURCE_DIR}" --check)
endif()

# ambi-bench checks its own results, and fails if one is wrong.
ambi_add_test(bench-opencl COMMAND ambi-bench --quick --backend opencl)
ambi_add_simulator_test(bench-level-zero COMMAND ambi-bench --quick --backend level_zero --device 0)
