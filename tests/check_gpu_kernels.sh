#!/bin/bash
# Checks the OpenCL kernels as far as can be done without a GPU.
#
#   tests/check_gpu_kernels.sh [--quick] [pocl] [rusticl] [oclgrind] [compile]
#
# With no check named it runs all four. --quick takes fewer cases. The build, with IRB_TESTS=ON, is
# in build/ or $IRB_BUILD. docs/devices.md lists the packages.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$(realpath "${IRB_BUILD:-build}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

quick=false
if [[ ${1:-} == --quick ]]; then
    quick=true
    shift
fi

fail() {
    echo "check_gpu_kernels: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$work/output" 2>&1 || fail "$* failed:"$'\n'"$(cat "$work/output")"
}

# Makes the named driver's first device opencl:0.
use_driver() {
    export OCL_ICD_VENDORS=/etc/OpenCL/vendors/$1.icd
    [[ -f $OCL_ICD_VENDORS ]] || fail "$OCL_ICD_VENDORS is missing; install $2"
}

# Against the bit-by-bit reference; then every comparator, and reconstruction, against the CPU.
check_results() {
    if $quick; then
        quietly "$build/kernel_check" --cases 1 opencl:0
        quietly "$build/kernel_check" --first 13 --cases 12 opencl:0
    else
        quietly "$build/kernel_check" opencl:0
        quietly "$build/test_opencl_match"
    fi
    quietly "$build/irisbatch-bench" --check --only opencl:0
}

check_pocl() {
    use_driver pocl pocl-opencl-icd
    export POCL_WORK_GROUP_SPECIALIZATION=0 # or each kernel is compiled for each size of group
    check_results
    echo "PoCL: identical results"
}

check_rusticl() {
    use_driver rusticl mesa-opencl-icd
    export RUSTICL_ENABLE=llvmpipe
    check_results
    echo "Rusticl: identical results"
}

# Oclgrind exits with 0 whatever it finds.
simulate() {
    quietly oclgrind --data-races --check-api --log "$work/oclgrind.log" "$@"
    [[ ! -s $work/oclgrind.log ]] || fail "Oclgrind on $*:"$'\n'"$(head -40 "$work/oclgrind.log")"
}

check_oclgrind() {
    local irisbatch=$build/irisbatch cases=12
    $quick && cases=2
    simulate "$build/kernel_check" --small --cases $cases opencl:0
    quietly "$irisbatch" synth --eyes 2 --samples 2 --out "$work/four.npz"
    simulate "$irisbatch" reconstruct "$work/four.npz" --snapshots 2 --interval 1000 \
        --device opencl:0 --out "$work/reconstructed.npz"
    if ! $quick; then
        # So many shifts take the other matching program, which keeps profiles in global memory.
        /usr/bin/python3 -c 'import numpy, sys
numpy.savez(sys.argv[1], codes=numpy.arange(3 * 128).reshape(3, 1, 128) % 11 < 5)' "$work/ring.npz"
        simulate "$irisbatch" match "$work/ring.npz" --shifts 64 --comparator ssf --device opencl:0
    fi
    echo "Oclgrind: nothing to report"
}

# compile NAME PROGRAM [OPTION...] leaves NAME.gfx906 and, if the tools are there, NAME.sm_90.
compile() {
    local out=$work/$1 source=$build/kernels/$2.cl
    local common=("$clang" -x cl -cl-std=CL1.2 -O3 -w -S "$source" "${@:3}")
    "${common[@]}" -target amdgcn-mesa-mesa3d -mcpu=gfx906 -nogpulib -o "$out.gfx906" \
        -Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/gfx906-amdgcn-mesa-mesa3d.bc
    grep -q 'ScratchSize: 0' "$out.gfx906" || fail "$1: no kernel was compiled for gfx906"
    ! grep 'ScratchSize: [1-9]' "$out.gfx906" || fail "$1 spills on gfx906"
    local most
    most=$(sed -n 's/^; NumVgprs: //p' "$out.gfx906" | sort -n | tail -1)
    echo "$1: no spills on gfx906, in up to $most registers"

    "${common[@]}" -target nvptx64-nvidia-nvcl -march=sm_80 -D__OPENCL_VERSION__=120 \
        -Xclang -target-feature -Xclang +ptx75 -o "$out.ptx" \
        -Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/nvptx64--nvidiacl.bc
    command -v ptxas >/dev/null || return 0
    quietly ptxas -v -arch=sm_90 "$out.ptx" -o "$out.cubin"
    ! grep -E '\b[1-9][0-9]* bytes (stack|spill)' "$work/output" || fail "$1 spills on sm_90"
    most=$(sed -n 's/.*Used \([0-9]*\) registers.*/\1/p' "$work/output" | sort -n | tail -1)
    echo "$1: no spills on sm_90, in up to $most registers"
    command -v nvdisasm >/dev/null || return 0
    nvdisasm -c "$out.cubin" >"$out.sm_90"
}

check_compile() {
    PATH=$PATH:/usr/local/cuda/bin
    # Bitcode needs a clang that is no older than the one that made it.
    local version
    version=$(dpkg-query -S /usr/lib/clc/nvptx64--nvidiacl.bc | sed 's/^libclc-\([0-9]*\).*/\1/') ||
        fail "libclc is missing; install libclc-15 and clang-15, or a later pair"
    clang=clang-$version
    command -v "$clang" >/dev/null || fail "install $clang, to go with libclc-$version"

    compile match match -DLARGE=0
    compile match-large match -DLARGE=1
    compile ising ising -DPHASES=2
    compile ising-odd ising -DPHASES=4
    if ! command -v ptxas >/dev/null; then
        echo "NOT CHECKED: spills on sm_90, for want of ptxas (PyPI: nvidia-cuda-nvcc-cu12)"
    elif ! command -v nvdisasm >/dev/null; then
        echo "No prediction for sm_90, for want of nvdisasm (PyPI: nvidia-cuda-nvdisasm)"
    fi
    /usr/bin/python3 tests/predict_gpu_rates.py "$work" data/synthetic.npz
}

(($#)) || set -- pocl rusticl oclgrind compile
for check; do
    [[ $(type -t "check_$check") == function && $check != results ]] ||
        fail "unknown check '$check'; use pocl, rusticl, oclgrind or compile"
    ("check_$check")
done
