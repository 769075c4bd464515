# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced in the guest: record the real programs, and hold their ratios against the true ones.
HERE=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=tools/testing/real/programs.sh
. "$HERE/programs.sh"

# How many times a program runs in the longest recording
LONG=${LONG:-16}

declare -A RATIO=([faults]=page-faults/cycles [branches]=branches/instructions)

# callgrind.sh has left its files here, if the guest counts branches.
# shellcheck disable=SC2034
[ -e xzmt.branches ] && KINDS=(faults branches) || KINDS=(faults)

# limit RATE: of samples. An emulated interrupt is slow, and the kernel must not lower it for that.
limit() {
	echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
	echo "$1" >/proc/sys/kernel/perf_event_max_sample_rate
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

# record PROGRAM TIMES OPTION...: of so many runs in a row, into perf.data
record() {
	local command

	command_of "$1"
	# shellcheck disable=SC2016  # for the inner shell
	perf record -q -B -N --no-bpf-event -o perf.data "${@:3}" \
		bash -c 'for ((i = 0; i < $0; i++)); do "$@"; done' "$2" "${command[@]}"
}

# report PROGRAM OPTION...: only the functions of the program itself have symbols.
report() {
	perf report -i perf.data --stdio -q --kallsyms /dev/null --dsos "$1" -t '|' "${@:2}"
}

# column PROGRAM EVENT PERIOD: "SYMBOL COUNT"
column() {
	limit 10000000
	record "$1" 1 -m 4096 -e "$2" -c "$3"
	limit 100000
	! perf report -i perf.data --stats | grep 'THROTTLE\|LOST' >&2 || return
	report "$1" -F period,sym | sed -n 's/^ *\([0-9]*\) *|\[\.\] \([^ ]*\).*/\2 \1/p'
}

# Every fault is sampled, and the cycles a hundred times as often as by default.
true_faults() {
	column "$1" page-faults:u 1 | awk '{ print $1, $2, 0 }'
	column "$1" cycles:u 2503 | awk '{ print $1, 0, $2 }'
}

# judge PROGRAM faults|branches TIMES [OPTION...]: record, and print the figures of judge.awk.
judge() {
	[ -s "$1.$2" ] || "true_$2" "$1" >"$1.$2"
	record "$1" "$3" --all-user --ratio "${RATIO[$2]}" "${@:4}"
	report "$1" -F sample,period,ratio,interval,sym >rows
	awk -f "$HERE/judge.awk" "$1.$2" rows
}

limit 100000
# Which function is the first to touch a page depends on where things are.
echo 0 >/proc/sys/kernel/randomize_va_space
