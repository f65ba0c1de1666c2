# shellcheck shell=bash disable=SC2154 # tools/dev sets the variables
# Part of tools/dev: tries Ambi on current drivers, which it unpacks privately. The system's packages stay as they are.
# A driver is a function named try_NAME, which returns non-zero if anything failed.

# unpack_unstable NAME PACKAGE...: unpacks these packages of Debian unstable and all that they depend on into
# $drivers/unstable/NAME, unless that is done. They come from the mirror that the system uses.
unpack_unstable() {
    local top=$drivers/unstable name=$1 mirror work package
    [[ ! -e $top/$name ]] || return 0
    # shellcheck disable=SC2016 # these are apt's variables
    mirror=$(apt-get indextargets --format '$(ORIGIN) $(LABEL) $(REPO_URI)' |
        awk '$1 == "Debian" && $2 == "Debian" && !found++ { print $3 }')
    [[ -n $mirror ]] || die "apt knows no mirror of Debian here; run apt-get update"
    mkdir -p "$top"
    work=$(mktemp -d "$top/$name-XXXXXX")
    mkdir -p "$work"/{lists/partial,archives/partial,root}
    touch "$work/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$work/sources.list"

    # With its own lists and no package counted as installed, apt downloads all that these depend on.
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work"
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1 -o Acquire::Languages=none)
    say "unpacking from Debian unstable into $top/$name: ${*:2}"
    if ! "${apt[@]}" update || ! "${apt[@]}" install --yes --download-only --no-install-recommends "${@:2}" >&2; then
        rm -rf "$work"
        die "apt-get could not download: ${*:2}"
    fi
    for package in "$work"/archives/*.deb; do
        dpkg-deb --extract "$package" "$work/root" || die "could not unpack $package"
        dpkg-deb --show "$package" >>"$work/root/versions"
    done
    mv "$work/root" "$top/$name"
    rm -rf "$work"
}

# unstable_version NAME PACKAGE: the version that unpack_unstable got.
unstable_version() {
    awk -v package="$2" '$1 == package { print $2 }' "$drivers/unstable/$1/versions"
}

# with_unstable NAME COMMAND...: runs a command that sees the unpacked /usr laid over the system's, in a mount namespace
# of its own. A driver then finds the newer C library that it needs, and its files at their fixed paths.
with_unstable() {
    # shellcheck disable=SC2016 # the inner shell expands these
    unshare --map-root-user --mount sh -c 'mount -t overlay -o "ro,lowerdir=$0/usr:/usr" overlay /usr && exec "$@"' \
        "$drivers/unstable/$1" "${@:2}"
}

command_drivers() {
    local names=("$@") known name failed=()
    known=$(compgen -A function try_ | sed 's/^try_//' | xargs)
    ((${#names[@]} > 0)) || read -ra names <<<"$known"
    for name in "${names[@]}"; do
        [[ " $known " == *" $name "* ]] || die "there is no driver '$name'; there are: $known"
    done
    prepare_tests
    for name in "${names[@]}"; do "try_$name" || failed+=("$name"); done
    ((${#failed[@]} == 0)) || die "failures on: ${failed[*]}"
    say "no failures on: ${names[*]}"
}

# ---- Mesa's Rusticl, on its CPU device ----

# on_rusticl PATH [VARIABLE=VALUE...] PROGRAM [ARGUMENT...]
on_rusticl() {
    say "Rusticl, AMBI_SPIRV=$1: ${*:2}"
    with_unstable rusticl env RUSTICL_ENABLE=llvmpipe "OCL_ICD_VENDORS=$drivers/unstable/rusticl/etc/OpenCL/vendors" \
        AMBI_BACKEND=opencl AMBI_DEVICE= "AMBI_SPIRV=$1" AMBI_CACHE=off "${@:2}" 2>&1 | sed '/^=== Rusticl warning/d'
}

try_rusticl() {
    local path suite status=0
    # The cases that are left out. Ambi refuses them all on Rusticl as it comes, which has no 64-bit atomics and no doubles.
    # With its experimental doubles, those of the second line meet faults that docs/drivers.md lists.
    local atomics='features/*|algorithms/@(double_sum|histogram|hash_table|last_block)|language/atomics|host/a_pointer_that_*'
    local doubles='constructs/libm_gives_*|language/complex_numbers|numbers/@(conversions|directed_*|double_*|exact_*)'
    unpack_unstable rusticl mesa-opencl-icd
    compile_with_tests test-conformance test-spirv-device test-cuda test-stages test-compile || return
    say "Rusticl $(unstable_version rusticl mesa-opencl-icd)"
    for path in native translate; do
        on_rusticl "$path" "$build/bin/test-conformance" || status=1
        on_rusticl "$path" AMBI_TEST_GRAPHS=5 "$build/bin/test-stages" --filter '!(merging_settings/*)' || status=1
        for suite in spirv-device cuda; do
            on_rusticl "$path" RUSTICL_FEATURES=fp64 "$build/bin/test-$suite" --filter "!($atomics|$doubles)" || status=1
        done
    done
    on_rusticl auto RUSTICL_FEATURES=fp64 "$build/bin/test-compile" --filter '!(literals/*)' || status=1
    # With doubles on, these would meet the crash in fma() that docs/drivers.md lists.
    on_rusticl auto "$build/bin/test-compile" --filter 'literals/*' || status=1
    return $status
}

# ---- Intel's OpenCL runtime for processors ----

# on_intel_cpu PATH SUITE. Its native_exp is too coarse for the case that is left out.
on_intel_cpu() {
    say "Intel's CPU runtime, AMBI_SPIRV=$1: test-$2"
    env "OCL_ICD_VENDORS=$drivers/intel-cpu/etc/OpenCL/vendors" AMBI_BACKEND=opencl AMBI_DEVICE= "AMBI_SPIRV=$1" \
        AMBI_CACHE=off "$build/bin/test-$2" --filter '!(numbers/quick_functions)'
}

try_intel_cpu() {
    local suite status=0
    need_environment intel-cpu intel-opencl-rt intel-ocl-cpu/libintelocl.so
    compile_with_tests test-conformance test-spirv-device test-cuda test-compile test-expression || return
    for suite in conformance spirv-device cuda compile expression; do on_intel_cpu native "$suite" || status=1; done
    for suite in conformance spirv-device; do on_intel_cpu translate "$suite" || status=1; done
    return $status
}

# ---- AMD's compiler, without a GPU ----

# Translates every module of the build tree as for AMD's driver, and compiles it for a CDNA chip and an RDNA one.
try_amd() {
    local prefix=$drivers/amd work=$build/amd headers module source sum chip compiled=0 kernels=0 refused=0 failures=0
    local -A is_done
    need_environment amd rocm-comgr libamd_comgr.so
    [[ -e $prefix/lib/libamd_comgr.so ]] || return
    compile_with_tests || return
    rm -rf "$work" && mkdir "$work"
    cc -O1 -I "$prefix/include" "$root/tests/backends/opencl/amd_compile.c" -o "$work/amd-compile" \
        -L "$prefix/lib" "-Wl,-rpath,$prefix/lib" -lamd_comgr || return
    # Not clang 22's, which leaves the features of OpenCL C 2.0 for the compiler to define.
    headers=$(clang-15 -print-resource-dir)/include
    while read -rd '' module; do
        source=$work/$(tr / - <<<"${module#"$build"/}").cl
        if ! "$build/bin/ambi" translate --target amd "$module" >"$source" 2>>"$work/refusals.txt"; then
            refused=$((refused + 1))
            continue
        fi
        sum=$(sha256sum <"$source") # several suites build the same kernels
        [[ -z ${is_done[$sum]:-} ]] || continue
        is_done[$sum]=1
        for chip in gfx90a gfx1100; do
            "$work/amd-compile" "$chip" "$headers" "$source" && continue
            say "$chip: $source does not compile"
            failures=$((failures + 1))
        done
        compiled=$((compiled + 1))
        kernels=$((kernels + $(grep -c '^kernel ' "$source" || true)))
    done < <(find "$build" -name '*.spv' -print0)
    say "AMD: $compiled different modules with $kernels kernels for two chips, $failures failed." \
        "Ambi refused $refused more; $work/refusals.txt says why."
    ((compiled > 0 && failures == 0))
}
