#!/usr/bin/env bash
# Builds the packages, installs each outside the checkout, and uses it.
#
#   tests/check_packages.sh [wheel] [source] [git] [deb]
#
# With none named it checks all four. `git` installs the last commit. Run tests/run.sh first: it
# makes the build and the tools used here, in build/ or $IRB_BUILD.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
build=$(realpath "${IRB_BUILD:-build}")
tools=$build/venv/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

fail() {
    echo "check_packages: $*" >&2
    exit 1
}

digest_of() {
    "$1" match "$root/data/synthetic.npz" --json | grep -o '"digest": "[0-9a-f]*' | cut -d '"' -f 4
}
digest=$(digest_of "$build/irisbatch")

# install_and_use NAME REQUIREMENT, in a new virtual environment of that name.
install_and_use() {
    /usr/bin/python3 -m venv --without-pip "$1"
    "$tools/pip" --python "$1/bin/python" install --no-compile "$2"
    [[ $(digest_of "$1/bin/irisbatch") == "$digest" ]] || fail "$1: the command's digest differs"
    "$1/bin/python" - "$root/data/synthetic.npz" "$digest" <<'END'
import importlib.metadata, importlib.resources, sys
import irisbatch

assert irisbatch.__file__.startswith(sys.prefix)
assert irisbatch.__version__ == importlib.metadata.version("irisbatch")
assert importlib.resources.files(irisbatch).joinpath("py.typed").is_file()
assert irisbatch.match(irisbatch.load(sys.argv[1])).to_dict()["digest"] == sys.argv[2]
END
}

# All that a wheel may carry, with the licence under which it does. Read a new library's licence
# before you add it: nothing under the GPL may be carried, and libgomp is the compiler's runtime.
declare -A licences=(
    [libOpenCL]=BSD-2-Clause [libbz2]=bzip2 [libcminpack]=Minpack [libcrypto]=Apache-2.0
    [libcsv]=LGPL-2.1 [libdeflate]=MIT [libgomp]=GCC-exception-3.1 [libjansson]=MIT [libjpeg]=IJG
    [libkissfft]=BSD-3-Clause [libLerc]=Apache-2.0 [liblzma]=0BSD [libpcre2]=BSD-3-Clause
    [libsharpyuv]=BSD-3-Clause [libstb]=MIT [libwebp]=BSD-3-Clause [libzip]=BSD-3-Clause
    [libzstd]=BSD-3-Clause [libxxhash]=BSD-2-Clause
)

# check_licences SITE_PACKAGES
check_licences() {
    local library
    for library in "$1"/irisbatch.libs/*; do
        library=${library##*/}
        [[ ${licences[${library%%[-.]*}]:-} ]] || fail "the wheel carries $library; is it GPL?"
    done
    # One of JBIG-KIT's messages, which would show it even if it were linked in and stripped.
    if grep -rlF "Reached specified image size" "$1"/irisbatch{,.libs}; then
        fail "those files hold JBIG-KIT"
    fi
}

check_wheel() {
    "$tools/pip" wheel --no-deps --wheel-dir raw "$root"
    PATH=$tools:$PATH auditwheel repair --exclude 'libhdf5*' --wheel-dir repaired raw/*.whl 2>log ||
        fail "$(cat log)"
    mkdir no-drivers
    OCL_ICD_VENDORS=$work/no-drivers install_and_use wheel repaired/*.whl
    OCL_ICD_VENDORS=$work/no-drivers wheel/bin/python -c \
        'import irisbatch; assert not irisbatch.devices()["opencl"]'

    local package=(wheel/lib/*/site-packages/irisbatch) borrowed
    borrowed=$(ldd "${package[0]}"/{libirisbatch.so,bin/irisbatch} | grep '=>' |
        grep -v 'irisbatch\.libs\|lib\(c\|m\|mvec\|z\|stdc++\|gcc_s\)\.so' || true)
    [[ -z $borrowed ]] || fail "the wheel does not carry:"$'\n'"$borrowed"
    check_licences "${package[0]%/*}"

    local file
    for file in mat/plain.mat mat/hdf5.mat image/usit.tif; do
        file=$root/tests/fuzz/seeds/$file
        wheel/bin/irisbatch info "$file" --quiet >/dev/null
        wheel/bin/python -c 'import irisbatch, sys; irisbatch.load(sys.argv[1])' "$file" 2>log ||
            fail "$(cat log)"
    done
}

check_source() {
    install_and_use source "$root"
}

check_git() {
    install_and_use git "git+file://$root@$(git -C "$root" rev-parse HEAD)"
}

check_deb() {
    cpack --config "$build/CPackConfig.cmake" -B debs >log || fail "$(cat log)"
    local package=(debs/irisbatch_*.deb) depends
    depends=$(dpkg-deb --field "${package[0]}" Depends)
    [[ $depends == *libmatio[0-9]* && $depends == *libzip* && $depends != *mpi* ]] ||
        fail "the .deb depends on $depends"
    apt-get install --simulate ./debs/*.deb >log || fail "$(cat log)"
    dpkg-deb --extract "${package[0]}" deb
    [[ $(digest_of deb/usr/bin/irisbatch) == "$digest" ]] || fail "the .deb's digest differs"
    deb/usr/bin/irisbatch info "$root/tests/fuzz/seeds/mat/hdf5.mat" --quiet >/dev/null
}

(($#)) || set -- wheel source git deb
for name in "$@"; do
    "check_$name"
    echo "$name: installed and working"
done
