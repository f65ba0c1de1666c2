# shellcheck shell=bash disable=SC2154 # tools/dev sets the variables
# Part of tools/dev: cross-builds for Windows, and tests under Wine. What that needs lies in $windows. Each folder there
# is made under another name and then moved into place, so an interrupted run leaves nothing half made.

windows=$drivers/windows
windows_packages=(gcc-mingw-w64-x86-64-posix g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64 dpkg-dev python3
    clang-22 lld pocl-opencl-icd)
windows_toolchain=$root/cmake/x86_64-w64-mingw32.cmake

# make_once NAME: unless $windows/NAME is there, has make_NAME fill a folder, in a scratch folder of its own.
make_once() (
    mkdir -p "$windows"
    exec 9>"$windows/$1.lock"
    flock 9
    [[ ! -e $windows/$1 ]] || return 0
    local work=$windows/$1.draft
    rm -rf "$work"
    mkdir -p "$work/result"
    cd "$work" || return
    "make_$1" "$work/result" >&2 9>&-
    mv "$work/result" "$windows/$1"
    rm -rf "$work"
)

# ---- Headers and libraries ----

# download_sources PACKAGE...: unpacks Debian's sources here, from the mirror in use. apt's own lists stay as they are.
download_sources() {
    local mirror
    # shellcheck disable=SC2016 # these are apt's variables
    mirror=$(apt-get indextargets --format '$(ORIGIN) $(LABEL) $(REPO_URI) $(CODENAME)' |
        awk '$1 == "Debian" && $2 == "Debian" && $4 !~ /-/ && !found++ { print $3, $4 }')
    [[ -n $mirror ]] || die "apt knows no mirror of Debian here; run apt-get update"
    mkdir -p lists/partial
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror main" >sources.list
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1)
    if ! "${apt[@]}" update || ! "${apt[@]}" source "$@" >/dev/null; then die "apt-get could not download: $*"; fi
}

# cross_compile SOURCE_FOLDER TARGET [CMAKE_OPTION...]: builds it in a folder of the target's name.
cross_compile() {
    cmake -S "$1" -B "$2" -G Ninja --log-level=ERROR --no-warn-unused-cli -Wno-deprecated --toolchain "$windows_toolchain" \
        -DCMAKE_BUILD_TYPE=None '-DCMAKE_C_FLAGS=-O2 -w' '-DCMAKE_CXX_FLAGS=-O1 -w -DNDEBUG' "${@:3}"
    cmake --build "$2" --parallel "$jobs" --target "$2"
}

# Debian has no builds of these two for Windows. The other dependencies are only headers, which are linked one by one,
# since /usr/include would bring glibc's.
make_sysroot() {
    local sysroot=$1
    say "building SPIRV-Tools and Jansson for Windows into $windows/sysroot"
    mkdir -p "$sysroot"/{include,lib,usr}
    ln -s /usr/include/{CL,level_zero,spirv,spirv-tools,uthash.h,utlist.h,xxhash.h} "$sysroot/include"
    ln -s /usr/share "$sysroot/usr" # for the licences
    download_sources jansson spirv-tools

    cross_compile jansson-*/ jansson -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON
    cp jansson/include/jansson{,_config}.h "$sysroot/include"
    cp jansson/lib/libjansson.a "$sysroot/lib"

    cross_compile spirv-tools-*/ SPIRV-Tools-static "-DSPIRV-Headers_SOURCE_DIR=$sysroot" -DSPIRV_SKIP_TESTS=ON \
        -DSPIRV_SKIP_EXECUTABLES=ON "-DCMAKE_PROJECT_INCLUDE=$root/tools/scripts/spirv_tools_unity.cmake"
    cp SPIRV-Tools-static/source/libSPIRV-Tools.a "$sysroot/lib"
}

# ---- Wine ----

# The folder is Wine's prefix. Its `run` starts a Windows program, and is CMake's emulator.
make_wine() {
    say "making a prefix for Wine in $windows/wine"
    cat >"$1/run" <<'END'
#!/bin/sh
export WINEPREFIX="${0%/*}" WINEDEBUG="${WINEDEBUG:--all}" LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;${WINEDLLOVERRIDES:-}"
unset DISPLAY WAYLAND_DISPLAY
set -- wine "$@"
# Debian's Wine fails to start a process now and then, when Linux puts the heap where Windows has a page of its own.
if setarch --addr-no-randomize true 2>/dev/null; then set -- setarch --addr-no-randomize "$@"; fi
exec "$@"
END
    chmod +x "$1/run"
    "$1/run" wineboot --init
    WINEPREFIX=$1 wineserver --wait
}

# Otherwise the first test would start Wine's services, and ctest would wait for them to close that test's output.
start_wine() {
    WINEPREFIX=$windows/wine wineserver --persistent=120 </dev/null &>/dev/null || true # it may be running
    "$windows/wine/run" cmd /c exit </dev/null &>/dev/null || die "Wine does not start; try $windows/wine/run cmd"
}

# ---- Building, linting and testing ----

# compile_for_windows [TARGET...]
compile_for_windows() {
    need_packages "${build_packages[@]}" "${windows_packages[@]}"
    make_once wine &
    make_once sysroot
    wait $!
    start_wine # the build runs ambi-link
    local build=$root/build/windows
    local cmake_options=("${cmake_options[@]}" --toolchain "$windows_toolchain"
        "-DCMAKE_FIND_ROOT_PATH=$windows/sysroot" "-DCMAKE_CROSSCOMPILING_EMULATOR=$windows/wine/run")
    compile_with_tests "$@"
}

# Sources that only Windows compiles have that word at the end of their name, or of their folder's.
windows_sources() {
    code_files | grep -E 'windows(\.c|/[^/]*\.c)$' || true
}

# The build makes the generated headers, and CI needs it next anyway.
prepare_windows_lint() {
    [[ -z $(windows_sources) ]] || compile_for_windows windows-ci
}

check_windows_with_clang_tidy() {
    # shellcheck disable=SC2034 # check_with_clang_tidy reads it
    local build=$root/build/windows chosen
    mapfile -t chosen < <(windows_sources)
    local files=("${chosen[@]}")
    ((${#files[@]} == 0)) || check_with_clang_tidy
}

command_windows() {
    compile_for_windows "${windows_targets[@]}"
    start_wine
    run_tests build/windows -- "$@"
}
