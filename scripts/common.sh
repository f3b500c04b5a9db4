# shellcheck shell=bash
# Sourced by the other scripts. It moves to the top of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

say() {
    echo "${0##*/}: $*" >&2
}

# listed_packages LIST...: the names in scripts/packages/LIST.
listed_packages() {
    (cd scripts/packages && sed 's/#.*//' "$@") | xargs
}

distribution() {
    sed -n 's/^ID=//p' /etc/os-release | tr -d '"'
}

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "this needs your system's equivalents of these Debian packages: $*"
        return
    fi

    local package installed missing=() as_root=()
    # shellcheck disable=SC2016 # The fields are dpkg-query's.
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
        sed -n 's/^installed //p' | tr -s ', ' '\n')
    for package; do
        grep -qxF "$package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        as_root=(sudo)
        if ! command -v sudo >/dev/null; then
            say "packages are missing. As root, run: apt-get install ${missing[*]}"
            exit 1
        fi
    fi
    say "installing ${missing[*]}"
    # One unreachable source should not stop an installation that does not need it.
    "${as_root[@]}" apt-get -qq update || say "the package lists may be out of date"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o Dpkg::Use-Pty=0 install --no-install-recommends "${missing[@]}" >&2
}

# configure DIRECTORY [OPTION...]: an existing build keeps the options that are not given.
configure() {
    if [[ ! -f $1/build.ninja ]]; then
        meson setup "$@"
    elif (($# > 1)); then
        meson configure "$@"
    fi
}
