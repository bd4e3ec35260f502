#!/usr/bin/env bash
# Installs build/packages/*.deb in a new Debian 12 root, and uses them there as a user who is not root.
# Needs root's rights. It leaves nothing behind but the base system's files, in .deps/debian.tgz.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Mounts and processes end with these namespaces.
if [[ ${1:-} != --inside ]]; then
    [[ -f .deps/debian.tgz ]] ||
        debootstrap --variant=minbase --make-tarball="$PWD/.deps/debian.tgz" bookworm .deps/debian.part >/dev/null
    root=$(mktemp --directory)
    trap 'rm -rf --one-file-system "$root"' EXIT
    unshare --mount --pid --fork --kill-child --mount-proc packaging/try_packages.sh --inside "$root"
    exit
fi

root=$2
chmod 755 "$root"
debootstrap --variant=minbase --unpack-tarball="$PWD/.deps/debian.tgz" bookworm "$root" >/dev/null
mount -t proc proc "$root/proc"
cp -r build/packages "$root/packages"
cp packaging/in_clean_root.sh "$root"
env --ignore-environment PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
    chroot "$root" /in_clean_root.sh
