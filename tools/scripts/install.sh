# shellcheck shell=bash disable=SC2154 # tools/dev sets the variables
# Part of tools/dev: installs Debian's and conda-forge's packages.

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Debian 12 has clang-22 only in its security suite, which a bare debootstrap system does not list. This adds that
# suite, from the mirror in use, to `apt_options`: the system's own sources stay as they are.
borrow_security_suite() {
    local indexes mirror sources=$build/apt-sources.list
    # shellcheck disable=SC2016 # these are apt's variables
    indexes=$(apt-get indextargets --format '$(CODENAME) $(REPO_URI)')
    mirror=$(awk '$1 == "bookworm" { print $2; exit }' <<<"$indexes")
    [[ -n $mirror && $indexes != *bookworm-security* ]] || return 0
    say "using the suite bookworm-security for this installation, since it has packages that bookworm lacks"
    mkdir -p "$build"
    {
        cat /etc/apt/sources.list 2>/dev/null || true
        echo "deb ${mirror%/}-security bookworm-security main"
    } >"$sources"
    apt_options=(-o "Dir::Etc::SourceList=$sources")
    as_root apt-get "${apt_options[@]}" update -qq || true
}

need_packages() {
    if ! has apt-get; then
        say "there is no apt-get here, so see to these packages yourself (Debian's names): $*"
        return
    fi
    local package missing=() apt_options=()
    for package; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    ((EUID == 0)) || has sudo || die "there is no sudo here. As root, run: apt-get install ${missing[*]}"
    say "installing with apt-get: ${missing[*]}"
    as_root apt-get update -qq || say "apt-get update failed; trying with the package lists as they are"
    apt-get install --simulate "${missing[@]}" >/dev/null 2>&1 || borrow_security_suite
    as_root env DEBIAN_FRONTEND=noninteractive apt-get "${apt_options[@]}" install -y -qq --no-install-recommends \
        "${missing[@]}" >&2 || die "apt-get could not install: ${missing[*]}"
}

# need_environment NAME PACKAGE LIBRARY: a conda-forge environment, complete once it holds LIBRARY.
need_environment() {
    local prefix=$drivers/$1 package=$2 library=$3
    [[ ! -e $prefix/lib/$library ]] || return 0
    if ! has micromamba; then
        say "micromamba is not installed, so conda-forge's $package is missing for the tests that use it"
        left_out+=("$package")
        return
    fi
    say "installing $package from conda-forge into $prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2
}
