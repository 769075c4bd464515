#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record -s and perf report -T: the books balance.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# rows NAME: from the table to "TID FIRST-COLUMN" of each worker.
rows() {
	awk '$1 != "#" { print $2, $3 }' | of_workers "$1" | sort
}

truth() {
	cut -d' ' -f1,3 "$1.truth" | sort
}

# balances TABLE: the rows alone add up to the total of both members.
balances() {
	same '0 0' "$(summary remainder <"$1")"
	same none "$(marks <"$1")"
	same "$(awk '$1 != "#" { a += $3; b += $4 } END { print a, b }' "$1")" "$(summary total <"$1")"
}

row_for_every_thread() {
	record_group demo -s workload demo 100
	threads demo >demo.table
	same '# PID TID page-faults minor-faults' "$(head -n 1 demo.table | tr -s ' ' | sed 's/:S//g')"
	same "$(truth demo)" "$(rows demo <demo.table)"
	same 6 "$(grep -vc '^#' demo.table)"
	balances demo.table
}

share_of_the_samples() {
	same "$(samples demo | awk -v total="$(summary total <demo.table | cut -d' ' -f1)" \
		'$3 == "page-faults" { n += $2 } END { printf "%.2f%%", 100 * n / total }')" \
		"$(summary sampled <demo.table | cut -d' ' -f1)"
}

unsampled_is_in_no_symbol() {
	same "$(true_sums demo)" "$(report_sums demo -T | of_workers demo | grep faults)"
}

raw_style() {
	"$PERF" report -i demo.data -T --pretty=raw --stdio >raw.out
	same "$(truth demo)" \
		"$(awk '$1 != "#" && $3 ~ /^page-faults/ { print $2, $5 }' raw.out | of_workers demo | sort)"
	same 2 "$(grep -c '^# *remainder .* 0$' raw.out)"
}

dump() {
	same "$(truth demo)" "$("$PERF" report -i demo.data -D | awk '
		/PERF_RECORD_READ:/ { tid = $(NF - 1) }
		tid && /^\.\.\.\.\. id/ { sub(/,/, "", $5); print tid, "0x" $5; tid = 0 }' |
		of_workers demo | while read -r tid count; do echo "$tid $((count))"; done | sort)"
}

never_sampled() {
	record rare -s -c 1000000 -e "$GROUP" workload demo 10
	threads rare >rare.table
	same "$(truth rare)" "$(rows rare <rare.table)"
	same '0.00% 0.00%' "$(summary sampled <rare.table)"
}

reused_tid_has_a_row_each_time() {
	record_group reuse -s workload reuse
	same "$(truth reuse)" "$(threads reuse | rows reuse)"
}

exec_by_a_thread_has_its_own_row() {
	record_group takeover -s workload thread-exec
	threads takeover >takeover.table
	same 2 "$(awk '$1 != "#" && $1 == $2' takeover.table | wc -l)"
	balances takeover.table
}

one_row_for_all_cpus() {
	record_group migrate -s workload migrate
	same "$(truth migrate)" "$(threads migrate | rows migrate)"
}

ten_thousand_tasks() {
	# On two CPUs of a busy host, each task would wait for the host several times.
	"$PERF" record -B -N -o many.data -m 2048 -s -c 1000 -e "$GROUP" \
		taskset -c 0 workload many 10000
	threads many >many.table
	same 10001 "$(grep -vc '^#' many.table)"
	balances many.table
}

child_that_outlives_the_command_has_a_row() {
	local pid

	record_group linger -s workload linger 500
	pid=$(<linger.truth)
	faults_of_threads "$pid" >linger.faults
	kill -KILL "$pid"
	threads linger >linger.table
	same "$(<linger.faults)" "$(awk '$NF == "alive" { print $2, $3 }' linger.table)"
	balances linger.table
}

# The workload stops perf, so that nothing drains the one page of buffer.
lost_records_are_the_remainder() {
	# shellcheck disable=SC2016
	record_group lost -s -m 1 bash -c 'kill -STOP $PPID; workload many 200; kill -CONT $PPID'
	threads lost >lost.table
	holds "$(grep -vc '^#' lost.table) < 100"
	holds "$(summary remainder <lost.table | cut -d' ' -f1) >= 200"
}

without_leader_sampling() {
	record plain -s -c "$PERIOD" -e page-faults,minor-faults workload demo 100
	threads plain >plain.table
	same "$(truth plain)" "$(rows plain <plain.table)"
	balances plain.table
}

group_read_by_one_member() {
	record half -s -c "$PERIOD" -e '{page-faults,minor-faults:S}' workload demo 100
	threads half >half.table
	same "$(truth half)" "$(rows half <half.table)"
	balances half.table
}

# Only a leader can be pinned, so the kernel refuses the group.
broken_weak_group() {
	local modifier

	for modifier in W SW; do
		record weak -s -c "$PERIOD" -e "{page-faults,minor-faults:D}:$modifier" workload demo 100
		lacks WARNING weak.log
		threads weak >weak.table
		same "$(truth weak)" "$(rows weak <weak.table)"
		same "$(truth weak)" "$(awk '$1 != "#" { print $2, $4 }' weak.table | of_workers weak | sort)"
		balances weak.table
		same "$(summary total <weak.table | cut -d' ' -f1)" "$(summary total <weak.table | cut -d' ' -f2)"
		samples weak >weak.samples
		same "$PERIOD" "$(periods page-faults <weak.samples)"
		same "$PERIOD" "$(periods minor-faults <weak.samples)"
	done
}

in_a_pipe() {
	"$PERF" record -o - -s -c "$PERIOD" -e "$GROUP" bash -c 'workload demo 100 >pipe.truth' >pipe.data
	threads pipe >pipe.table
	same "$(truth pipe)" "$(rows pipe <pipe.table)"
	balances pipe.table
}

# A pipe that was cut short has rows, but no total to hold them against.
missing_total_is_said() {
	refile no-totals <pipe.data >cut.data
	same 'unknown unknown' "$(threads cut | summary remainder)"
}

run_tests row_for_every_thread share_of_the_samples unsampled_is_in_no_symbol raw_style dump \
	never_sampled reused_tid_has_a_row_each_time exec_by_a_thread_has_its_own_row \
	one_row_for_all_cpus ten_thousand_tasks child_that_outlives_the_command_has_a_row \
	lost_records_are_the_remainder without_leader_sampling group_read_by_one_member \
	broken_weak_group in_a_pipe missing_total_is_said
