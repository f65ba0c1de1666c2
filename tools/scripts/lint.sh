# shellcheck shell=bash disable=SC2154 # tools/dev sets the variables
# Part of tools/dev: chooses the files for each linter.

# Sets `files` to the given files, or without any to the whole tree.
select_files() {
    if (($# > 0)); then
        realpath --canonicalize-existing -- "$@" >/dev/null
        mapfile -t files < <(realpath -- "$@")
    else
        mapfile -t files < <(find "$(realpath "$root")"/{.ci,backends,base,bench,examples,include,runtime,spirv,tests,tools} \
            -type f | sort)
    fi
}

code_files() {
    printf '%s\n' "${files[@]}" | grep -E '\.(c|h|cpp|hpp|cl|cu|cuh)$' || true
}

script_files() {
    local file
    for file in "${files[@]}"; do
        if [[ $file == *.sh ]] || head -n 1 "$file" | grep -aE '^#!.*\b(ba)?sh$' >/dev/null; then echo "$file"; fi
    done
}

# The sources that the build compiles, largest first so that no long job starts last.
compiled_files() {
    jq -r '.[].file' "$build/lint/compile_commands.json" | xargs -d '\n' realpath | grep -Fxf <(code_files) |
        xargs -r -d '\n' ls -S || true
}

check_with_clang_tidy() {
    # clang-tidy analyses a file once for each target that it is in, unless the others are taken out.
    mkdir -p "$build/lint"
    jq 'unique_by(.file)' "$build/compile_commands.json" >"$build/lint/compile_commands.json" || return
    compiled_files | xargs -r -d '\n' -n 1 -P "$jobs" clang-tidy-14 -p "$build/lint" --quiet 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}
