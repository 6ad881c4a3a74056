#!/usr/bin/env bash
# Installs what is missing, builds irisbatch and runs all its tests. No GPU is needed: PoCL stands
# in for one, and emulators run the kernels of other instruction sets.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tests/common.sh
source tests/common.sh

x86=$([[ $(uname -m) == x86_64 ]] && echo true || echo false)
strict=-DIRB_WERROR=${CI:-false}

install_test_packages() {
    local packages=(
        ccache libcmocka-dev pocl-opencl-icd mesa-opencl-icd libopenmpi-dev openmpi-bin
        g++ groff-base locales dpkg-dev file time mount chromium poppler-utils fonts-dejavu-core
        texlive-latex-base texlive-latex-recommended
        python3-venv python3-pytest python3-numpy python3-scipy python3-pil python3-h5py
    )
    if $x86; then packages+=(qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross libsimde-dev); fi
    install_packages "${build_packages[@]}" "${packages[@]}"

    # Mesa has brought libclc, whose bitcode needs the Clang of its own version.
    local llvm
    llvm=$(dpkg-query -S /usr/lib/clc/nvptx64--nvidiacl.bc | grep -om 1 '[0-9]\+' | head -n 1)
    packages=("clang-$llvm")
    if apt-cache show oclgrind &>/dev/null; then packages+=(oclgrind); fi # Debian 13 has none
    install_packages "${packages[@]}"
}

install_python_packages() {
    [[ -x build/venv/bin/pip ]] || /usr/bin/python3 -m venv --system-site-packages build/venv
    build/venv/bin/pip install --quiet --no-compile --requirement tests/requirements.txt
    build/venv/bin/pip install --quiet --no-deps open-iris==1.11.2
}

install_test_packages
begin "Python's packages" install_python_packages
echo "== Building"
build build -DIRB_TESTS=ON "$strict"
finish

# These are mostly one thread each, so they share the cores with the tests below.
begin "OpenCL kernels" tests/check_gpu_kernels.sh --quick
if $x86; then begin "Other CPUs' kernels" tests/check_cpu_kernels.sh "$strict"; fi
begin "Packages" env CMAKE_ARGS="$strict" tests/check_packages.sh wheel deb

echo "== C tests"
ctest --test-dir build --output-on-failure --parallel "$(nproc)"
echo "== The command line, Python, the installed library and the manual's examples"
build/venv/bin/python -m pytest -q --numprocesses "$(nproc)" --dist worksteal tests
finish
