#!/usr/bin/env bash
# Packs the product in build/, which must be up to date, into build/packages/*.deb.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

version=$(build/bin/penstock --version)
rm -rf build/packages
mkdir -p build/packages/work
cp -r packaging/debian build/packages/work
cat >build/packages/work/debian/changelog <<TEXT
penstock (${version#* }) stable; urgency=medium

  * CHANGELOG.md lists the changes that users must act on.

 -- $(sed -n 's/^Maintainer: //p' packaging/debian/control)  $(date --rfc-email --date "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")
TEXT
BUILD=$PWD/build env --chdir build/packages/work debian/rules binary >&2
rm -r build/packages/work
ls build/packages/*.deb
