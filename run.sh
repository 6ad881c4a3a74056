#!/usr/bin/env bash
# Installs what is missing, builds irisbatch and goes from synthetic eye images to a report.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=host/packages.sh
source host/packages.sh

install_packages "${build_packages[@]}"
echo "Building in build/" >&2
build build

show_and_run() {
    echo "$*" >&2
    "$@" --quiet
}
show_and_run build/irisbatch synth --images build/eyes --eyes 40 --samples 4 --size 320x280
show_and_run build/irisbatch match build/eyes --labels build/eyes/labels.csv \
    --report build/report.html
echo
echo "The report, with its plots, is $PWD/build/report.html"
