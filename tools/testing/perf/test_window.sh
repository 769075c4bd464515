#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record --window with a clock, and what it refuses. test_hw_window.sh has the accuracy.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# A member that can sample needs no windows.
CLOCK='{cpu-clock,page-faults/period=0/}:S'
WINDOW=200000

# has_windows NAME: the report finds some that stayed in one program.
has_windows() {
	"$PERF" report -i "$1.data" --stdio -q --kallsyms /dev/null --ratio faults/cpu-clock \
		-F windows,dso >"$1.rows"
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

beside_a_member_that_samples() {
	record mixed --window "$WINDOW" -c 2000000 -e '{cpu-clock,faults/period=0/,minor-faults}:Su' \
		workload spin
	has_windows mixed
	"$PERF" report -i mixed.data --stdio --ratio minor-faults/cpu-clock | grep '95% interval'
}

at_a_period_that_is_a_term() {
	record term --window "$WINDOW" -e '{cpu-clock/period=2000000/,page-faults/period=0/}:S' workload spin
	has_windows term
	lacks 'no window' term.log
}

longer_than_the_default_period() {
	record long --window 300000 -e "$CLOCK" workload spin
	has_windows long
}

# The file has the length in the low half of sig_data.
lengths_have_units() {
	local length

	for length in 20000 20k 20K 0.02M 20us '20 us' 20µs .02ms 20000ns ' 20000 '; do
		record unit --window "$length" -e "$CLOCK" true
		same 1 "$(od -An -v -tx8 -w8 unit.data | grep -m 1 -c 57494e4400004e20)"
	done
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
wrong_lengths() {
	local length

	declines 'cannot be 0' --window 0 -e "$CLOCK"
	for length in 5x -5 1.5 k '20us 3' ''; do
		declines "not '$length'" --window "$length" -e "$CLOCK"
	done
	declines 'too long' --window 18446744073709571616 -e "$CLOCK"
	declines 'too short.* 10000 ns' --window 5us -e "$CLOCK" -p $$
	declines 'too short.* 10000 ns' --window 500 -e "$CLOCK"
	declines 'too long.* 100000 ns' --window 100000 -c 100000 -e "$CLOCK"
	declines 'too long.* 1000000 ns' --window 2000000 -F 1000 -e "$CLOCK"
}

wrong_events() {
	declines 'needs a :S group' --window "$WINDOW" -e cpu-clock,page-faults
	declines 'lead the group with a clock' --window 100 -c 1000 -e "$GROUP"
	declines 'is a time, but page-faults.* is not a clock' --window 20us -e "$GROUP"
	declines 'time=0' --window "$WINDOW" -e '{cpu-clock/time=0/,page-faults}:S'
	declines 'no-samples' --window "$WINDOW" -n -e "$CLOCK"
}

recording_that_is_too_short_says_so() {
	record short --window "$WINDOW" -c 10000000000 -e "$CLOCK" true
	grep -q 'has no window' short.log
}

run_tests at_a_period stock_perf_has_the_same_sums at_a_frequency at_a_period_that_is_a_term \
	beside_a_member_that_samples longer_than_the_default_period lengths_have_units cpu_wide \
	attached wrong_lengths wrong_events recording_that_is_too_short_says_so
