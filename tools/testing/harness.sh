#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The harness itself: what goes wrong gets an error that names it, and what
# users type gets through as typed.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"
one_target
export BASE ARCH PARTS=''

# refused MESSAGE COMMAND...
refused() {
	! "${@:2}" >"$SCRATCH/log" 2>&1 && grep -q "^error: .*$1" "$SCRATCH/log" && return
	sed 's/^/# /' "$SCRATCH/log"
	return 1
}

stale_patch() {
	mkdir "$SCRATCH/$BASE"
	sed 's/^ \t/ \tstale /' "$TOP/patches/$BASE"/0101-*.patch >"$SCRATCH/$BASE/0001.patch"
	PATCHES=$SCRATCH refused 'does not apply.*: perf: ' "$BUILD/kernel.sh"
}

half_built() {
	touch "$1/half"
	kill -KILL "$BASHPID"
}

fully_built() {
	touch "$1/full"
}

interrupted_build() (
	CACHE=$SCRATCH/cache
	! cached thing half_built 2>/dev/null && [ "$(ls "$(cached thing fully_built)")" = full ]
)

# shellcheck disable=SC2016  # for the guest's shell
as_typed() {
	mkdir "$SCRATCH/my programs"
	printf '#!/bin/sh\necho "$1" >"/out/a b"\n' >"$SCRATCH/my programs/it's"
	chmod +x "$SCRATCH/my programs/it's"
	make -sC "$TOP" shell BASE="v$BASE.y" PROGRAMS="$SCRATCH/my programs" OUT="$SCRATCH/my out" \
		CMD='./it?s "$(echo 1)  $((1 + 1))"' && [ "$(cat "$SCRATCH/my out/a b")" = '1  2' ]
}

bare_release() {
	local source version

	source=$("$BUILD/source.sh") || return
	version=${source##*/linux-}
	[ "$(RELEASE=${version%%-*} "$BUILD/source.sh")" = "$source" ]
}

exit_status() {
	"$VM/run.sh" 'exit 7' && return 1
	[ $? = 7 ]
}

skipped_program() (
	TAP=$SCRATCH/skipped
	suite program sh -c 'echo "1..0 # SKIP needs a PMU"; exit 4' &>/dev/null
	[ "$(summary | tail -n 1)" = '0 passed, 0 failed, 1 skipped' ]
)

# fails_with PATTERN COMMAND...
fails_with() {
	! "${@:2}" >"$SCRATCH/log" 2>&1 && grep -Eq "$1" "$SCRATCH/log" && return
	sed 's/^/# /' "$SCRATCH/log"
	return 1
}

# compared TABLE 'STOCK LINES' 'PATCHED LINES'
compared() {
	printf '%b' "$2" >"$SCRATCH/stock"
	printf '%b' "$3" >"$SCRATCH/patched"
	awk -f "$TOP/tools/$1.awk" "$SCRATCH"/{stock,patched}
}

regressions() {
	local same='a: Ok\nb: FAILED\n' result

	compared testing/regress "$same" "${same}new: Ok\n" >/dev/null || return
	for result in 'new: FAILED' 'new: Timeout' 'new: not ok' 'new: Skip' 'a: FAILED'; do
		fails_with "patched only: $result" compared testing/regress "$same" "$same$result\n" ||
			return
	done
	fails_with 'stock only: a: Ok' compared testing/regress "$same" 'b: FAILED\n' &&
		fails_with 'no result' compared testing/regress '' 'a: Ok\n'
}

slow_calls() {
	local stock='plain|1000|RESET|200\nread|1000|RESET|200\n'

	compared bench/calls "$stock" 'plain|1000|RESET|210\nread|1000|RESET|900\n' >/dev/null &&
		fails_with 'RESET .* OVER' compared bench/calls "$stock" 'plain|1000|RESET|211\n' &&
		fails_with 'RESET .* MISSING' compared bench/calls "$stock" 'read|1000|RESET|200\n'
}

# The fault is inside a test, and so in the midst of the macros of kselftest_harness.h.
unsound_selftest() {
	printf '%s\n' '#include "lib/fixture.h"' 'TEST_F(inherit, planted)' \
		'{ self->first = 0; }' TEST_HARNESS_MAIN >"$SCRATCH/inherit planted.c"
	fails_with 'planted.c:3:.*NULL pointer' "$TESTING/sparse.sh" "$SCRATCH/inherit planted.c"
}

# The file is one that the series leaves alone, and the next patch mends it.
broken_midway() {
	local file=kernel/events/callchain.c tree=$SCRATCH/midway source

	source=$("$BUILD/source.sh") || return
	mkdir -p "$tree/${file%/*}" && cp "$source/$file" "$tree/$file" &&
		plain_git -C "$tree" init --quiet && plain_git -C "$tree" add . &&
		plain_git -C "$tree" commit --quiet -m base &&
		echo '#error planted' >>"$tree/$file" && plain_git -C "$tree" commit --quiet -am break &&
		plain_git -C "$tree" revert --no-edit HEAD >/dev/null &&
		plain_git -C "$tree" format-patch --quiet -2 -o "$BASE" || return
	PATCHES=$tree SUITES=patches fails_with '^not ok .* 0001-break' "$TESTING/builds.sh" &&
		grep -q '#error planted' "$SCRATCH/log" && grep -q '^ok .* 0002-' "$SCRATCH/log"
}

check "an unknown base is refused" refused "unknown base '5.4'" make -C "$TOP" demo BASE=5.4
check "an unknown architecture is refused" refused "unknown ARCH" make -C "$TOP" demo ARCH=mips
check "a folder that is no kernel is refused" \
	refused "not a kernel tree" make -C "$TOP" demo KERNEL_SRC="$TOP/kernel"
check "a cache that Kbuild cannot use is refused" \
	refused "without spaces" make -C "$TOP" demo CACHE="$SCRATCH/a b"
check "a patch that does not apply is named" stale_patch
check "an interrupted build leaves nothing behind" interrupted_build
check "the guest's exit status is passed on" exit_status
check "a program that skips every test counts as skipped" skipped_program
check "a test that fails on the patched kernel alone is a regression" regressions
check "a call that is over its target fails the benchmark" slow_calls
check "sparse finds a fault in a selftest" unsound_selftest
check "a patch that does not build by itself is named" broken_midway
check "paths and commands get through as typed" as_typed
[ -n "${KERNEL_SRC:-}" ] || check "a release can be named without Debian's revision" bare_release
TIMEOUT=2 check "a hang is an error" refused hung "$VM/run.sh" 'sleep infinity'
check "a warning is an error" refused warning "$VM/run.sh" 'echo "<4>oh dear" >/dev/kmsg'
MEMORY=512M check "a panic is an error" \
	refused panicked "$VM/run.sh" 'echo 2 >/proc/sys/vm/panic_on_oom; tail /dev/zero'
summary >/dev/null
