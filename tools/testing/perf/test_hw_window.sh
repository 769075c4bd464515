#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Windows, for a member that takes no samples: the ratios of functions that are far shorter
# than the period, against their true ones.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

GROUP='{cycles,page-faults/period=0/}:Su'
PERIOD=50000
taskset 1 alternate -t >cycles.truth
taskset 1 alternate -t -c >calls.truth

# beside DATA RATIO TRUTH: "FUNCTION TRUE MEASURED WINDOWS" for each line of TRUTH
beside() {
	"$PERF" report -i "$1" --stdio -q --kallsyms /dev/null --ratio "$2" -F ratio,windows,sym |
		awk 'NR == FNR { row[$NF] = $1 + 0 " " $2; next }
		     { print $0, $1 in row ? row[$1] : "- 0" }' - "$3"
}

# is_accurate NAME [RATIO TRUTH]: within 10%, and no more than 2% of a neighbour's for none.
# A window of cycles holds a fault at least half the time, so chance alone moves the mean
# of n windows by up to 1/sqrt(n). Four times that is allowed too.
is_accurate() {
	beside "$1.data" "${2:-page-faults/cycles}" "${3:-cycles.truth}" | tee "$1.ratios"
	same 3 "$(awk -v of_cycles=$(($# == 1)) '$2 { least = least && least < $2 ? least : $2 }
		$4 < (of_cycles ? 200 : 30) { next }
		{ off = $2 ? ($3 / $2 - 1) ^ 2 : 0 }
		$2 ? off < 0.1 ^ 2 || of_cycles && off < 16 / $4 : $3 < 0.02 * least' "$1.ratios" | wc -l)"
}

at_a_period() {
	record_group period -s --window 500 alternate -r 2000
	lacks WARNING period.log
	is_accurate period
	"$PERF" report -i period.data --stdio --kallsyms /dev/null --ratio page-faults/cycles >period.out
	lacks 'not typical' period.out
}

whole_periods_give_the_neighbours_ratio() {
	record_group whole alternate
	beside whole.data page-faults/cycles cycles.truth >whole.ratios
	awk '{ ratio[$1] = $3 } END { exit ratio["faults_never"] < ratio["faults_often"] / 2 }' whole.ratios
}

at_a_frequency() {
	record freq --window 500 -F 4000 -e "$GROUP" alternate -r 2000
	is_accurate freq
}

at_a_period_that_is_a_term() {
	record term --window 0.5k -e "{cycles/period=$PERIOD/,page-faults/period=0/}:Su" alternate -r 2000
	is_accurate term
}

# The truth is a recording that takes no samples.
default_frequency_loses_no_cycles() {
	local window all counted

	record quiet -s -n -e "$GROUP" workload spin 3000000
	read -r all _ < <(threads quiet | summary total)
	for window in --no-window --window=500; do
		limited_to 4000 record limit -s "$window" -e "$GROUP" workload spin 3000000
		read -r counted _ < <(threads limit | summary total)
		holds "$counted > $all * 98 / 100 && $counted < $all * 102 / 100"
		never_throttled limit
	done
}

default_frequency_of_a_clock_is_not_throttled() {
	local window

	for window in --no-window --window=20000; do
		limited_to 4000 record limit "$window" -e '{task-clock,page-faults}:S' workload spin 3000000
		never_throttled limit
	done
}

cpu_wide() {
	record_group all -a --window 500 alternate -r 2000
	is_accurate all
}

attached() {
	taskset 1 alternate -r 1000000 &
	target=$!
	# shellcheck disable=SC2064
	trap "kill $target" EXIT
	record_group attached --window 500 -p "$target" sleep 0.3
	is_accurate attached
}

unprivileged() {
	as_nobody taskset 1 "$PERF" record -B -N -o user.data --window 500 -c "$PERIOD" -e "$GROUP" \
		alternate -r 2000
	chown root user.data
	is_accurate user
}

# A clock runs on in the kernel, so the steps have to be far longer than a fault.
with_a_clock() {
	record clock --window 100000 -c 1000000 \
		-e '{cpu-clock,page-faults/period=0/,syscalls:sys_enter_getppid}:S' \
		alternate -c -n 24 -s 10000 -r 100
	is_accurate clock page-faults/syscalls:sys_enter_getppid calls.truth
}

# What a thread's samples add up to is short of its count by under one long period.
sums_are_whole() {
	threads period >period.table
	same 3 "$(samples period | sums | awk -v period="$PERIOD" '
		NR == FNR { all[$2] = $3; next }
		$2 == "cycles" && $3 <= all[$1] && $3 >= all[$1] - 1.2 * period' period.table - | wc -l)"
}

# A window in which the thread yields becomes a long period.
one_more_sample_for_each_period() {
	local long short

	read -r long short < <(samples period | awk '$3 == "cycles" { n[$2 < 5000]++ }
		END { print n[0], n[1] }')
	holds "$short <= $long && $short >= $long * 9 / 10"
}

too_short_for_a_counter() {
	refuses 'too short.* at least 100\.' record -o short.data --window 99 -e "$GROUP" true
}

run_tests at_a_period whole_periods_give_the_neighbours_ratio at_a_frequency \
	at_a_period_that_is_a_term default_frequency_loses_no_cycles \
	default_frequency_of_a_clock_is_not_throttled cpu_wide attached \
	unprivileged with_a_clock sums_are_whole one_more_sample_for_each_period \
	too_short_for_a_counter
