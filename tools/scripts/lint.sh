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

# The build's commands for the chosen files. Each file has one, or clang-tidy would analyse it for each of its targets.
# clang-scan-deps does not take the system from the compiler's name.
chosen_commands() {
    jq --rawfile chosen <(code_files) --arg root "$root" --arg real_root "$(realpath "$root")" '
        ($chosen | split("\n") | INDEX($root + ltrimstr($real_root))) as $files |
        map(select($files[.file])) | unique_by(.file) |
        .[].command |= sub("mingw32-gcc-posix"; "mingw32-gcc-posix --target=x86_64-w64-mingw32")' "$build/compile_commands.json"
}

# describe_sources DATABASE: the size, hash and name of each. The hash covers all that clang-tidy's verdict depends on: its
# version and settings, the compiler's options, and each file that is read. The checkout's own path is no part of it.
describe_sources() {
    local settings fields hash
    settings=$(clang-tidy-14 --version && cat "$root/.clang-tidy")
    clang-scan-deps-14 "--compilation-database=$1" --format=experimental-full -j "$jobs" |
        jq -r --slurpfile database "$1" '($database[0] | INDEX(.file)) as $entries | ."translation-units"[] |
            [."input-file", $entries[."input-file"].command] + (."file-deps" | sort) | join("\t")' |
        while IFS=$'\t' read -ra fields; do
            hash=$({ echo "$settings ${fields[*]//"$root"/}" && cat "${fields[@]:2}"; } | sha256sum)
            echo "$(wc -c <"${fields[0]}") ${hash%% *} ${fields[0]}"
        done
}

# A source that passes leaves an empty file, named by its hash, and is not analysed again while that stays the same.
# The largest go first, so that no long job starts last. The analyser is faster with its heap in huge pages.
check_with_clang_tidy() {
    local passed=$drivers/lint hash file
    mkdir -p "$build/lint" "$passed"
    chosen_commands >"$build/lint/compile_commands.json" || return
    # shellcheck disable=SC2016 # xargs fills these in
    describe_sources "$build/lint/compile_commands.json" | sort -rn | while read -r _ hash file; do
        [[ -e $passed/$hash ]] || printf '%s\n' "$file" "$passed/$hash"
    done | GLIBC_TUNABLES=glibc.malloc.hugetlb=1 \
        xargs -r -d '\n' -n 2 -P "$jobs" sh -c 'clang-tidy-14 -p "$0" --quiet "$1" && touch "$2"' "$build/lint" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}
