# `tools/dev test` has three builds: plain, address and thread. Each declares every test, and gives the label
# `elsewhere` to those that it leaves to another. A test runs in the address build, unless its name is here.

set(plain_only
    # These look at what is delivered, or link it into a program of their own.
    "package-.*" "manual-.*" "compatibility-(abi|headers)" system-calls layer-exports tour-makes-every-call cli-consumer
    # Under the sanitizer these would take minutes each, and other tests take their code through it.
    faults-opencl-staged bench-level-zero cli-examples generator-strays cuda-opencl-translated
    # The sanitizer's operator new never fails.
    faults-spirv-tools
    # These repeat a sanitised test for another driver, loader or seed. Their time is the driver's, and would double.
    generator simulator-new-loader "spirv-(written|own-sub-groups)" "(compile|expression|faults|fusion)-opencl-native"
    "(conformance-kernels|cuda|producers|stages)-level-zero-simulated" producers-opencl-native
    "(expression|fusion)-level-zero-simulated" expression-intel-compiler bench-opencl
    "level-zero-capture-(skl|dg2|pvc)" "level-zero-compiler-.*" "level-zero-i915-.*" ".*level-zero-(.*-)?new-loader"
    "level-zero-conformance-(discrete-3|integrated-4|needs-barriers)")
set(plain_as_well
    # The library as it is delivered must pass this too.
    "conformance-(opencl-translated|opencl-native|level-zero-simulated)"
    # Twice is quicker than once: the plain run fills PoCL's cache, and a leak check is slow after PoCL has compiled.
    spirv-translated layer "(expression|fusion)-opencl-translated"
    # These have caps on memory, which leave no room for a sanitizer.
    spirv expression-texts)
set(thread_only "races-.*")
# These spend minutes in PoCL's own reader of SPIR-V, which Ambi does not use by default. `tools/dev test --plain` runs them.
set(too_long "(conformance-kernels|cuda|stages)-opencl-native")

set(sanitizer_launcher "")
if(AMBI_SANITIZER)
    set(sanitizer_launcher "${CMAKE_CURRENT_LIST_DIR}/run")
endif()

function(label_if_elsewhere name)
    set(builds address)
    set(builds_for_plain_only plain)
    set(builds_for_plain_as_well plain address)
    set(builds_for_thread_only thread)
    set(builds_for_too_long none)
    foreach(list IN ITEMS thread_only plain_as_well plain_only too_long)
        foreach(pattern IN LISTS ${list})
            if(name MATCHES "^(${pattern})$")
                set(builds ${builds_for_${list}})
            endif()
        endforeach()
    endforeach()
    if(NOT AMBI_SANITIZER)
        set(AMBI_SANITIZER plain)
    endif()
    if(NOT AMBI_SANITIZER IN_LIST builds)
        set_property(TEST ${name} PROPERTY LABELS elsewhere)
    endif()
endfunction()
