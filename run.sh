#!/usr/bin/env bash
# Installs what is missing, builds irisbatch and evaluates the synthetic gallery in data/.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=host/packages.sh
source host/packages.sh

install_packages "${build_packages[@]}"
echo "Building in build/" >&2
build build

echo "build/irisbatch match data/synthetic.npz --report build/report.html" >&2
build/irisbatch match data/synthetic.npz --quiet --report build/report.html
echo
echo "The report, with its plots, is $PWD/build/report.html"
