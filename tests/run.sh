#!/usr/bin/env bash
# Installs what is missing, builds irisbatch and runs all its tests. No GPU is needed: PoCL stands
# in for one, and emulators run the kernels of other instruction sets.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=host/packages.sh
source host/packages.sh

packages=(
    libcmocka-dev pocl-opencl-icd mesa-opencl-icd oclgrind clang-15 libclc-15
    libopenmpi-dev openmpi-bin g++ groff-base locales dpkg-dev file time
    python3-venv python3-pytest python3-numpy python3-scipy python3-pil python3-h5py
)
x86=$([[ $(uname -m) == x86_64 ]] && echo true || echo false)
if $x86; then packages+=(qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross libsimde-dev); fi
install_packages "${build_packages[@]}" "${packages[@]}"

# Compiled kernels are kept with the build. PoCL would otherwise compile one for each launch size.
export XDG_CACHE_HOME=$PWD/build/cache POCL_WORK_GROUP_SPECIALIZATION=0
strict=-DIRB_WERROR=${CI:-false}

echo "== C tests"
build build -DIRB_TESTS=ON "$strict"
ctest --test-dir build --output-on-failure --parallel "$(nproc)"

# Mostly one thread, so it runs beside the emulators.
tests/check_gpu_kernels.sh --quick >build/gpu-kernels.log &
gpu_kernels=$!
if $x86; then tests/check_cpu_kernels.sh "$strict"; fi
wait $gpu_kernels
echo "== OpenCL kernels"
cat build/gpu-kernels.log

echo "== The command line, Python, the installed library and the manual's examples"
[[ -x build/venv/bin/pip ]] || /usr/bin/python3 -m venv --system-site-packages build/venv
build/venv/bin/pip install --quiet --requirement tests/requirements.txt
build/venv/bin/python -m pytest -q --numprocesses "$(nproc)" tests

echo "== Packages"
tests/check_packages.sh wheel deb
