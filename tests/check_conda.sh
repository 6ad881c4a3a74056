#!/usr/bin/env bash
# Builds against conda-forge's libraries, installs, and reads files with them. It needs micromamba,
# and the system's compiler and other libraries, which ./run.sh installs.
#
#   tests/check_conda.sh FOLDER
set -euo pipefail
work=$(realpath --canonicalize-missing "${1:?name a folder to work in}")
cd "$(dirname "$0")/.."
# shellcheck source=host/packages.sh
source host/packages.sh

create() {
    [[ -d $work/$1 ]] || micromamba create --quiet --yes -c conda-forge -p "$work/$1" "${@:2}"
}
create conda 'hdf5>=2' glib jansson libzip libtiff libjpeg-turbo cminpack zlib expat
create conda-matio libmatio # apart, because it may be built for an older HDF5

build "$work/conda-build" -DIRB_WERROR=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON \
    -DCMAKE_PREFIX_PATH="$work/conda;$work/conda-matio"
cmake --install "$work/conda-build" --prefix "$work/conda-installed" >/dev/null
programs=$work/conda-installed/bin

ldd "$programs/irisbatch-hdf5" | grep "libhdf5.* => $work/conda/"
seeds=tests/fuzz/seeds
LD_DEBUG=libs "$programs/irisbatch" info $seeds/mat/plain.mat 2>&1 |
    grep "calling init: $work/conda-matio/.*libmatio"
for file in mat/{compressed,hdf5,hdf5-chunks,hdf5-whole}.mat image/usit.tif; do
    expected=$(build/irisbatch info "$seeds/$file" --quiet --json)
    diff <("$programs/irisbatch" info "$seeds/$file" --quiet --json) - <<<"$expected"
done
grep damaged <("$programs/irisbatch" info $seeds/mat/bad-hdf5-short-chunk.mat 2>&1)
echo "conda: built, installed and working"
