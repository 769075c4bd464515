#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print a folder with FLAVOUR's perf, laid out as the guest's root.
# shellcheck source=tools/vm/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

source=$("$VM/source.sh")
changes=$("$VM/apply.sh" "$source")/perf
userspace=$("$VM/sysroot.sh")
sysroot=$userspace/sysroot

# Stock perf does not always build without a warning.
[ "$FLAVOUR" = patched ] && werror=1 || werror=0

compile() {
	clean_env PKG_CONFIG_SYSROOT_DIR="$sysroot" \
		PKG_CONFIG_LIBDIR="$sysroot/usr/lib/$TRIPLET/pkgconfig" \
		make -C tools/perf -f Makefile.perf -j"$JOBS" O="$objects" ARCH="$ARCH" \
		CROSS_COMPILE="$TRIPLET-" CC="ccache $TRIPLET-gcc --sysroot=$sysroot" \
		EXTRA_CFLAGS="-O1 -g0" WERROR="$werror" PKG_CONFIG=pkgconf prefix=/usr \
		PYTHON=python3 PYTHON_CONFIG="$sysroot/usr/bin/$TRIPLET-python3-config" \
		NO_{DEMANGLE,JEVENTS,LIBBPF,LIBPERL,LIBUNWIND,LIBLLVM,SLANG,JVMTI,SHELLCHECK}=1 "$objects/perf"
}

build() {
	local name=perf-$FLAVOUR-${source##*/} libexec=$1/usr/libexec/perf-core

	lock "$name"
	stage "building the $FLAVOUR $BASE perf ($ARCH)"
	cd "$("$VM/worktree.sh" "$source" "$changes" "$name")"
	objects=$PWD/build-${userspace##*/}
	incremental "$objects" logged "perf-$FLAVOUR-$BASE-$ARCH" compile

	install -D "$objects/perf" "$1/usr/bin/perf"
	mkdir -p "$libexec/tests"
	cp -r tools/perf/scripts "$libexec"
	cp -r tools/perf/tests/{shell,attr,attr.py} "$libexec/tests"
}

cached "perf-${source##*/}-$ARCH-$({
	digest_dirs "$changes"
	echo "${userspace##*/}"
	cat "$VM/perf.sh"
	"$TRIPLET-gcc" --version
} | digest)" build
