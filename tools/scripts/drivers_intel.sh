# shellcheck shell=bash disable=SC2154 # tools/dev sets the variables
# Part of `tools/dev drivers`: Intel's current Level Zero driver, as four GPUs, over the stand-in for i915.

# on_intel MODEL COMMAND...
on_intel() {
    with_unstable intel env "AMBI_I915_MODEL=$1" "LD_PRELOAD=$build/lib/libambi-i915.so" AMBI_BACKEND=level_zero \
        AMBI_DEVICE= AMBI_CACHE=off "AMBI_CACHE_DIR=$build/tests/backends/level_zero/cache-intel" \
        ZE_ENABLE_ALT_DRIVERS=libze_intel_gpu.so.1 "${@:2}"
}

try_intel() {
    local model status=0 suites='@(capture|capture_exit|compiler)/!(the_device_is_described_*)'
    unpack_unstable intel libze1 libze-intel-gpu1 libigc2 libigdfcl2
    compile_with_tests test-i915 test-level-zero || return
    say "Intel's compute runtime $(unstable_version intel libze-intel-gpu1)"
    for model in xe a770 b580 max; do
        on_intel "$model" AMBI_TEST_LONG=1 "$build/bin/test-i915" || status=1
        on_intel "$model" "$build/bin/test-level-zero" --jobs 1 --filter "$suites" || status=1
    done
    return $status
}
