#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest.sh debug|kcsan|none [OPTION...]: in a guest whose kernel has those
# checks, arm them, run the torture driver with the options, and collect their
# verdicts as TAP. What a check prints to the kernel's log is the host's to judge.
set -eu

debugfs=/sys/kernel/debug
failed=0

# check NAME COMMAND...
check() {
	if "${@:2}"; then
		echo "ok - $1"
	else
		echo "not ok - $1"
		failed=1
	fi
}

# Let /proc/self/fail-nth fail allocations that can sleep, as fork's do, quietly.
arm_fault_injection() {
	local dir

	for dir in "$debugfs"/fail{slab,_page_alloc}; do
		[ -d "$dir" ] || continue
		echo 0 >"$dir/verbose"
		echo N >"$dir/ignore-gfp-wait"
	done
}

# A function that was inlined, or is for another base or architecture, has no symbol.
arm_kcsan() {
	local name

	echo whitelist >"$debugfs/kcsan"
	awk 'NR == FNR { if (!/^#/) wanted[$1]; next }
	     { name = $3; sub(/\..*/, "", name); if (name in wanted) print $3 }' \
		"$(dirname "$0")/kcsan-functions.txt" /proc/kallsyms |
		while read -r name; do
			echo "!$name" >"$debugfs/kcsan"
		done
	echo on >"$debugfs/kcsan"
}

# An object is reported once it is 5 seconds old and two scans found it unchanged.
no_leaks() {
	sleep 6
	echo scan >"$debugfs/kmemleak" && echo scan >"$debugfs/kmemleak" &&
		! sed 's/^/# /' "$debugfs/kmemleak" | grep .
}

lockdep_is_on() {
	grep -Eq '^ *debug_locks: +1$' /proc/lockdep_stats
}

checks=$1
shift
case $checks in
debug | kcsan)
	[ -d "$debugfs/failslab" ] || mount -t debugfs none "$debugfs"
	arm_fault_injection
	[ "$checks" = debug ] || arm_kcsan
	;;
none) ;;
*)
	echo "guest.sh: the checks must be debug, kcsan or none, not '$checks'" >&2
	exit 2
	;;
esac

stress "$@" || failed=1

if [ "$checks" = debug ]; then
	check "kmemleak finds no leak" no_leaks
	check "lockdep is still on" lockdep_is_on
fi
[ "$failed" = 0 ]
