# The labels by which the commands of tools/dev pick their tests. A test that is in no list runs in `tools/dev test`, and
# again in `tools/dev sanitizers`.

# These run only in `tools/dev slow`.
set(slow_tests
    # These repeat another test for a further driver, loader, device or seed.
    ".*-new-loader" "(compile|expression|faults|fusion|producers)-opencl-native" "spirv-(written|own-sub-groups)"
    "(conformance-kernels|cuda|expression|fusion|producers|stages)-level-zero-simulated" cli-tree-native
    "level-zero-capture-(skl|dg2|pvc)" level-zero-i915-a770 "level-zero-conformance-(discrete|integrated)-.*"
    faults-opencl-staged bench-level-zero
    # These spend a minute or so in compilers: Intel's, PoCL's, or the one that builds the library again.
    "level-zero-compiler-.*" level-zero-capture-damage generator generator-strays "package-(packaged|fetched-.*)")

# These run only in `tools/dev test`.
set(unsanitised_tests
    # These look at what is delivered, or link it into a program of their own.
    "package-.*" "manual-.*" "compatibility-(abi|headers)" system-calls layer-exports tour-makes-every-call cli-consumer
    # Under the sanitizer these would take minutes each, and other tests take their code through it.
    cli-examples cuda-opencl-translated generator-oclgrind
    # The sanitizer's operator new never fails.
    faults-spirv-tools
    # These repeat a sanitised test. Their time is the driver's, and would double.
    "level-zero-i915-.*" expression-intel-compiler bench-opencl level-zero-conformance-needs-barriers)

# These run only when they are named. They spend minutes in PoCL's own reader of SPIR-V, which Ambi does not use by default.
set(optional_tests "(conformance-kernels|cuda|stages)-opencl-native")

# What `--ci` keeps of the longer suites. Of those for Windows, ambi_run_in_windows_ci() picks.
if(NOT WIN32)
    set(ci_tests
        # Of the slow tests, one of each kind.
        "level-zero-capture-(skl|dg2|pvc|new-loader)" level-zero-compiler-tgllp level-zero-i915-a770
        level-zero-conformance-integrated-2 generator package-packaged
        # Under the sanitizers, the library: its calls on each backend, its failures, its threads and its parsers.
        "conformance-(opencl-translated|opencl-staged|level-zero-simulated)" runtime spirv opencl interop
        "(expression|fusion|stages)-opencl-translated" faults-level-zero "(threads|races|fuzz)-.*")
endif()

function(label_test name)
    foreach(label IN ITEMS slow unsanitised optional ci)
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
