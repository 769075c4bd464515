#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What perf record follows, and the periods that come of it.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

threads_and_children() {
	record_group demo workload demo 100
	is_exact demo
	lacks WARNING demo.log
}

# Only -s needs the times, which make each sample larger and each switch dearer.
asks_for_no_times() {
	attrs demo >demo.attrs
	same 2 "$(grep -c 'STREAM_ID.*inherit: 1' demo.attrs)"
	lacks TOTAL_TIME demo.attrs
}

lone_event() {
	record lone -c "$PERIOD" -e page-faults:S workload demo 100
	same "$(true_sums lone | grep page-faults)" "$(samples lone | sums | of_workers lone)"
}

tid_reuse() {
	record_group reuse workload reuse
	same 1 "$(cut -d' ' -f1 reuse.truth | sort -u | wc -l)"
	is_exact reuse
}

# faults_in NAME SYMBOL: the faults that the samples of the leader put there.
faults_in() {
	"$PERF" script -i "$1.data" -F period,event,ip,sym |
		awk -v sym="$2" '/page-faults/ && $NF == sym { n += $1 } END { print n + 0 }'
}

child_exec() {
	record_group exec workload exec 200
	same "$PERIOD" "$(samples exec | periods page-faults)"
	in_a_function 200 "$(faults_in exec touch_pages)"
}

exec_by_a_thread() {
	record_group takeover workload thread-exec 200
	same "$PERIOD" "$(samples takeover | periods page-faults)"
	in_a_function 200 "$(faults_in takeover touch_pages)"
}

migration() {
	record_group migrate --sample-cpu workload migrate
	same "$PERIOD" "$(samples migrate | periods page-faults)"
	same "$((2 * $(nproc)))" \
		"$("$PERF" script -i migrate.data -F tid,cpu | of_workers migrate | sort -u | wc -l)"
	holds "$(nproc) >= 2"
}

attach() {
	local pid perf

	mkfifo go control ack
	taskset 1 bash -c 'read -r <go; exec workload demo 100' >attach.truth &
	pid=$!
	"$PERF" record -B -N -o attach.data -c "$PERIOD" -e "$GROUP" -p "$pid" \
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

# Faults that the kernel takes for the user are not counted, so sums are close.
unprivileged() {
	same 2 "$(cat /proc/sys/kernel/perf_event_paranoid)"
	as_nobody taskset 1 "$PERF" record -B -N -o user.data -c "$PERIOD" -e "$GROUP" \
		workload demo 100 >user.truth
	chown root user.data
	same "$PERIOD" "$(samples user | periods page-faults)"
	in_a_function 500 "$(faults_in user write_output)"
	in_a_function 100 "$(faults_in user parse_input)"
}

# When the timer fires is up to the host, so only bounds are certain.
frequency_mode() {
	record freq -s -F 1000 -e '{cpu-clock,page-faults}:S' workload demo 1000
	samples freq | sums | of_workers freq | grep page-faults >freq.sums
	holds "$(wc -l <freq.sums) >= 3"
	same "$(cat freq.sums)" "$(awk 'NR == FNR { all[$1] = $3; next } $3 <= all[$1]' freq.truth freq.sums)"
	holds "$(awk '{ n += $3 } END { print n }' freq.sums) > 15000 / 3"
}

# Each counter is read by both samplers, up to the later of their last samples.
two_samplers() {
	record two -e '{page-faults/period=10/,minor-faults/period=7/}:S' workload reuse
	same "$(awk '{ a = $3 - $3 % 10; b = $3 - $3 % 7
		       print $1, (a > b ? a : b), "page-faults"
		       print $1, (a > b ? a - 1 : b), "minor-faults" }' two.truth | sums)" \
		"$(samples two | sums | of_workers two)"
}

two_samplers_and_exec_by_a_thread() {
	record twoexec -e '{page-faults/period=10/,minor-faults/period=7/}:S' workload thread-exec
	holds "$(samples twoexec | periods page-faults | tail -n 1) <= 10"
}

member_that_samples_without_reading() {
	record half -c "$PERIOD" -e '{page-faults,minor-faults:S}' workload demo 100
	same "$(true_sums half | grep page-faults)" \
		"$(samples half | sums | of_workers half | grep page-faults)"
}

# The shape of Intel TopDown: the first member only counts.
sampling_sibling() {
	record sibling -e '{major-faults/period=1000000/,page-faults/period=10/,minor-faults}:S' \
		workload demo 100
	is_exact sibling
}

mixed_sample_types() {
	record mixed -k CLOCK_MONOTONIC -e '{page-faults/period=10/,minor-faults}:S' \
		-e syscalls:sys_enter_munmap workload demo 100
	attrs mixed | grep -q IDENTIFIER
	samples mixed | sums | of_workers mixed >mixed.sums
	same "$(true_sums mixed)" "$(grep faults mixed.sums)"
	same 5 "$(grep -c 'syscalls 1$' mixed.sums)"

	"$PERF" script -i mixed.data -F +tod >mixed.tod
	same "$(wc -l <mixed.tod)" "$(grep -c ' [0-9-]\{10\} [0-9:]\{8\}\.[0-9]\{6\} ' mixed.tod)"
}

not_inherited() {
	local option

	for option in --no-inherit --per-thread; do
		record_group alone "$option" workload demo 10
		attrs alone >alone.attrs
		lacks 'inherit: 1\|STREAM_ID' alone.attrs
		samples alone >alone.samples
		same 1 "$(cut -d' ' -f1 alone.samples | sort -u | wc -l)"
		same "$PERIOD" "$(periods page-faults <alone.samples)"
	done
}

cpu_wide() {
	record_group all -a workload demo 100
	same "$PERIOD" "$(samples all | periods page-faults)"
	record cpu -C 0 -c "$PERIOD" -e page-faults:S workload demo 100
	same "$PERIOD" "$(samples cpu | periods page-faults)"
}

# The counter is the CPU's, so a period can be shared by the threads in the cgroup.
# shellcheck disable=SC2016  # for the inner shell
cgroup() {
	local inside outside faults

	mkdir -p /sys/fs/cgroup/job
	record_group job -a -G job bash -c 'workload demo 20 >outside.truth
		echo $$ >/sys/fs/cgroup/job/cgroup.procs; exec workload demo 100'
	samples job >job.samples
	same "$PERIOD" "$(periods page-faults <job.samples)"
	faults=$(awk '{ n += $3 } END { print n }' job.truth)
	inside=$(of_workers job <job.samples | grep -c page-faults)
	outside=$(of_workers outside <job.samples | wc -l)
	holds "$outside == 0 && $inside * PERIOD > $faults * 9 / 10 && $inside * PERIOD < $faults * 11 / 10"
}

# A breakpoint must be aligned to its length. Mainline goes on without the event.
invalid_member() {
	if record invalid -c "$PERIOD" -e '{page-faults,mem:0x1001/8:w,minor-faults}:S' \
		workload demo 100; then
		is_backport && return 1
		is_exact invalid
	else
		is_backport
	fi
	grep -q 'mem:0x1001' invalid.log
	lacks 'cannot inherit' invalid.log
}

member_that_the_kernel_cannot_read() {
	local command status

	for command in record top; do
		status=0
		timeout 20 "$PERF" "$command" -e '{page-faults,duration_time}:S' -p $$ </dev/null \
			>/dev/null 2>tool.log || status=$?
		grep 'duration_time.* cannot be read' tool.log
		holds "$status != 0"
	done
}

run_tests threads_and_children asks_for_no_times lone_event tid_reuse child_exec \
	exec_by_a_thread migration attach unprivileged frequency_mode two_samplers \
	two_samplers_and_exec_by_a_thread member_that_samples_without_reading sampling_sibling \
	mixed_sample_types not_inherited cpu_wide cgroup invalid_member member_that_the_kernel_cannot_read
