#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print the folder of BASE's unpatched source: a copy of KERNEL_SRC, or Debian's
# package (version RELEASE, or the newest), from the machine's own suite if that
# has it. Work trees are hard links into it, so nothing may write there.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

unpack() {
	tar -xf "$2" -C "$1" --strip-components=1 --no-same-owner || die "cannot unpack $2"
}

# The first of the versions on stdin that is RELEASE, with or without Debian's revision
pick() {
	local version picked=''

	while read -r version; do
		[[ -n ${RELEASE:-} && $version != "$RELEASE"?(-*) ]] || : "${picked:=$version}"
	done
	echo "$picked"
}

from_debian() {
	local package=linux-source-$BASE=$version

	stage "fetching $package from Debian"
	make_scratch
	cd "$SCRATCH"
	logged "fetch-$BASE" "$BUILD/apt.sh" get download "$package" ||
		die "cannot fetch $package. If it has gone from Debian's archive, $instead"
	dpkg-deb -x ./*.deb .
	unpack "$1" "usr/src/linux-source-$BASE.tar.xz"
}

from_user() {
	stage "copying $KERNEL_SRC"
	if [ -d "$KERNEL_SRC" ]; then
		rsync -rlpt --chmod=u+w --exclude=/.git "$KERNEL_SRC/" "$1"
	else
		unpack "$1" "$KERNEL_SRC"
	fi
	rm -rf "$1/.git"
	logged "mrproper-$BASE" clean_env make -C "$1" mrproper
}

if [ -z "${KERNEL_SRC:-}" ]; then
	instead="give a tree or a tarball of Linux $BASE with KERNEL_SRC="
	command -v apt-get >/dev/null || die "there is no apt to fetch Debian's source with; $instead"
	export ARCH=x86_64 ALL_SUITES='' # the package is the same for all
	version=$("$BUILD/releases.sh" own | pick)
	if [ -z "$version" ]; then
		ALL_SUITES=1
		offered=$("$BUILD/releases.sh")
		version=$(pick <<<"$offered")
		[ -n "$offered" ] ||
			die "linux-source-$BASE has gone from Debian's bookworm and trixie suites," \
				"or this machine's mirror lacks them; $instead"
		[ -n "$version" ] ||
			die "Debian does not offer linux-source-$BASE $RELEASE, or no longer does." \
				"RELEASE can be one of: ${offered//$'\n'/ }; or $instead"
	fi
	cached "linux-${version//[^[:alnum:].-]/-}" from_debian
elif [ -d "$KERNEL_SRC" ]; then
	cached "linux-$BASE-$(find "$KERNEL_SRC" -name .git -prune -o ! -type d -printf '%P %s %T@\n' |
		sort | digest)" from_user
else
	cached "linux-$BASE-$(digest <"$KERNEL_SRC")" from_user
fi
