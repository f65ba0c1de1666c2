# shellcheck shell=bash disable=SC2154 # tools/dev sets the variables
# Part of tools/dev: compiles the kernels of tests/producers with other producers, and runs them on the three paths.
# A producer is a function named produce_NAME, which gets the folder of the sources and that for its modules.

produce_dpcpp() {
    local prefix=$drivers/dpcpp name
    need_environment dpcpp dpcpp_linux-64=2025.3 libsycl-complex.spv
    for name in sycl matrices; do
        micromamba run --prefix "$prefix" icpx -fsycl -O2 -fno-fast-math -Wno-deprecated-declarations \
            -fsycl-device-only -fsycl-device-obj=spirv "$1/$name.cpp" -o "$2/$name.spv"
    done
    "$build/bin/ambi" compile "$2/matrices.spv" "$2/sycl.spv" -o "$2/matrices-linked.spv"
    "$build/bin/ambi" compile "$2/sycl.spv" "$prefix"/lib/libsycl-{,fallback-}complex.spv -o "$2/sycl-linked.spv"
}

produce_zig() {
    need_environment zig zig=0.15 zig
    "$drivers/zig/bin/zig" build-obj "$1/kernels.zig" -target spirv64-opencl -mcpu opencl_v2+int64+generic_pointer \
        -ofmt=spirv -fno-llvm --cache-dir "$2/zig-cache" --global-cache-dir "$2/zig-cache" "-femit-bin=$2/zig.spv"
}

# The serialiser takes a bare spirv.module, which the conversion leaves inside the source's modules.
produce_mlir() {
    need_packages mlir-22-tools
    local passes='convert-math-to-spirv, convert-gpu-to-spirv{use-64bit-index=true},
        gpu.module(spirv.module(spirv-lower-abi-attrs, spirv-update-vce))'
    mlir-opt-22 "$1/kernels.mlir" "--pass-pipeline=builtin.module($passes)" | sed -n '/^    spirv.module/,/^    }/p' |
        mlir-translate-22 --no-implicit-module --serialize-spirv -o "$2/mlir.spv"
}

command_producers() {
    local names=("$@") known name modules=$build/producers
    known=$(compgen -A function produce_ | sed 's/^produce_//' | xargs)
    ((${#names[@]} > 0)) || read -ra names <<<"$known"
    has micromamba || die "the producers and one of the paths come from conda-forge: install micromamba"
    for name in "${names[@]}"; do
        [[ " $known " == *" $name "* ]] || die "there is no producer '$name'; there are: $known"
    done
    prepare_tests
    compile_with_tests ambi-command test-producers
    for name in "${names[@]}"; do "produce_$name" "$root/tests/producers/kernels" "$modules"; done

    local filter status=0
    filter="@(clang$(printf '|%s' "${names[@]}"))/*"
    local suite=("AMBI_TEST_MODULES=$modules" "$build/bin/test-producers" --filter "$filter")
    local opencl=(env AMBI_BACKEND=opencl AMBI_DEVICE= AMBI_CACHE=off)
    say "OpenCL, translated"
    "${opencl[@]}" AMBI_SPIRV=translate "OCL_ICD_VENDORS=$build/vendors/pocl" "${suite[@]}" || status=1
    say "OpenCL with native SPIR-V"
    "${opencl[@]}" AMBI_SPIRV=native "OCL_ICD_VENDORS=$build/vendors/pocl-native" "${suite[@]}" || status=1
    say "Level Zero, simulated"
    on_simulator "${suite[@]}" || status=1
    ((status == 0)) || die "tests failed"
}
