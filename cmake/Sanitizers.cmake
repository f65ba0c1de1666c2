# Instruments every target, for the tests. tests/support/sanitizers/run has the options that they run with.

set(AMBI_SANITIZER "" CACHE STRING "address (with leaks and undefined behaviour), thread, or empty for none")

if(AMBI_SANITIZER STREQUAL "address")
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
elseif(AMBI_SANITIZER STREQUAL "thread")
    set(sanitizers -fsanitize=thread)
elseif(AMBI_SANITIZER)
    message(FATAL_ERROR "AMBI_SANITIZER is '${AMBI_SANITIZER}', but must be address, thread or empty")
else()
    return()
endif()

# Lines are all that a report needs, and higher levels double the time of the build.
add_compile_options(${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
add_link_options(${sanitizers})
