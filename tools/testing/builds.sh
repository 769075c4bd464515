#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-builds: the series applies to each of Debian's point releases, builds
# after each of its patches and in configs that the guests do not have, and works
# after each topic, from a user's own source, as a package, installed and as posted.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/build/kbuild.sh
. "$BUILD/kbuild.sh"
# shellcheck source=tools/series/topics.sh
. "$TOP/tools/series/topics.sh"

# The topic that completes the feature
CORE=5

quietly() {
	"$@" >/dev/null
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

# The kernel's changed files are compiled, and all of perf.
release_builds() {
	local source changes files

	source=$("$BUILD/source.sh") && changes=$("$BUILD/apply.sh" "$source") || return
	mapfile -t files < <(find "$changes/kernel" -name '*.c' -printf '%P\n')
	PLAIN=1 compiles "${files[@]}" && ARCH=x86_64 quietly "$BUILD/perf.sh"
}

# One Debian revision of each release. RELEASE names a single one.
releases() {
	local release offered

	[ -z "${KERNEL_SRC:-}" ] || return 0
	offered=${RELEASE:-$("$BUILD/releases.sh" | cut -d- -f1 | sort -uV)}
	[ -n "$offered" ] || result 1 "Debian offers a release of $BASE"
	for release in $offered; do
		RELEASE=$release check "applies and compiles, $release" release_builds
	done
}

# run_selftests NAME PATTERN PROGRAM...: those that match, if any does
run_selftests() {
	local programs

	mapfile -t programs < <(printf '/opt/selftests/%s\n' "${@:3}" | grep -P "/inherit_$2")
	[ ${#programs[@]} = 0 ] || PARTS=selftests suite "$1" "$VM/run.sh" "$(each "${programs[@]}")"
}

# Before the tool follows threads, it still records a group of the first one.
plain_group() {
	"$VM/run.sh" "perf record -q -c 10 -e '{page-faults,minor-faults}:S' ls -R /usr >/dev/null &&
		perf script -F event | grep -c minor-faults >/dev/null"
}

demo() {
	"$VM/run.sh" '/opt/bench/demo.sh counts &>log || { cat log; false; }'
}

# Each prefix of the topics, or the one that ends with TOPIC. On arm64 unless
# ARCH says otherwise, because that has a PMU. A topic of the tool leaves the
# kernel as it was, and the selftests are not run on it again.
prefixes() {
	local topic on programs numbers patches series=${PATCHES:-$TOP/patches}/$BASE
	local -x ARCH=${ARCH:-arm64} PATCHES

	for topic in $last_topics; do
		on="$BASE $ARCH up to topic $topic" PATCHES=$SCRATCH/up-to-$topic
		mkdir -p "$PATCHES/$BASE"
		mapfile -t numbers < <(seq "$topic")
		topic_patches "$series" "${numbers[@]}" | xargs -d '\n' cp -t "$PATCHES/$BASE"
		mapfile -t patches < <(topic_patches "$series" "$topic")

		if [ -n "${TOPIC:-}" ] || touched_files /dev/null "${patches[@]}" | quietly grep -v '^tools/'; then
			mapfile -t programs < <(topic_files "${numbers[@]}" | sed -n 's/\.c$//p')
			ICOUNT=0 run_selftests "selftests, $on" '(?!hw)' "${programs[@]}"
			if [ "$ARCH" = arm64 ]; then
				run_selftests "PMU selftests, $on" 'hw(?!_race)' "${programs[@]}"
				ICOUNT=0 run_selftests "PMU races, $on" hw_race "${programs[@]}"
			fi
		fi
		if ((topic >= CORE)); then
			ICOUNT=0 check "demo, $on" demo
		elif ((topic == CORE - 1)); then
			ICOUNT=0 check "perf records a group, $on" plain_group
		else
			PARTS='' check "boots, $on" "$VM/run.sh" true
		fi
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
			"$VM/run.sh" 'uname -r | grep -e -perf-inherit && /opt/bench/demo.sh counts >/dev/null'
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

# thread_works THREAD: it applies to $posted and passes checkpatch. If it has
# selftests they build there, and the last one runs. That takes arm64's PMU.
thread_works() (
	one_target
	patches=("$1"/!(0000-*))
	apply_series "$posted" "${patches[@]}"
	checkpatch --patch "${patches[@]}" || exit
	added=$(touched_files "${patches[@]}" | sed -n "s,^$SELFTESTS/\(inherit_.*\)\.c\$,\1,p")
	[ -n "$added" ] || exit 0
	userspace=$("$BUILD/sysroot.sh") || exit
	logged "posted-$BASE" clean_env make -j"$JOBS" -C "$posted/$SELFTESTS" \
		CC="ccache $TRIPLET-gcc --sysroot=$userspace/sysroot" || exit
	for program in $added; do
		[ -x "$posted/$SELFTESTS/$program" ] || die "$program was not built"
	done
	[[ $program = *_hw* && $program != *_race* ]] || export ICOUNT=0
	PARTS='' PROGRAMS=$posted/$SELFTESTS "$VM/run.sh" \
		"./$program >log && grep -q '^ok [^#]*$' log || ! cat log"
)

mbox() {
	local source thread threads posted=$SCRATCH/posted-$BASE

	source=$("$BUILD/source.sh")
	TOPIC='' OUT=$SCRATCH check "$BASE is written as threads" quietly "$TOP/tools/series/mbox.sh"
	mapfile -t threads < <(find "$SCRATCH/mbox-$BASE" -mindepth 1 -maxdepth 1 | sort -V)
	[ ${#threads[@]} != 0 ] || return 0
	{
		touched_files "$SCRATCH/mbox-$BASE"/*/*.patch
		(cd "$source" && printf '%s\n' "${SELFTESTS%/*}"/{lib.mk,kselftest*.h} "$SELFTESTS"/*)
	} | sparse_base "$source" "$posted"
	for thread in "${threads[@]}"; do
		ARCH=arm64 check "$BASE ${thread##*/} works as posted" thread_works "$thread"
	done
}

choose_suites releases patches prefixes configs own deb installed mbox
last_topics=$(chosen_topics | cut -d- -f1)
for name in $SUITES; do
	for base in $(chosen_bases); do
		BASE=$base "$name"
	done
done
summary
