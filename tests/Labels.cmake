# The labels by which the commands of tools/dev pick their tests. A test that is in no list runs in `tools/dev test`, and
# again in `tools/dev sanitizers`.

# `tools/dev test` leaves these out. Those that are also unsanitised make up `tools/dev slow`.
set(slow_tests
    # These repeat another test for a further driver, loader, device or seed.
    ".*-new-loader" "(compile|expression|faults|fusion|producers)-opencl-native" "spirv-(written|own-sub-groups)"
    "(conformance-kernels|cuda|expression|fusion|producers|stages)-level-zero-simulated" cli-tree-native
    "level-zero-capture-(skl|dg2|pvc)" level-zero-i915-a770 "level-zero-conformance-(discrete|integrated)-.*"
    faults-opencl-staged bench-level-zero
    # These spend a minute or so in compilers: Intel's, PoCL's, or the one that builds the library again.
    "level-zero-compiler-.*" level-zero-capture-damage generator generator-strays "package-(packaged|fetched-.*)")

# `tools/dev sanitizers` leaves these out.
set(unsanitised_tests
    # These look at what is delivered, or link it into a program of their own.
    "package-.*" "manual-.*" "compatibility-(abi|headers)" system-calls layer-exports tour-makes-every-call cli-consumer
    # Under the sanitizer these would take minutes each, and other tests take their code through it.
    faults-opencl-staged bench-level-zero cli-examples generator-strays cuda-opencl-translated
    # The sanitizer's operator new never fails.
    faults-spirv-tools
    # These repeat a sanitised test. Their time is the driver's, and would double.
    ".*-new-loader" "(compile|expression|faults|fusion|producers)-opencl-native" "spirv-(written|own-sub-groups)"
    "(conformance-kernels|cuda|expression|fusion|producers|stages)-level-zero-simulated"
    "level-zero-capture-(skl|dg2|pvc)" "level-zero-(compiler|i915)-.*" expression-intel-compiler generator bench-opencl
    "level-zero-conformance-(discrete-3|integrated-4|needs-barriers)")

# These run only when they are named. They spend minutes in PoCL's own reader of SPIR-V, which Ambi does not use by default.
set(optional_tests "(conformance-kernels|cuda|stages)-opencl-native")

function(label_test name)
    foreach(label IN ITEMS slow unsanitised optional)
        foreach(pattern IN LISTS ${label}_tests)
            if(name MATCHES "^(${pattern})$")
                set_property(TEST ${name} APPEND PROPERTY LABELS ${label})
                break()
            endif()
        endforeach()
    endforeach()
    # Criterion does not start under TSan, so that build has only the sixteen threads to run.
    if(AMBI_SANITIZER STREQUAL "thread" AND NOT name MATCHES "^races-")
        set_property(TEST ${name} PROPERTY LABELS unsanitised)
    endif()
endfunction()
