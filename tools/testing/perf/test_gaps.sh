#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recordings that lack some samples: no period makes up for them.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

switched() {
	compgen -G "$1.data.*" >/dev/null
}

# record_phases NAME OPTION...: two files, NAME-1.data and NAME-2.data.
record_phases() {
	local files

	{
		wait_for switched "$1"
		# File names have a resolution of 10 ms.
		sleep 0.1
		echo
	} | record_group "$@" --switch-output workload phases 2000
	files=("$1".data.*)
	same 2 "${#files[@]}"
	mv "${files[0]}" "$1-1.data"
	mv "${files[1]}" "$1-2.data"
}

no_period_is_long() {
	samples "$1" >"$1.samples"
	same "$PERIOD" "$(periods page-faults <"$1.samples")"
	holds "$(periods minor-faults <"$1.samples" | tail -n 1) <= $PERIOD"
}

switch_output() {
	record_phases switch -s
	no_period_is_long switch-1
	no_period_is_long switch-2
	same "$(true_sums switch | grep page-faults)" \
		"$(cat switch-[12].samples | sums | of_workers switch | grep page-faults)"
}

thread_born_in_a_later_file_is_whole() {
	grep sort_records switch.truth >born.truth
	same "$(true_sums born)" "$(sums <switch-2.samples | of_workers born)"
}

each_file_has_totals() {
	threads switch-1 >switch-1.table
	holds "$(grep ' alive$' switch-1.table | awk '{ n += $3 } END { print n }') >= 2000"
	same '0 0' "$(summary remainder <switch-1.table)"
	same '0 0' "$(threads switch-2 | summary remainder)"
}

# The first file has a third of the faults, and the second is not to blame for those.
sampled_is_a_share_of_the_file() {
	local name share

	"$PERF" inject --flatten-groups -i switch-2.data -o flat.data
	for name in switch-1 switch-2 flat; do
		share=$(threads "$name" | summary sampled | cut -d. -f1)
		holds "$share >= 98 && $share <= 100"
	done
}

# A CPU can be in the midst of any number of faults, since tasks are preempted
# there, so its minor-faults follow no rule. A twin of the leader does. Its
# first period on each CPU is not known, and so it has no sample there.
switch_output_cpu_wide() {
	GROUP='{page-faults,page-faults}:S' record_phases all -a
	samples all-2 >all-2.samples
	same "$PERIOD" "$(periods page-faults <all-2.samples)"
	holds "$(of_workers all <all-2.samples | wc -l) >= 2 * (4000 / PERIOD * 9 / 10)"
}

overwrite() {
	record_group ring --overwrite -m 2 workload demo 500
	no_period_is_long ring
	holds "$(wc -l <ring.samples) < 400"
}

overwrite_per_thread() {
	record_group own --overwrite --per-thread -m 2 workload touch 3000
	no_period_is_long own
}

overwrite_that_never_wrapped_is_whole() {
	record_group roomy --overwrite workload demo 100
	is_exact roomy
}

# The clock ticks 50 times as often as the kernel allows.
throttling() {
	throttled record throttled -s -c 80000 -e '{task-clock,cpu-clock,page-faults}:S' \
		workload demo 1000

	"$PERF" report -i throttled.data --stats >throttled.stats
	grep -q ' THROTTLE' throttled.stats
	threads throttled >throttled.table
	same 15 "$(samples throttled | sums | of_workers throttled | awk '
		NR == FNR { all[$2 " task-clock"] = $3; all[$2 " cpu-clock"] = $4
			    all[$2 " page-faults"] = $5; next }
		$3 <= all[$1 " " $2]' throttled.table - | wc -l)"
}

run_tests switch_output thread_born_in_a_later_file_is_whole each_file_has_totals \
	sampled_is_a_share_of_the_file switch_output_cpu_wide overwrite overwrite_per_thread \
	overwrite_that_never_wrapped_is_whole throttling
