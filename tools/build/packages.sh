#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# packages.sh [--no-guest] PACKAGE...: install the host's missing packages: the
# common ones and those named. A target that boots no guest needs fewer, and on
# another distribution it goes on with what is there.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"

wanted=(make gcc libc6-dev git bison flex libelf-dev xz-utils patch rsync pkgconf python3)
if [ "${1:-}" = --no-guest ]; then
	wanted+=("${@:2}")
	command -v dpkg-query >/dev/null || exit 0
else
	wanted+=(bc ccache cpio "$@")
	for ARCH in $(chosen_arches); do
		one_target
		[ "$ARCH" = arm64 ] && wanted+=(qemu-system-arm device-tree-compiler) ||
			wanted+=(qemu-system-x86)
		[ "$CPU" = "$(uname -m)" ] || wanted+=("gcc-${TRIPLET/_/-}")
	done
	command -v dpkg-query >/dev/null ||
		die "this is not Debian. The guest is made of Debian packages, so run this in a" \
			"Debian container. It needs: apt dpkg ${wanted[*]}"
fi

missing=()
for package in "${wanted[@]}"; do
	dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
		missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

stage "missing packages: ${missing[*]}"
[ "${INSTALL_PACKAGES:-1}" = 1 ] ||
	die "INSTALL_PACKAGES is off; as root, run: apt-get install ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
if [ "$EUID" != 0 ]; then
	command -v sudo >/dev/null ||
		die "there is no sudo; as root, run: apt-get install ${missing[*]}"
	as_root=(sudo "${as_root[@]}")
fi
"${as_root[@]}" apt-get -qq update >&2 || stage "some package lists could not be updated"
logged packages "${as_root[@]}" apt-get install -y --no-install-recommends "${missing[@]}"
