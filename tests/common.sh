# shellcheck shell=bash
# Sourced, from the project's root, by tests/run.sh and the scripts in .ci/.

# shellcheck source=host/packages.sh
source host/packages.sh

# Compiled kernels are kept with the build. PoCL would otherwise compile one for each launch size.
export XDG_CACHE_HOME=$PWD/build/cache POCL_WORK_GROUP_SPECIALIZATION=0
# Several programs run at once, so idle threads must not spin.
export OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1
# The wheel is compiled from the same sources with the same flags, so its objects come from ccache.
export CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_DIR=$PWD/build/cache/ccache

titles=() jobs=() logs=()

# begin TITLE COMMAND...: starts the command in the background.
begin() {
    titles+=("$1")
    logs+=("$(mktemp)")
    "${@:2}" &>"${logs[-1]}" &
    jobs+=($!)
}

# Waits for all that were begun, prints what each printed, and fails if any failed.
finish() {
    local i status=0
    for i in "${!jobs[@]}"; do
        wait "${jobs[i]}" || { status=1 titles[i]+=" FAILED"; }
        echo "== ${titles[i]}"
        cat "${logs[i]}"
        rm "${logs[i]}"
    done
    titles=() jobs=() logs=()
    return $status
}
trap finish EXIT
