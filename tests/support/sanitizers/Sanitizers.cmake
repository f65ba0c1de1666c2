# `tools/dev test` has three builds: plain, address and thread. Each declares every test, and gives the label
# `elsewhere` to those that it leaves to another. A test runs in the address build, unless its name is here.

set(plain_only
    # These look at what is delivered, or link it into a program of their own.
    "package-.*" "manual-.*" "compatibility-(abi|headers)" system-calls layer-exports tour-makes-every-call cli-consumer
    # The sanitizer's operator new never fails.
    faults-spirv-tools
    # These repeat a sanitised test for another driver, loader or seed. Their time is the driver's, and would double.
    generator simulator-new-loader "spirv-(written|own-sub-groups)" "(compile|expression|faults|fusion)-opencl-native"
    "cuda-(opencl-native|level-zero-simulated)"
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

set(sanitizer_launcher "")
if(AMBI_SANITIZER)
    set(sanitizer_launcher "${CMAKE_CURRENT_LIST_DIR}/run")
endif()

function(label_if_elsewhere name)
    list(JOIN plain_only | plain_only)
    list(JOIN plain_as_well | plain_as_well)
    if(name MATCHES "^(${plain_only})$")
        set(builds plain)
    elseif(name MATCHES "^(${plain_as_well})$")
        set(builds plain address)
    elseif(name MATCHES "^(${thread_only})$")
        set(builds thread)
    else()
        set(builds address)
    endif()
    if(NOT AMBI_SANITIZER)
        set(AMBI_SANITIZER plain)
    endif()
    if(NOT AMBI_SANITIZER IN_LIST builds)
        set_property(TEST ${name} PROPERTY LABELS elsewhere)
    endif()
endfunction()
