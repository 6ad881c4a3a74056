#!/usr/bin/env bash
# On an x86-64, checks the CPU kernels that it cannot run, under emulators. tests/run.sh installs
# those and makes build/ first. Any arguments are passed on to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=host/packages.sh
source host/packages.sh
engine=(-DIRB_TESTS=ON -DIRB_ENGINE_ONLY=ON -DIRB_OPENCL=OFF "$@")

echo "== NEON, under qemu"
build build/arm64 "${engine[@]}" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc
arm=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
"${arm[@]}" build/arm64/irisbatch-bench --check &
"${arm[@]}" build/arm64/kernel_check --cases 60 neon-runs neon-direct
wait $!

echo "== An x86-64 without AVX, under qemu"
qemu-x86_64 -cpu qemu64 build/kernel_check --small --cases 20 cpu

# Where the CPU has all of AVX-512, the C tests ran the real thing. EMULATE_AVX512=1 checks the
# emulation there too.
if [[ -n ${EMULATE_AVX512:-} ]] ||
    { grep -qw avx2 /proc/cpuinfo && ! grep -qw avx512_vpopcntdq /proc/cpuinfo; }; then
    echo "== AVX-512, over emulated intrinsics"
    build build/avx512 "${engine[@]}" -DIRB_EMULATE_AVX512=ON
    build/avx512/kernel_check --cases 60 avx512-runs avx512-direct
    build/avx512/irisbatch-bench --check
fi
