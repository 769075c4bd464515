#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sysroot.sh [PACKAGE...]: print a folder with the guest's user space, unpacked from
# Debian's packages for ARCH. It has root.cpio to boot, with each PACKAGE added, and
# if there is none, sysroot/ to compile against.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

runtime=(bash busybox coreutils grep sed mawk libstdc++6 libdw1 libzstd1 libtraceevent1
	libslang2 ncurses-base python3-minimal binutils bsdutils)
headers=(libc6-dev libdw-dev liblzma-dev libzstd-dev libtraceevent-dev libslang2-dev libpython3-dev)
runtime+=("$("$BUILD/apt.sh" cache depends libpython3-dev | sed -n 's/.*Depends: \(.*\)-dev$/\1/p')")
[ $# = 0 ] || runtime+=("$@") headers=()

# The file names of some packages and all that they depend on
debs() {
	"$BUILD/apt.sh" get -qq -o Dir::Cache::archives="$CACHE/apt" --print-uris \
		--no-install-recommends install "$@" | cut -d' ' -f2 | sort
}

unpack() {
	local root=$1 deb dir link

	for dir in bin sbin lib lib64; do
		mkdir -p "$root/usr/$dir"
		ln -s "usr/$dir" "$root/$dir"
	done
	for deb in $(debs "${@:2}"); do
		dpkg-deb --fsys-tarfile "$CACHE/apt/$DEB_ARCH/archives/$deb" |
			tar -x -C "$root" --keep-directory-symlink --no-same-owner \
				--exclude={./usr/share/{doc,info,locale,man,zoneinfo},gconv,'libpython*.a'}
	done
	# An absolute link would lead out to the host's files.
	find "$root" -type l -lname '/*' | while read -r link; do
		ln -sfnr "$root$(readlink "$link")" "$link"
	done
}

build() {
	stage "fetching the guest's user space for $ARCH"
	logged "sysroot-$ARCH" "$BUILD/apt.sh" get -y --download-only --no-install-recommends install \
		"${runtime[@]}" "${headers[@]}"
	[ ${#headers[@]} = 0 ] || unpack "$1/sysroot" "${runtime[@]}" "${headers[@]}"
	unpack "$1/root" "${runtime[@]}"
	(cd "$1/root" && find . | cpio --quiet -o -H newc -R 0:0) >"$1/root.cpio"
	rm -rf "$1/root"
}

list=$(debs "${runtime[@]}" "${headers[@]}") ||
	die "apt cannot find the guest's packages for $DEB_ARCH${1:+, with $*}"
cached "sysroot-$ARCH-$({
	echo "$list" "${runtime[@]}"
	declare -f unpack build
} | digest)" build
