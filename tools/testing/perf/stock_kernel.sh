#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The patched perf on a stock kernel: 6.1 refuses the feature, 6.12 has part of it.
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

tid_reuse() {
	record_group reuse workload reuse
	is_exact reuse
}

# No thread reports at exit, and the report must not hide that.
all_is_remainder() {
	record_group totals -s workload touch
	threads totals >totals.table
	holds "$(summary total <totals.table | cut -d' ' -f1) > 100"
	same "$(summary total <totals.table)" "$(summary remainder <totals.table)"
	same kernel "$(marks <totals.table)"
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
	cp -r /usr/libexec/perf-core/tests/attr .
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
		children_left_out_are_marked attr_expectations_without_inherit
	;;
*)
	run_tests group_follows_children tid_reuse all_is_remainder perf_test_misses_the_exit_records
	;;
esac
