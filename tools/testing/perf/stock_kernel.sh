#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The patched perf on a stock kernel: 6.1 refuses the feature, and later ones have
# part of it. For those, the tests follow the table in the README.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

group_falls_back_and_warns() {
	record_group demo workload demo 100
	same 1 "$(grep -c 'cannot inherit' demo.log)"
	attrs demo >demo.attrs
	lacks 'inherit: 1' demo.attrs
	samples demo >demo.samples
	same 1 "$(cut -d' ' -f1 demo.samples | sort -u | wc -l)"
	same "$PERIOD" "$(periods page-faults <demo.samples)"
}

lone_event_falls_back_and_warns() {
	record lone -c "$PERIOD" -e page-faults:S workload touch
	grep -q 'cannot inherit' lone.log
	same "$PERIOD" "$(samples lone | periods page-faults)"
}

other_events_keep_inherit() {
	record mixed -e "$GROUP" -e syscalls:sys_enter_munmap workload demo 100
	same 5 "$(samples mixed | of_workers mixed | grep -c syscalls)"
}

no_warning_when_nothing_is_left_out() {
	local option

	for option in -a --no-inherit --per-thread; do
		record quiet "$option" -c "$PERIOD" -e page-faults:S workload touch
		lacks 'cannot inherit' quiet.log
		same "$PERIOD" "$(samples quiet | periods page-faults)"
	done
}

group_follows_children() {
	record_group demo workload demo 100
	lacks 'cannot inherit' demo.log
	is_exact demo
}

attach_follows_children() {
	local pid perf

	mkfifo go control ack
	taskset 1 bash -c 'read -r <go; exec workload demo 100' >attach.truth &
	pid=$!
	"$PERF" record -B -N --no-bpf-event -o attach.data -c "$PERIOD" -e "$GROUP" -p "$pid" \
		-D -1 --control fifo:control,ack &
	perf=$!
	echo enable >control
	read -r -t 30 <ack
	echo >go
	wait "$pid"
	kill -INT "$perf" || true
	wait "$perf" || [ $? = 130 ]
	is_exact attach
}

tid_reuse() {
	record_group reuse workload reuse
	same 1 "$(cut -d' ' -f1 reuse.truth | sort -u | wc -l)"
	is_exact reuse
}

exec_by_a_thread() {
	record_group takeover workload thread-exec 200
	same "$PERIOD" "$(samples takeover | periods page-faults)"
	in_a_function 200 "$("$PERF" script -i takeover.data -F period,event,ip,sym |
		awk '/page-faults/ && $NF == "touch_pages" { n += $1 } END { print n + 0 }')"
}

stock_perf_reads_it_flattened() {
	"$PERF" inject --flatten-groups -i reuse.data -o flat.data
	same "$(true_sums reuse)" "$(PERF=$STOCK samples flat | sums | of_workers reuse)"
}

# Beyond the workers' faults, there are only those of starting the workload.
total_covers_every_thread() {
	local total workers

	record_group total -s workload demo 100
	total=$(threads total | summary total | cut -d' ' -f1)
	workers=$(awk '{ n += $3 } END { print n }' total.truth)
	holds "$total > $workers && $total < $workers + 150"
}

no_fast_switch() {
	grep . /proc/sys/kernel/perf_event_* >sysctls
	grep -q paranoid sysctls
	lacks fast_switch sysctls
}

# No thread reports at exit, and the report must not hide that.
all_is_remainder() {
	record_group totals -s workload touch
	threads totals >totals.table
	holds "$(summary total <totals.table | cut -d' ' -f1) > 100"
	same "$(summary total <totals.table)" "$(summary remainder <totals.table)"
	same kernel "$(marks <totals.table)"
}

ratios_come_from_whole_periods() {
	record_group whole workload demo 100
	"$PERF" report -i whole.data --stdio --ratio faults/faults -F ratio,sym >whole.out
	grep -q -e --window whole.out
	grep -q '1\.00 .*write_output' whole.out
}

windows_are_refused() {
	refuses 'kernel does not support --window' record -o none.data --window 100000 \
		-e '{cpu-clock,page-faults}:S' true
}

totals_by_command_are_marked() {
	totals_by comm totals | marks | grep kernel
}

events_are_opened_on_each_cpu() {
	record_group each -v workload touch
	grep -q 'on each CPU: .*kernel' each.log
}

children_left_out_are_marked() {
	record_group alone -s workload demo 10
	same 'kernel,not inherited' "$(threads alone | marks)"
}

perf_test_misses_the_exit_records() {
	{ perf_test 'perf record leader sampling of threads and children' || true; } | grep FAILED
}

# Software events stand in for the hardware ones.
attr_expectations_without_inherit() {
	copy_attr_tests
	sed -i 's/cycles/cpu-clock/; s/instructions/task-clock/; s/^config=0|1$/&\ntype=1/' \
		attr/test-record-group2
	attr_test test-record-group2 | tee attr.out
	lacks 'FAILED\|unsupp\|skipped' attr.out
	attr_test test-record-group2-inherit | grep skipped
}

case $(uname -r) in
6.1.*)
	run_tests group_falls_back_and_warns lone_event_falls_back_and_warns \
		other_events_keep_inherit no_warning_when_nothing_is_left_out all_is_remainder \
		children_left_out_are_marked windows_are_refused attr_expectations_without_inherit
	;;
*)
	run_tests group_follows_children attach_follows_children tid_reuse exec_by_a_thread \
		stock_perf_reads_it_flattened total_covers_every_thread all_is_remainder \
		ratios_come_from_whole_periods windows_are_refused totals_by_command_are_marked \
		events_are_opened_on_each_cpu perf_test_misses_the_exit_records no_fast_switch
	;;
esac
