#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# whole.sh script|pool: run a whole program. Print its microseconds, the
# machine's context switches meanwhile, and how many of those were fast.
set -eu

script() {
	local i

	for ((i = 0; i < 40; i++)); do
		echo "$i" | tr 0-9 a-j | wc -c >/dev/null
	done
}

counters() {
	local key value fast=/proc/sys/kernel/perf_event_fast_switch_count

	while read -r key value; do
		[ "$key" != ctxt ] || switches=$((value - switches))
	done </proc/stat
	[ ! -e "$fast" ] || fast_switches=$(($(<"$fast") - fast_switches))
}

switches=0 fast_switches=0
counters
start=${EPOCHREALTIME/./}
"$1"
time=$((${EPOCHREALTIME/./} - start))
counters
echo "$time $switches $fast_switches"
