#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record opens a :S group once for all CPUs where it can, and else on each.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# No multiple of the period, so that each worker moves in the middle of one
PAGES=107

# A thread with a count on each CPU would leave some faults unsampled on each.
period_runs_on_across_a_migration() {
	record_group moved -v -s workload migrate "$PAGES"
	grep -q 'once for all CPUs' moved.log
	is_exact moved
}

one_exit_record_for_each_thread() {
	same "$(cut -d' ' -f1 moved.truth | sort)" "$("$PERF" report -i moved.data -D |
		awk '/PERF_RECORD_READ:/ { print $(NF - 1) }' | of_workers moved | sort)"
}

stock_perf_reads_the_periods() {
	PERF=$STOCK is_exact moved
}

every_way_to_write() {
	local option

	for option in -z --threads --aio; do
		record_group "written$option" -v "$option" workload migrate "$PAGES"
		grep -q 'once for all CPUs' "written$option.log"
		is_exact "written$option"
	done

	"$PERF" record -o - -c "$PERIOD" -e "$GROUP" \
		bash -c "workload migrate $PAGES >pipe.truth" >pipe.data
	is_exact pipe
}

# falls_back REASON OPTION...
falls_back() {
	record_group each -v "${@:2}" workload demo 20
	grep -q "on each CPU: .*$1" each.log
	same "$(true_sums each)" "$(samples each | grep faults | sums | of_workers each)"
}

reasons_to_open_on_each_cpu() {
	falls_back overwritten --overwrite
	falls_back 'no time' --no-timestamp
	falls_back 'set back' -k realtime
	falls_back mmap-flush --mmap-flush 2
	falls_back pinned -e cs:D
	falls_back tracepoint -e sched:sched_process_exit
}

perf_descriptors() {
	stat -c %N /proc/"$1"/fd/* | grep -c perf_event
}

# 50 threads and the first, with two members and the event that tracks them
attach_takes_no_descriptor_for_each_thread_and_cpu() {
	start_target crowd.steps crowd 50
	wait_for test -s crowd.steps
	start_recording crowd -c 1 -e "$GROUP" -p "$target"
	holds "$(perf_descriptors "$recorder") <= 51 * 2 + $(nproc)"
	echo 0 >&7
	wait_for awk 'END { exit NR < 2 }' crowd.steps
	stop_recording
	holds "$(samples crowd | cut -d' ' -f1 | sort -u | wc -l) >= 50"
}

unprivileged() {
	as_nobody "$PERF" record -v -B -N -o nobody.data -c "$PERIOD" -e "${GROUP}u" \
		workload migrate "$PAGES" >nobody.truth 2>nobody.log
	grep -q 'once for all CPUs' nobody.log
	chown root nobody.data
	is_exact nobody
}

# perf has no buffer there, so it can only say what it missed.
cpu_that_comes_online() {
	local online=/sys/devices/system/cpu/cpu1/online

	echo 0 >"$online"
	# shellcheck disable=SC2064
	trap "echo 1 >$online" EXIT
	record_group late -s bash -c "echo 1 >$online; taskset -c 1 workload touch 500; true"
	threads late >late.table
	holds "$(sed -n 's/^# lost: \([0-9]*\) .*/\1/p' late.table) >= 500 / PERIOD"
	holds "$(summary remainder <late.table | cut -d' ' -f1) >= 500"
}

tests=(period_runs_on_across_a_migration one_exit_record_for_each_thread every_way_to_write
	reasons_to_open_on_each_cpu attach_takes_no_descriptor_for_each_thread_and_cpu unprivileged
	cpu_that_comes_online)
# Stock perf keeps a baseline for each thread only from v6.13 on.
is_backport || tests+=(stock_perf_reads_the_periods)
run_tests "${tests[@]}"
