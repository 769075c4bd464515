#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The patched perf on a stock kernel: 6.1 refuses the feature, and later ones have
# part of it. For those, the tests follow the table in the README. The CPUs must race.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# Exit records would corrupt only some of these recordings, and none on a busy host.
# So rows_come_from_the_samples also checks that they are not asked for.
ROUNDS=${ROUNDS:-20}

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

# racing NAME OPTION... -- COMMAND...: on all CPUs, with the faults of COMMAND in NAME.rusage.
racing() {
	local name=$1 options=()

	while shift && [ "$1" != -- ]; do
		options+=("$1")
	done
	rm -f "$name.rusage"
	"$PERF" record -B -N --no-bpf-event -o "$name.data" -s "${options[@]}" \
		rusage "$name.rusage" "${@:2}" >"$name.truth" 2>"$name.log"
}

# total_is_right NAME COLUMN: getrusage() lacks rusage itself, and has the faults that
# the kernel takes on a task's behalf, which are a few for each exec.
total_is_right() {
	local total truth

	totals_by comm "$1" >"$1.table" 2>"$1.err"
	total=$(summary total <"$1.table" | cut -d' ' -f$(($2 + 1)))
	truth=$(cut -d' ' -f2 "$1.rusage")
	holds "$total > $truth - 50 && $total < $truth + 150"
}

threads_that_exit_at_once() {
	local round

	for ((round = 0; round < ROUNDS; round++)); do
		racing exits -F 250 -e '{task-clock,minor-faults}:S' -- exitall 20 32 2
		total_is_right exits 2
		same 'from samples' "$(marks <exits.table)"
	done
}

# The kernel would exchange the counts of these events when the children take turns.
totals_of_separate_events() {
	local round

	for ((round = 0; round < (ROUNDS + 3) / 4; round++)); do
		racing apart -n -e task-clock,minor-faults,cs -- \
			bash -c 'for i in 1 2 3; do workload demo 100 | cat & done; wait'
		total_is_right apart 2
	done
	grep 'With -n' apart.log
	grep '^# from samples: .* no samples' apart.table
}

# On stock 6.1 this is the way to follow children.
rows_are_estimates_without_reads() {
	racing plain -c "$PERIOD" -e minor-faults -- exitall 2 8 500
	total_is_right plain 1
	grep '^# from samples: .*estimates' plain.table
	holds "$(awk '$1 == "exitall" { print $3 }' plain.table) > 2 * 8 * 1000 * 9 / 10"
}

rows_come_from_the_samples() {
	record_group rows -s workload demo 100
	grep "WARNING: This kernel cannot report" rows.log
	attrs rows >rows.attrs
	lacks inherit_stat rows.attrs

	threads rows >rows.table 2>rows.err
	grep 'not all exact' rows.err
	same 'from samples' "$(marks <rows.table)"
	same "$(true_sums rows)" "$(awk '$1 != "#" { print $2, $3, "page-faults"
		print $2, $4, "minor-faults" }' rows.table | sums | of_workers rows)"
	same "$(summary total <rows.table | cut -d' ' -f1)" \
		"$(awk '$1 != "#" { n += $3 } $2 == "remainder" { print n + $3 }' rows.table)"
	lacks alive rows.table
}

# Each part is the sum of whole periods, so the cut is at most one off.
rows_of_commands_are_cut_at_the_samples() {
	record_group exec -s bash -c 'printf -v text %3000000s; workload touch 300'
	totals_by comm exec | tee exec.table
	same 'bash workload' "$(awk 'NR > 1 && $1 != "#" { print $1 }' exec.table | xargs)"
	same 3 "$(awk '$1 == "workload" { print int($3 / 100) }' exec.table)"
	same 'from samples' "$(marks <exec.table)"
}

# rows_and_marks NAME: what does not depend on how the file was written.
rows_and_marks() {
	totals_by tid "$1" | tee "$1.table" | marks
	awk '$1 != "#" { print $2, $5 }' "$1.table" | of_workers "$1" | sort
}

rows_in_every_kind_of_file() {
	local option

	for option in -z --threads --overwrite pipe flat; do
		case $option in
		pipe)
			# shellcheck disable=SC2016
			taskset 1 "$PERF" record -s -c "$PERIOD" -e "$GROUP" -o - \
				bash -c 'workload demo 100 >$0' kind.truth >kind.data
			;;
		flat)
			record_group kind -s workload demo 100
			"$PERF" inject --flatten-groups -i kind.data -o flat.data
			mv flat.data kind.data
			;;
		*) record_group kind -s "$option" workload demo 100 ;;
		esac
		same "$(echo from samples; true_sums kind | sed -n 's/ page-faults / /p')" \
			"$(rows_and_marks kind)"
		rm -r kind.data
	done
}

# take_turns N: each thread of the crowd runs once more, which is its Nth step.
take_turns() {
	echo 0 >&7
	wait_for awk -v n="$1" 'END { exit NR < n }' steps
}

attached_threads_have_rows() {
	start_target steps crowd 20
	wait_for test -s steps
	start_recording live -s -c 1 -e "$GROUP" -p "$target"
	faults_of_threads "$target" >before
	take_turns 2
	faults_of_threads "$target" >after
	stop_recording

	totals_by tid live >live.table
	same 'from samples' "$(marks <live.table)"
	same "$(gain before after | awk '$2 { print $1, $2, 1 }')" \
		"$(awk '$1 ~ /^[0-9]/ { print $2, $5, $NF }' live.table | sort)"
	same "$(gain before after | awk '{ n += $2 } END { print n }')" \
		"$(summary total <live.table | cut -d' ' -f2)"
}

idle_process_says_why_it_has_no_rows() {
	start_target steps crowd 2
	wait_for test -s steps
	record_group idle -s -p "$target" true
	totals_by tid idle | grep '^# from samples: .* no samples'
}

each_file_has_its_own_total() {
	local files

	start_target steps crowd 20
	wait_for test -s steps
	start_recording parts -s -c 1 -e "$GROUP" -p "$target" --switch-output
	take_turns 2
	kill -USR2 "$recorder"
	wait_for grep -q Dump parts.log
	tell_recorder ping
	faults_of_threads "$target" >before
	take_turns 3
	faults_of_threads "$target" >after
	sleep 0.1
	stop_recording

	files=(parts.data.*)
	mv "${files[1]}" second.data
	totals_by comm second >second.table
	same 'from samples' "$(marks <second.table)"
	same "$(gain before after | awk '{ n += $2 } END { print n }')" \
		"$(summary total <second.table | cut -d' ' -f2)"
}

stock_perf_skips_the_notes() {
	PERF=$STOCK samples plain >stock.samples 2>stock.err
	same "$(samples plain | wc -l)" "$(wc -l <stock.samples)"
	[ ! -s stock.err ]
	"$STOCK" inject -i plain.data -o injected.data
	threads injected | grep '^# from samples'
}

throttled_clock_is_not_just_called_short() {
	limited_to 250 record fast -s -c 200000 -e task-clock workload spin 3000000
	totals_by comm fast | grep '^# throttled: .*far too high'
}

no_fast_switch() {
	grep . /proc/sys/kernel/perf_event_* >sysctls
	grep -q paranoid sysctls
	lacks fast_switch sysctls
}

ratios_come_from_whole_periods() {
	record_group whole workload demo 100
	"$PERF" report -i whole.data --stdio --ratio minor-faults/faults -F ratio,sym >whole.out
	grep -q 'perf record --ratio' whole.out
	grep -q '\(1\.0.\|0\.9..\)~ .*write_output' whole.out
}

windows_are_refused() {
	refuses 'kernel does not support --window' record -o none.data --window 100000 \
		-e '{cpu-clock,page-faults}:S' true
}

events_are_opened_on_each_cpu() {
	record_group each -v workload touch
	grep -q 'on each CPU: .*kernel' each.log
}

children_left_out_are_marked() {
	record_group alone -s workload demo 10
	same 'from samples,not inherited' "$(threads alone | marks)"
}

perf_test_skips_the_exit_records() {
	perf_test 'perf record leader sampling of threads and children' | grep Skip
}

# With -p, the children are in the row of the shell that was there.
stat_per_thread_says_what_it_needs() {
	local pid

	refuses 'kernel cannot.*counts' stat --per-thread -e faults true
	grep -q PERF_EVENT_IOC_READ_THREADS refusal

	mkfifo begin end
	bash -c 'read -r <begin; workload touch 1000; echo >end; read -r <begin' &
	pid=$!
	"$PERF" stat --per-thread -x, -o rows.csv -e faults -p "$pid" \
		bash -c 'echo >begin; read -r <end'
	echo >begin
	same "$pid 1" "$(awk -F, '$4 == "faults" { sub(/.*-/, "", $1); print $1, int($2 / 1000) }' rows.csv)"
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

case $(kernel_base) in
6.1)
	tests=(group_falls_back_and_warns lone_event_falls_back_and_warns
		other_events_keep_inherit no_warning_when_nothing_is_left_out
		totals_of_separate_events rows_are_estimates_without_reads
		children_left_out_are_marked windows_are_refused)
	# Mainline's attr tests go by the kernel's version, and not by what it can do.
	! is_backport || tests+=(attr_expectations_without_inherit)
	;;
*)
	tests=(group_follows_children attach_follows_children tid_reuse exec_by_a_thread
		stock_perf_reads_it_flattened threads_that_exit_at_once totals_of_separate_events
		rows_are_estimates_without_reads rows_come_from_the_samples
		rows_of_commands_are_cut_at_the_samples rows_in_every_kind_of_file attached_threads_have_rows
		idle_process_says_why_it_has_no_rows each_file_has_its_own_total
		stock_perf_skips_the_notes ratios_come_from_whole_periods windows_are_refused
		events_are_opened_on_each_cpu perf_test_skips_the_exit_records no_fast_switch
		throttled_clock_is_not_just_called_short)
	;;
esac
is_backport || tests+=(stat_per_thread_says_what_it_needs)
run_tests "${tests[@]}"
