#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record --window with a clock, and what it refuses. test_hw_window.sh has the accuracy.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

CLOCK='{cpu-clock,page-faults}:S'
WINDOW=200000

# has_windows NAME: the report finds some that stayed in one command.
has_windows() {
	"$PERF" report -i "$1.data" --stdio -q --kallsyms /dev/null --ratio faults/cpu-clock \
		-F windows,comm >"$1.rows"
	holds "$(awk '$2 == "workload" { print $1 }' "$1.rows") >= 5"
}

at_a_period() {
	record period --window "$WINDOW" -c 2000000 -e "$CLOCK" workload spin
	has_windows period
}

stock_perf_has_the_same_sums() {
	local name=period

	# Before v6.13 it cannot tell threads apart.
	! is_backport || { "$PERF" inject --flatten-groups -i period.data -o flat.data && name=flat; }
	samples period | sums >ours
	grep -q cpu-clock ours
	same "$(<ours)" "$(PERF=$STOCK samples "$name" | sums)"
}

at_a_frequency() {
	record freq --window "$WINDOW" -F 500 -e "$CLOCK" workload spin
	has_windows freq
}

cpu_wide() {
	record all -a --window "$WINDOW" -c 2000000 -e "$CLOCK" workload spin
	has_windows all
}

attached() {
	workload spin 100000000000 &
	target=$!
	# shellcheck disable=SC2064
	trap "kill $target" EXIT
	record attached --window "$WINDOW" -c 2000000 -e "$CLOCK" -p "$target" sleep 1
	has_windows attached
}

# declines MESSAGE OPTION...: the command does not run.
declines() {
	refuses "$1" record -o declined.data "${@:2}" touch ran
	[ ! -e ran ]
}

wrong_lengths() {
	declines 'cannot be 0' --window 0 -e "$CLOCK"
	declines "not '5k'" --window 5k -e "$CLOCK"
	declines 'too short.* 10000 ns' --window 500 -e "$CLOCK"
	declines 'too long.* 100000 ns' --window 100000 -c 100000 -e "$CLOCK"
	declines 'too long.* 1000000 ns' --window 2000000 -F 1000 -e "$CLOCK"
}

wrong_events() {
	declines 'needs a :S group' --window "$WINDOW" -e cpu-clock,page-faults
	declines 'lead the group with a clock' --window 100 -c 1000 -e "$GROUP"
	declines 'no-samples' --window "$WINDOW" -n -e "$CLOCK"
}

recording_that_is_too_short_says_so() {
	record short --window "$WINDOW" -c 10000000000 -e "$CLOCK" true
	grep -q 'has no window' short.log
}

run_tests at_a_period stock_perf_has_the_same_sums at_a_frequency cpu_wide attached \
	wrong_lengths wrong_events recording_that_is_too_short_says_so
