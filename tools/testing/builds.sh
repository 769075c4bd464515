#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-builds: the series applies to each of Debian's point releases, builds
# after each of its patches and in configs that the guests do not have, and works
# after each topic, from a user's own source, as a package, installed and as posted.
# Mainline's perf also builds on each Debian that has one of the older kernels.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/build/kbuild.sh
. "$BUILD/kbuild.sh"
# shellcheck source=tools/series/topics.sh
. "$TOP/tools/series/topics.sh"

unset TOOL_BASE
# The topic that completes the feature, and the one that no other needs
CORE=$(find_topic periods | cut -d- -f1)
OPTIONAL=$(find_topic scripts)
# The files that no build reads
NOT_BUILT='(^|/)Documentation/|^tools/perf/(tests/(shell/|attr/|attr\.py)|scripts/python/(bin/|[^/]*\.py$))'

quietly() {
	"$@" >/dev/null
}

# touched PATCH PATTERN: the files that it leaves changed and that match.
touched() {
	sed -n 's,^+++ b/\([^\t]*\).*,\1,p' "$1" | grep -E "$2" || true
}

# built_files PATCH...: those of their files that go into the kernel or perf
built_files() {
	touched_files /dev/null "$@" | grep -Ev "$NOT_BUILT" || true
}

# step TARGET CHANGES COMMAND...: build TARGET, unless it has built with these files before.
# RECHECK is on if its objects are those of the last step, and still have the right symbols.
step() {
	local passed reusable=$SCRATCH/reusable/$1

	passed=$CACHE/steps/$1-${source##*/}-$(digest_dirs "$2" "$BUILD" "$TOP/kernel")
	[ ! -e "$passed" ] || return 0
	RECHECK=$([ ! -e "$reusable" ] || echo 1) "${@:3}" || return
	mkdir -p "${passed%/*}" "${reusable%/*}" && touch "$passed" "$reusable"
}

# changes_symbols PATCH: it may change those of a file that it leaves alone, by way of
# the config, the compiler's flags, a macro or a call in an inline function.
changes_symbols() {
	awk '/^diff --git / { header = /\.h$/; found += /Kconfig|\/Makefile\.[a-z]*$/ }
	     /^new file / { header = 0 }
	     header && /^-#[ \t]*define|^[-+]\t.*[[:alnum:]_]\(/ && !/^.\t+ ?\/?\*/ { found++ }
	     END { exit !found }' "$1"
}

# The guest's kernel, in a tree of its own so that the next guest need not wait for a rebuild.
link_kernel() (
	one_target
	name=link-${source##*/} objects=build-$ARCH
	lock "$name"
	stage "linking the $BASE kernel ($ARCH)"
	cd "$("$BUILD/worktree.sh" "$source" "$1" "$name")" && install "$BUILD/recheck.sh" . &&
		incremental "$objects" logged "link-$BASE-$ARCH" \
			configure "$objects" "$TOP"/kernel/{guest,"$ARCH"}.config &&
		incremental "$objects" logged "link-$BASE-$ARCH" kbuild "$objects" \
			CC="$PWD/recheck.sh $TRIPLET-gcc" RECHECK="$RECHECK" vmlinux
)

links() {
	local changes

	changes=$("$BUILD/apply.sh" "$source")/kernel && step "$ARCH" "$changes" link_kernel "$changes"
}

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

# builds_at PATCH TREE: apply it there, and build what it changes. Any file may depend on a
# header, a makefile or a Kconfig, so those take a whole kernel.
builds_at() {
	local built files shared

	GIT_DIR=none plain_git -C "$2" apply <"$1" || return
	! changes_symbols "$1" || rm -rf "$SCRATCH/reusable"
	built=$(built_files "$1")
	! grep -q '^tools/' <<<"$built" || ARCH=x86_64 step perf "$2/tools" "$BUILD/perf.sh" "$2" || return

	mapfile -t files < <(touched "$1" '\.c$' | grep -v '^tools/')
	if ! shared=$(grep -Ev '^(tools/|$)|\.c$' <<<"$built"); then
		C_FILES=${files[*]} compiles "${files[@]}"
		return
	fi
	compiles "${files[@]}" || return
	if [ -n "$(touched "$1" '^arch/x86/')" ]; then
		ARCH=x86_64 links || return
		[[ $shared = *arm* ]] || return 0
	fi
	ARCH=arm64 links
}

patches() {
	local patch source tree=$SCRATCH/steps-$BASE all=("${PATCHES:-$TOP/patches}/$BASE"/*.patch)

	source=$("$BUILD/source.sh")
	touched_files "${all[@]}" | sparse_base "$source" "$tree"
	rm -rf "$tree/.git" "$SCRATCH/reusable"
	mkdir "$SCRATCH/$BASE"
	for patch in "${all[@]}"; do
		cp "$patch" "$SCRATCH/$BASE"
		PATCHES=$SCRATCH check "$BASE builds at ${patch##*/}" builds_at "$patch" "$tree"
	done
}

optional() {
	local folder=$SCRATCH/optional/$BASE

	mkdir -p "$folder"
	cp "${PATCHES:-$TOP/patches}/$BASE"/*.patch "$folder"
	topic_patches "$folder" "$OPTIONAL" | xargs -rd '\n' rm
	PATCHES=${folder%/*} ARCH=x86_64 \
		check "$BASE applies, and perf builds, without topic $OPTIONAL" quietly "$BUILD/perf.sh"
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

# added_tests PATCH...: the names of the tests that they add to perf test. A script has its
# name in its first comment.
added_tests() {
	awk '/^diff --git / { file = $NF; new = 0 }
	     /^new file / { new = file ~ /^b\/tools\/perf\/tests\/(shell\/[^\/]*\.sh|[^\/]*\.c)$/ }
	     new && file ~ /sh$/ && !/SPDX/ && sub(/^\+# +/, "") { sub(/ *\(exclusive\)/, ""); print; new = 0 }
	     new && /^\+(\t\.desc = |DEFINE_SUITE[A-Z_]*\()"/ { split($0, part, "\""); print part[2] }
	' /dev/null "$@"
}

# tool_works TOPIC PATCH...: in one guest, it records a group, which before CORE is only
# that of the first thread, and passes the tests that the patches add.
tool_works() {
	local names command='/opt/bench/demo.sh counts'

	(($1 >= CORE)) || command="perf record -q -c 10 -e '{page-faults,minor-faults}:S' ls -R /usr &&
		perf script -F event | grep -c minor-faults"
	command="{ $command; } &>log || { tail -n 40 log; exit 1; }; echo 'ok - perf records a group'"
	mapfile -t names < <(added_tests "${@:2}")
	[ ${#names[@]} = 0 ] || command+="; /opt/perf/added_tests.sh ${names[*]@Q}"
	PARTS="tool bench perf" ICOUNT=0 "$VM/run.sh" "$command"
}

# Each prefix of the topics, or the one that ends with TOPIC. On arm64 unless ARCH says
# otherwise, because that has a PMU. What a topic leaves as it was is not tested again,
# and the whole series is left to make test and test-rest.
prefixes() {
	local topic on built programs numbers own all series=${PATCHES:-$TOP/patches}/$BASE
	local -x ARCH=${ARCH:-arm64} PATCHES

	for topic in $last_topics; do
		[[ -n ${TOPIC:-} || $topic != "${last_topics##*$'\n'}" ]] || continue
		on="$BASE $ARCH up to topic $topic" PATCHES=$SCRATCH/up-to-$topic
		mapfile -t numbers < <(seq "$topic")
		mapfile -t all < <(topic_patches "$series" "${numbers[@]}")
		mapfile -t own < <(topic_patches "$series" "$topic")
		mkdir -p "$PATCHES/$BASE"
		cp "${all[@]}" "$PATCHES/$BASE"
		built=$(built_files "${own[@]}")

		if [ -n "${TOPIC:-}" ] || grep -Eqv '^(tools/|$)' <<<"$built"; then
			mapfile -t programs < <(topic_selftests "${numbers[@]}" | sed 's/\.c$//')
			ICOUNT=0 run_selftests "selftests, $on" '(?!hw)' "${programs[@]}"
			if [ "$ARCH" = arm64 ]; then
				run_selftests "PMU selftests, $on" 'hw(?!_race)' "${programs[@]}"
				ICOUNT=0 run_selftests "PMU races, $on" hw_race "${programs[@]}"
			fi
		fi
		# Until a topic changes it, perf is the stock one.
		grep -q '^tools/' <<<"$(built_files "${all[@]}")" || continue
		[ -z "${TOPIC:-}$built$(added_tests "${own[@]}")" ] ||
			suite "perf, $on" tool_works "$topic" "${all[@]}"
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

# installs_on SUITE: make install-perf, in a new root of that Debian which has only make.
# shellcheck disable=SC2016  # for mmdebstrap's shell
installs_on() {
	local mirror copy=$SCRATCH/$1/series

	mirror=$(ARCH=x86_64 "$BUILD/apt.sh" get indextargets --format '$(REPO_URI)' 'Label: Debian') || return
	mkdir -p "$copy" && cp -r "$TOP"/{Makefile,tools} "$copy" &&
		cp -rL "${PATCHES:-$TOP/patches}/" "$copy/patches" && tar -cf "$copy.tar" -C "$copy/.." series &&
		apt-config dump Acquire::http Acquire::https >"$copy.conf" || return
	logged "debian-$1" mmdebstrap --variant=apt --include=make,ca-certificates \
		--aptopt="$copy.conf" --customize-hook="tar-in $copy.tar /" \
		--customize-hook='chroot "$1" env -i PATH=/usr/sbin:/usr/bin HOME=/root \
			${http_proxy:+http_proxy="$http_proxy"} make -C /series install-perf'" \
			PREFIX=/opt/perf BASE=$BASE RELEASE=${RELEASE:-} JOBS=$JOBS" \
		--customize-hook='chroot "$1" /opt/perf/bin/perf test "Periods do not wrap" 2>&1 |
			grep "wrap .*: Ok$"' "$1" /dev/null "${mirror%%$'\n'*}"
}

debian() {
	[[ $BASE = "$NEWEST" && -z ${KERNEL_SRC:-} ]] || return 0
	check "$BASE perf installs on Debian 13" installs_on trixie
	check "$BASE perf installs on Debian 12" installs_on bookworm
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

choose_suites releases patches prefixes optional configs own deb installed debian mbox
last_topics=$(chosen_topics | cut -d- -f1)
for name in $SUITES; do
	for base in $(chosen_bases); do
		BASE=$base "$name"
	done
done
summary
