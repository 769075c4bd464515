#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print the folder of BASE's unpatched source: a copy of KERNEL_SRC, or Debian's
# package (version RELEASE, or the newest). Work trees are hard links into it,
# so nothing may write there.
# shellcheck source=tools/vm/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

unpack() {
	tar -xf "$2" -C "$1" --strip-components=1 --no-same-owner || die "cannot unpack $2"
}

from_debian() {
	stage "fetching $package from Debian"
	make_scratch
	cd "$SCRATCH"
	logged "fetch-$BASE" "$VM/apt.sh" get download "$package"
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
	[[ ${RELEASE:--} = *-* ]] || RELEASE+='-*' # any Debian revision
	package=linux-source-$BASE${RELEASE:+=$RELEASE}
	export ARCH=x86_64 # the package is the same for all
	version=$("$VM/apt.sh" cache show --no-all-versions "$package" | sed -n 's/^Version: //p') || true
	[ -n "$version" ] ||
		die "this machine's apt sources do not offer $package;" \
			"give a tree or a tarball with KERNEL_SRC="
	cached "linux-${version//[^[:alnum:].-]/-}" from_debian
elif [ -d "$KERNEL_SRC" ]; then
	cached "linux-$BASE-$(find "$KERNEL_SRC" -name .git -prune -o ! -type d -printf '%P %s %T@\n' |
		sort | digest)" from_user
else
	cached "linux-$BASE-$(digest <"$KERNEL_SRC")" from_user
fi
