# shellcheck shell=bash disable=SC2034 # the scripts use the variables
# What the scripts here share. Their first arguments are the source folder and the program that runs a Windows one.
set -euo pipefail
source=$1 wine=$2
here=$source/tests/release/windows
work=$(mktemp -d "${TMPDIR:-/tmp}/ambi-windows-XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# ---- As MSVC would ----

ln -s "$(command -v clang-22)" clang-cl
msvc_options=(--target=x86_64-pc-windows-msvc /GS- /Zl "/imsvc$here/msvc")
msvc_link_options=(-nodefaultlib -manifest:no "$work/start.obj" "$work/ucrt.lib")

cl() {
    "$work/clang-cl" "${msvc_options[@]}" "$@"
}

cl /c -- "$here/msvc/start.c"
lld-link -machine:x64 "-def:$here/msvc/ucrt.def" -out:ucrt.lib
