#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest.sh debug|kcsan|leaks|none [OPTION...]: in a guest whose kernel has those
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

# The stock kernel has races all over, so the host sorts the log and it stays off the console.
# An emulated CPU does little in a microsecond, so each access is watched for longer.
arm_kcsan() {
	local parameters=/sys/module/kcsan/parameters

	echo 500 >"$parameters/udelay_task"
	echo 200 >"$parameters/udelay_interrupt"
	echo 500 >"$parameters/skip_watch"
	echo 1 >/proc/sys/kernel/printk
	dmesg -c >/dev/null
	echo on >"$debugfs/kcsan"
	trap 'echo off >"$debugfs/kcsan"; dmesg >/out/dmesg' EXIT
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

for cpu in /sys/devices/system/cpu/cpu[1-9]*; do
	echo 1 >"$cpu/online"
done

checks=$1
shift
case $checks in
debug | kcsan | leaks)
	[ -d "$debugfs/failslab" ] || mount -t debugfs none "$debugfs"
	arm_fault_injection
	[ "$checks" != kcsan ] || arm_kcsan
	;;
none) ;;
*)
	echo "guest.sh: the checks must be debug, kcsan, leaks or none, not '$checks'" >&2
	exit 2
	;;
esac

stress "$@" || failed=1

[[ $checks != debug && $checks != leaks ]] || check "kmemleak finds no leak" no_leaks
[ "$checks" != debug ] || check "lockdep is still on" lockdep_is_on
[ "$failed" = 0 ]
