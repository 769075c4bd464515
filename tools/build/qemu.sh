#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print the folder of a QEMU whose x86 CPUs have counters: Debian 12's source
# package, with tools/vm/pmu. It uses the firmware of the machine's own QEMU.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"

export ARCH=x86_64 SOURCES=1
ours=$VM/pmu

fetch() {
	stage "fetching QEMU $version from Debian"
	make_scratch
	cd "$SCRATCH"
	logged fetch-qemu "$BUILD/apt.sh" get source "qemu=$version" ||
		die "cannot fetch the source of QEMU $version from Debian"
	mv qemu-*/{,.[!.]}* "$1"
	# Its tests take long to set up.
	sed -i "/^subdir('tests')/d" "$1/meson.build"
}

# The files that differ from Debian's
changes() {
	sed -n 's,^+++ b/,,p' "$ours/hooks.patch" | rsync --files-from=- "$source" "$1"
	patch --quiet --no-backup-if-mismatch -d "$1" -p1 <"$ours/hooks.patch" ||
		die "tools/vm/pmu/hooks.patch does not apply to QEMU $version"
	install -D -m 644 -t "$1/target/i386/tcg/pmu" "$ours"/{*.[ch],meson.build}
	install -D -m 644 "$ours/devices.mak" "$1/configs/devices/x86_64-softmmu/pmu.mak"
}

compile() {
	[ -e build/build.ninja ] || (cd build && clean_env ../configure --cc='ccache gcc' \
		--target-list=x86_64-softmmu --without-default-features --without-default-devices \
		--with-devices-x86_64=pmu --with-git-submodules=ignore --meson=meson \
		--enable-fdt=system --disable-debug-info --disable-werror -Doptimization=1 \
		--firmwarepath=/usr/share/qemu:/usr/share/seabios) &&
		clean_env ninja -C build -j"$JOBS" qemu-system-x86_64
}

build() {
	lock "${source##*/}"
	stage "building QEMU with x86 counters; the first time takes minutes"
	make_scratch
	changes "$SCRATCH"
	cd "$("$BUILD/worktree.sh" "$source" "$SCRATCH" "${source##*/}")"
	incremental build logged qemu compile
	cp build/qemu-system-x86_64 "$1"
}

version=$("$BUILD/apt.sh" cache -q madison qemu | awk '/ Sources$/ { print $3 }' | sort -V | tail -n 1)
[ -n "$version" ] || die "this machine's mirror of Debian lacks the source of bookworm's QEMU"
source=$(cached "qemu-${version//[^[:alnum:].-]/-}" fetch)

cached "${source##*/}-pmu-$({
	digest_dirs "$ours"
	declare -f changes compile build
	gcc --version
} | digest)" build
