# shellcheck shell=bash
# Sourced by run.sh and tests/run.sh: the Debian or Ubuntu packages that a build needs.

# shellcheck disable=SC2034
build_packages=(
    gcc make libc6-dev cmake pkg-config ocl-icd-opencl-dev librandom123-dev libglib2.0-dev
    libjansson-dev libcsv-dev libzip-dev zlib1g-dev libmatio-dev libstb-dev libtiff-dev
    libjpeg-dev libhdf5-dev libcminpack-dev libkissfft-dev
)

# Installs those of its arguments that are missing, and touches nothing if none is.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here. Going on as if these were installed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status} ' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# build FOLDER [CMAKE OPTION...], from the project's root.
build() {
    local folder=$1
    shift
    cmake -S . -B "$folder" --log-level=WARNING "$@" >/dev/null
    cmake --build "$folder" --parallel "$(nproc)" >/dev/null
}
