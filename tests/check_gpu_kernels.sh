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

# The named kernels against the bit-by-bit reference; then every comparator, and reconstruction,
# against the CPU.
check_results() {
    local targets=("${@/#/opencl:0-}")
    if $quick; then
        quietly "$build/kernel_check" --cases 1 "${targets[@]}"
        quietly "$build/kernel_check" --first 13 --cases 12 "${targets[@]}"
    else
        quietly "$build/test_opencl_match"
        quietly "$build/kernel_check" "${targets[@]}"
    fi
    grep -q '^[1-9][0-9]* ties between unequal' "$work/output" || fail "no case had a tie"
    for target in "${targets[@]}"; do quietly "$build/irisbatch-bench" --check --only "$target"; done
}

check_pocl() {
    use_driver pocl pocl-opencl-icd
    export POCL_WORK_GROUP_SPECIALIZATION=0 # or each kernel is compiled for each size of group
    check_results runs tensor
    echo "PoCL: identical results"
}

check_rusticl() {
    use_driver rusticl mesa-opencl-icd
    export RUSTICL_ENABLE=llvmpipe
    check_results runs
    echo "Rusticl: identical results"
}

# Oclgrind exits with 0 whatever it finds.
simulate() {
    quietly oclgrind --data-races --check-api --log "$work/oclgrind.log" "$@"
    [[ ! -s $work/oclgrind.log ]] || fail "Oclgrind on $*:"$'\n'"$(head -40 "$work/oclgrind.log")"
}

check_oclgrind() {
    if ! command -v oclgrind >/dev/null; then # Debian 13 has no package of it
        [[ ${CI:-} != true ]] || fail "Oclgrind is missing, and CI may not skip it"
        echo "Oclgrind: SKIPPED, as it is not installed"
        return
    fi
    local irisbatch=$build/irisbatch cases=12
    $quick && cases=2
    simulate "$build/kernel_check" --small --cases $cases opencl:0-runs
    simulate "$build/kernel_check" --small --cases $((cases / 2)) opencl:0-tensor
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

# NVIDIA's assembler and disassembler, from its own packages on PyPI. They need no GPU.
install_nvidia_tools() {
    local venv=$build/nvidia wanted=tests/gpu/requirements.txt
    if ! cmp -s $wanted "$venv/installed"; then
        quietly /usr/bin/python3 -m venv "$venv"
        quietly "$venv/bin/pip" install --requirement $wanted
        cp $wanted "$venv/installed"
    fi
    ptxas=$(find "$venv/" -type f -name ptxas)
    nvdisasm=$(find "$venv/" -type f -name nvdisasm)
    [[ -x $ptxas && -x $nvdisasm ]] || fail "$wanted did not bring ptxas and nvdisasm to $venv"
}

# to_assembly PROGRAM LIBCLC [OPTION...]
to_assembly() {
    quietly "$clang" -x cl -cl-std=CL1.2 -O3 -w -S "$build/kernels/$1.cl" \
        -Xclang -mlink-builtin-bitcode -Xclang "/usr/lib/clc/$2.bc" "${@:3}"
}

# for_amd PROGRAM [OPTION...]
for_amd() {
    local out=$work/gfx906.s
    to_assembly "$1" gfx906-amdgcn-mesa-mesa3d -target amdgcn-mesa-mesa3d -mcpu=gfx906 -nogpulib \
        -o "$out" "${@:2}"
    grep -q 'ScratchSize: 0' "$out" || fail "$*: no kernel was compiled for gfx906"
    ! grep 'ScratchSize: [1-9]' "$out" || fail "$* spills on gfx906"
    echo "$*: up to $(sed -n 's/^; NumVgprs: //p' "$out" | sort -n | tail -1) registers on gfx906"
}

# for_nvidia "TARGET..." PROGRAM [OPTION...] leaves program.ptx and each TARGET.cubin.
for_nvidia() {
    local architectures=$1 target most
    shift
    to_assembly "$1" nvptx64--nvidiacl -target nvptx64-nvidia-nvcl -march=sm_80 \
        -D__OPENCL_VERSION__=120 -Xclang -target-feature -Xclang +ptx75 \
        -o "$work/program.ptx" "${@:2}"
    for target in $architectures; do
        quietly "$ptxas" -v -arch="$target" "$work/program.ptx" -o "$work/$target.cubin"
        grep -q ' 0 bytes spill stores' "$work/output" || fail "ptxas said nothing of spills"
        ! grep -E '\b[1-9][0-9]* bytes (stack|spill)' "$work/output" || fail "$* spills on $target"
        most=$(sed -n 's/.*Used \([0-9]*\) registers.*/\1/p' "$work/output" | sort -n | tail -1)
        echo "$*: up to $most registers on $target"
    done
}

# tensor K COMPARATORS, which has a bit for each. The products take two loops, each with one native
# instruction for every shift and column of a strip. The assembler may unroll a short loop.
tensor() {
    local target found wanted=$((2 * 8 * (2 * $1 + 1)))
    for_nvidia "sm_80 sm_90" tensor -DTENSOR_CORES=1 -DIRB_FIXED_SHIFTS="$1" -DFIXED_COMPARATORS="$2"
    for target in sm_80 sm_90; do
        quietly "$nvdisasm" -c "$work/$target.cubin"
        found=$(grep -c 'BMMA\.168256\.AND\.POPC' "$work/output" || true)
        ((found > 0 && found % wanted == 0)) ||
            fail "tensor at K = $1 has $found BMMA on $target, not $wanted"
    done
}

# A comparator's bit in FIXED_COMPARATORS, which follows its place in the table.
bit_of() {
    local line
    line=$(grep '^ *X(IRB_' kernels/rules/types.h | grep -nF "\"$1\"") || fail "no comparator $1"
    echo $((1 << (${line%%:*} - 1)))
}

interpret() {
    quietly env OPENBLAS_NUM_THREADS=1 /usr/bin/python3 -B tests/gpu/interpret_tensor.py \
        "$work/program.ptx" "$@"
    echo "Its PTX, interpreted: $(cat "$work/output")"
}

check_compile() {
    # Bitcode needs a clang that is no older than the one that made it.
    local version
    version=$(dpkg-query -S /usr/lib/clc/nvptx64--nvidiacl.bc | sed 's/^libclc-\([0-9]*\).*/\1/') ||
        fail "libclc is missing; install libclc-15 and clang-15, or a later pair"
    clang=clang-$version
    command -v "$clang" >/dev/null || fail "install $clang, to go with libclc-$version"
    install_nvidia_tools

    local minhd fusion ssf open_iris shifts phases
    minhd=$(bit_of minhd) fusion=$(bit_of minhd+gaussfit) ssf=$(bit_of ssf)
    open_iris=$(bit_of open-iris)
    tensor 8 "$minhd"
    interpret 8 minhd
    tensor 16 "$minhd"
    interpret 16 minhd
    if ! $quick; then
        tensor 15 $((ssf | minhd))
        interpret 15 ssf minhd
        for shifts in {0..16}; do
            tensor "$shifts" "$minhd"
            tensor "$shifts" "$fusion"
        done
    fi

    local fixed=(-DLARGE=0 -DIRB_FIXED_SHIFTS=8 "-DFIXED_COMPARATORS=$fusion")
    for_amd runs "${fixed[@]}" -DBYTE_OFFSETS=1
    for_nvidia sm_90 runs "${fixed[@]}" -DSLOW_POPCOUNT=1
    for_amd runs -DLARGE=1 -DBYTE_OFFSETS=1
    for_nvidia sm_90 runs -DLARGE=1 -DSLOW_POPCOUNT=1
    local halves=(-DLARGE=0 -DCOPIES=2 -DIRB_FIXED_SHIFTS=15 "-DFIXED_COMPARATORS=$open_iris")
    for_amd runs "${halves[@]}" -DBYTE_OFFSETS=1
    for_nvidia sm_90 runs "${halves[@]}" -DSLOW_POPCOUNT=1
    for phases in 2 4; do
        for_amd ising -DPHASES=$phases
        for_nvidia sm_90 ising -DPHASES=$phases
    done
    echo "Compiled: no spills, and the tensor kernel's products are native"
}

(($#)) || set -- pocl rusticl oclgrind compile
for check; do
    [[ $(type -t "check_$check") == function && $check != results ]] ||
        fail "unknown check '$check'; use pocl, rusticl, oclgrind or compile"
    ("check_$check")
done
