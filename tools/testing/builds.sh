#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-builds: the series applies to each of Debian's point releases, builds
# after each of its patches and in configs that the guests do not have, and
# works from a user's own source, as a package, installed and as posted.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/build/kbuild.sh
. "$BUILD/kbuild.sh"

quietly() {
	"$@" >/dev/null
}

releases() {
	local release

	[ -z "${KERNEL_SRC:-}" ] || return 0
	for release in $("$BUILD/releases.sh"); do
		RELEASE=$release ARCH=x86_64 check "applies and compiles, $release" "$TESTING/warnings.sh"
	done
}

# touched PATCH PATTERN: the files that it leaves changed and that match.
touched() {
	sed -n 's,^+++ b/\([^\t]*\).*,\1,p' "$1" | grep -E "$2" || true
}

# The guest's kernel, in a tree of its own so that the next guest need not wait for a rebuild.
links() (
	one_target
	source=$("$BUILD/source.sh") && changes=$("$BUILD/apply.sh" "$source")/kernel || exit
	name=link-${source##*/} objects=build-$ARCH
	lock "$name"
	stage "linking the $BASE kernel ($ARCH)"
	cd "$("$BUILD/worktree.sh" "$source" "$changes" "$name")" &&
		incremental "$objects" logged "link-$BASE-$ARCH" \
			configure "$objects" "$TOP"/kernel/{guest,"$ARCH"}.config &&
		incremental "$objects" logged "link-$BASE-$ARCH" kbuild "$objects" vmlinux
)

# compiles FILE...: each of them, for the first architecture that has it, starting with ARCH.
compiles() {
	local target left=("$@") first=${ARCH:-arm64} second=x86_64

	[ "$first" = arm64 ] || second=arm64
	for target in "$first" "$second" arm; do
		printf '%s\n' "${left[@]}" | grep -Pq "^(?!arch/|\$)|^arch/${target%_64}/" || continue
		ARCH=${target/%arm/arm64} "$TESTING/warnings.sh" "$target" >"$SCRATCH/compiled" || {
			cat "$SCRATCH/compiled"
			return 1
		}
		mapfile -t left < <(printf '# compiled %s\n' "${left[@]}" |
			grep -vxFf "$SCRATCH/compiled" | cut -d' ' -f3-)
	done
	[ ${#left[@]} = 0 ] || echo "# no config in kernel/ builds ${left[*]}"
	[ ${#left[@]} = 0 ]
}

# Any file may depend on a header, a makefile or a Kconfig, so those take a whole kernel.
builds_at() {
	local files shared

	[ -z "$(touched "$1" '^tools/')" ] || ARCH=x86_64 quietly "$BUILD/perf.sh" || return
	mapfile -t files < <(touched "$1" '\.c$' | grep -v '^tools/')
	compiles "${files[@]}" || return

	shared=$(touched "$1" . | grep -Ev '^(tools|Documentation)/|\.c$') || return 0
	if [ -n "$(touched "$1" '^arch/x86/')" ]; then
		ARCH=x86_64 links || return
		[[ $shared = *arm* ]] || return 0
	fi
	ARCH=arm64 links
}

patches() {
	local patch

	mkdir "$SCRATCH/$BASE"
	for patch in "${PATCHES:-$TOP/patches}/$BASE"/*.patch; do
		cp "$patch" "$SCRATCH/$BASE"
		PATCHES=$SCRATCH check "$BASE builds at ${patch##*/}" builds_at "$patch"
	done
}

# tiny KBUILD_ARCH OPTION...: link a tinyconfig kernel, in which each OPTION must be off.
tiny() (
	one_target
	source=$("$BUILD/source.sh")
	changes=$("$BUILD/apply.sh" "$source")/kernel
	name=tiny-${source##*/}
	lock "$name"
	cd "$("$BUILD/worktree.sh" "$source" "$changes" "$name")" &&
		incremental "build-$1" logged "tiny-$BASE-$1" kbuild "build-$1" ARCH="$1" tinyconfig &&
		incremental "build-$1" logged "tiny-$BASE-$1" kbuild "build-$1" ARCH="$1" vmlinux &&
		! printf 'CONFIG_%s=y\n' "${@:2}" | grep -xFf - "build-$1/.config"
)

configs() {
	ARCH=x86_64 check "$BASE builds for 32-bit x86 without SMP" tiny i386 64BIT SMP
	ARCH=arm64 check "$BASE builds without CONFIG_PERF_EVENTS" tiny arm64 PERF_EVENTS
	ARCH=arm64 check "$BASE compiles for 32-bit Arm" "$TESTING/warnings.sh" arm
}

# The package of a small config holds a kernel of its own name, which records.
deb_boots() (
	CONFIG=$("$BUILD/kernel.sh")/.config "$TOP/tools/series/deb.sh" &&
		dpkg-deb -x "$OUT"/linux-image-*-perf-inherit_*.deb "$OUT" &&
		KERNEL_IMAGE=$(echo "$OUT"/boot/vmlinuz-*) \
			"$VM/run.sh" 'uname -r | grep -e -perf-inherit && /opt/bench/demo.sh >/dev/null'
)

deb() {
	ARCH=x86_64 OUT=$SCRATCH/deb-$BASE check "$BASE boots from its package and records" deb_boots
}

perf_installs() (
	perf=$("$TOP/tools/series/install-perf.sh") &&
		"$perf" test 'Periods do not wrap' 2>&1 | grep -q 'wrap .*: Ok$'
)

installed() {
	PREFIX=$SCRATCH/prefix-$BASE check "$BASE perf installs and passes a unit test" perf_installs
}

listing() {
	find "$1" -printf '%P %s %m %n %T@\n' | sort | digest
}

# patched_from KERNEL_SRC: print the folder of the files that the series changes.
patched_from() (
	export KERNEL_SRC=$1 CACHE=$SCRATCH/cache
	source=$("$BUILD/source.sh") && "$BUILD/apply.sh" "$source"
)

# A tree that has been configured, and a tarball of it, give what Debian's source does.
own_source_works() (
	source=$("$BUILD/source.sh") && expected=$("$BUILD/apply.sh" "$source") || exit
	tree="$SCRATCH/own/my linux"
	trap 'rm -rf "$SCRATCH"/{own,cache}' EXIT
	mkdir "$SCRATCH/own" && cp -a "$source" "$tree" && echo CONFIG_SMP=y >"$tree/.config" &&
		tar -cf "$tree.tar" -C "$SCRATCH/own" "${tree##*/}" || exit
	before=$(listing "$tree")
	for own in "$tree" "$tree.tar"; do
		patched=$(patched_from "$own") && diff -r "$expected" "$patched" || exit
	done
	[ "$(listing "$tree")" = "$before" ]
)

own() {
	ARCH=x86_64 check "$BASE applies to a copy of KERNEL_SRC, tree or tarball" own_source_works
}

# The posted series applies, passes checkpatch, and its selftests run from the tree.
mbox_works() (
	one_target
	source=$("$BUILD/source.sh")
	tree=$SCRATCH/posted-$BASE selftests=tools/testing/selftests
	mbox=$("$TOP/tools/series/mbox.sh") || exit
	patches=("$mbox"/*.patch)
	checkpatch --patch "${patches[@]:1}" || exit
	(cd "$source" && printf '%s\n' "$selftests"/{lib.mk,kselftest*.h,perf_events/*}) |
		sparse_tree "$source" "$tree" "${patches[@]:1}" || exit
	logged "posted-$BASE" clean_env make -j"$JOBS" -C "$tree/$selftests/perf_events" \
		CC="$TRIPLET-gcc" &&
		PARTS='' PROGRAMS=$tree/$selftests/perf_events "$VM/run.sh" './inherit_threads >/dev/null'
)

mbox() {
	ARCH=x86_64 OUT=$SCRATCH check "$BASE as posted applies, and its selftests run" mbox_works
}

choose_suites releases patches configs own deb installed mbox
for name in $SUITES; do
	for base in $(chosen_bases); do
		BASE=$base "$name"
	done
done
summary
