# Each sanitizer must be able to fail a test.

function(add_planted_test fault report program)
    add_test(NAME sanitizers-see-${fault}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/expect" "${report}" $<TARGET_FILE:${program}> ${ARGN})
endfunction()

if(AMBI_SANITIZER STREQUAL "address")
    ambi_add_suite(planted planted.c)
    add_planted_test(leak "detected memory leaks" test-planted --filter planted/leak)
    add_planted_test(overrun heap-buffer-overflow test-planted --filter planted/overrun)
    add_planted_test(overflow "signed integer overflow" test-planted --filter planted/overflow)
elseif(AMBI_SANITIZER STREQUAL "thread")
    add_executable(test-planted planted_race.c)
    target_link_libraries(test-planted PRIVATE Threads::Threads)
    add_planted_test(race "data race" test-planted)
endif()
