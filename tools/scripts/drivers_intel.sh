# shellcheck shell=bash disable=SC2154 # tools/dev sets the variables
# Part of `tools/dev drivers`: Intel's current Level Zero driver, as four GPUs, over the stand-in for i915.

# on_intel MODEL COMMAND...
on_intel() {
    with_unstable intel env "AMBI_I915_MODEL=$1" "LD_PRELOAD=$build/lib/libambi-i915.so" AMBI_BACKEND=level_zero \
        AMBI_DEVICE= AMBI_CACHE=off "AMBI_CACHE_DIR=$build/tests/backends/level_zero/cache-intel" \
        ZE_ENABLE_ALT_DRIVERS=libze_intel_gpu.so.1 "${@:2}"
}

# If all passes, this also renews the counts of submissions in docs/results/.
try_intel() {
    local model version status=0 suites='@(capture|capture_exit|compiler)/!(the_device_is_described_*)'
    local log=$build/i915.log counts=$build/submissions.jsonl results=$root/docs/results
    unpack_unstable intel libze1 libze-intel-gpu1 libigc2 libigdfcl2
    compile_with_tests test-i915 test-level-zero || return
    version=$(unstable_version intel libze-intel-gpu1)
    say "Intel's compute runtime $version"
    : >"$counts"
    for model in xe a770 b580 max; do
        on_intel "$model" AMBI_TEST_LONG=1 "$build/bin/test-i915" | tee "$log" || status=1
        grep '^{' "$log" | jq --compact-output "{model: \"$model\", package: \"$version\"} + ." >>"$counts" || status=1
        on_intel "$model" "$build/bin/test-level-zero" --jobs 1 --filter "$suites" || status=1
    done
    ((status == 0)) || return
    sed '1s/^/[/; $!s/$/,/; $s/$/]/' "$counts" | tee "$results/submission-counts.json" |
        jq --from-file "$root/tools/scripts/submissions.jq" >"$results/submissions.json"
}
