#!/usr/bin/env bash
# Runs the README's two commands in a fresh root of another Debian release. It needs to be root.
#
#   tests/check_debian.sh FOLDER [COMMAND]
#
# FOLDER gets Debian 13, or $RELEASE, unless it holds a root already. The working tree is copied to
# /irisbatch in it, and COMMAND runs there in place of the README's two.
set -euo pipefail
root=$(realpath --canonicalize-missing "${1:?name a folder for the root}")
command=${2:-./run.sh && tests/run.sh}
cd "$(dirname "$0")/.."
# shellcheck source=host/packages.sh
source host/packages.sh
install_packages git debootstrap debian-archive-keyring

if [[ $root == / ]] || [[ ! -e $root/var/log/bootstrap.log && -n $(ls -A "$root" 2>/dev/null) ]]; then
    echo "$root is neither empty nor a root that debootstrap made" >&2
    exit 2
fi
[[ -x $root/usr/bin/apt-get ]] || debootstrap --variant=minbase "${RELEASE:-trixie}" "$root" >&2

# Only build/ is kept from an earlier run.
mkdir -p "$root/irisbatch"
find "$root/irisbatch" -mindepth 1 -maxdepth 1 ! -name build -exec rm -rf {} +
git ls-files -z --cached --others --exclude-standard | tar --create --null --files-from - |
    tar --extract --directory "$root/irisbatch"
if [[ -d ../shared/peers ]]; then
    mkdir -p "$root/shared"
    cp -r ../shared/. "$root/shared"
fi

# The root reaches apt's and pip's servers as this machine does.
for file in /etc/resolv.conf /etc/hosts /etc/pip.conf; do
    [[ ! -e $file ]] || cp "$file" "$root/etc"
done
settings=(PATH=/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8)
if [[ -n ${PIP_CERT:-} ]]; then
    cp "$PIP_CERT" "$root/etc/pip.pem"
    settings+=(PIP_CERT=/etc/pip.pem)
fi
for name in CI http_proxy https_proxy; do
    [[ -z ${!name:-} ]] || settings+=("$name=${!name}")
done

# The mounts are private to this namespace, and vanish with it.
# shellcheck disable=SC2016
unshare --mount bash -euc '
    mount --bind "$0" "$0"
    for folder in /dev /proc /sys; do mount --rbind $folder "$0$folder"; done
    exec chroot "$0" "$@"' "$root" env -i -C /irisbatch "${settings[@]}" bash -c "$command"
