#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Threads that are alive when a file is finished get exact rows. /proc has the truth.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

has_steps() {
	(($(wc -l <steps) == $1))
}

# start_crowd THREADS
start_crowd() {
	: >steps
	start_target steps crowd "$1"
	wait_for has_steps 1
	faults_of_threads "$target" >before
}

# step BIRTHS: every thread takes some faults. A crowd can take its time.
step() {
	local next=$(($(wc -l <steps) + 1))

	echo "$1" >&7
	until has_steps "$next"; do
		kill -0 "$target"
		sleep 0.1
	done
}

# The faults of each thread since this was last called
gained() {
	faults_of_threads "$target" >after
	gain before after
	mv after before
}

# alive_rows: from the table of -T to "TID FIRST-COLUMN"
alive_rows() {
	awk '$NF == "alive" { print $2, $3 }' | sort
}

# all_are_exact NAME OPTION...: five threads are there before perf, and seven come later.
all_are_exact() {
	start_crowd 5
	start_recording "$1" -s -c "$PERIOD" -p "$target" "${@:2}"
	step 7
	step 0
	stop_recording
	threads "$1" >"$1.table"
	same 13 "$(wc -l < <(alive_rows <"$1.table"))"
	same "$(gained)" "$(alive_rows <"$1.table")"
	same '0 0' "$(summary remainder <"$1.table")"
	same none "$(marks <"$1.table")"
}

there_at_the_attach_or_born_later() {
	all_are_exact routed -e "$GROUP"
}

with_events_on_each_cpu() {
	all_are_exact each --mmap-flush 2 -e "$GROUP"
}

without_leader_sampling() {
	all_are_exact plain -e page-faults,minor-faults
}

flattening_keeps_them() {
	"$PERF" inject --flatten-groups -i routed.data -o flat.data
	same "$(<routed.table)" "$(threads flat)"
}

# It must find the total that it always did, and no row to count twice.
stock_perf_sees_only_the_total() {
	all_are_exact sampled -c 2 -e "$GROUP"
	"$PERF" inject --flatten-groups -i sampled.data -o flat.data
	same "-1 -1 $(summary total <sampled.table)" "$(PERF=$STOCK threads flat | awk '
		NF && $1 != "#" { $1 = $1; print }')"
}

has_a_file() {
	compgen -G "$1.data.*" >/dev/null
}

each_file_has_what_was_counted_during_it() {
	local files n

	start_crowd 5
	start_recording switch -s -c "$PERIOD" -e "$GROUP" -p "$target" --switch-output
	step 3
	gained >0.truth
	kill -USR2 "$recorder"
	wait_for has_a_file switch
	step 2
	step 0
	gained >1.truth
	stop_recording

	files=(switch.data.*)
	same 2 "${#files[@]}"
	for n in 0 1; do
		mv "${files[n]}" "$n.data"
		totals_by tid "$n" >"$n.table"
		same "$(<"$n.truth")" "$(awk '$3 == "workload" { print $2, $5 }' "$n.table" | sort)"
		same '- 0 0' "$(summary remainder <"$n.table")"
	done
}

# Some exit between the list and the last look at the buffers.
thread_that_reports_twice_counts_once() {
	local round

	start_target churn.truth churn
	for round in 1 2 3; do
		start_recording "twice$round" -s -m 1024 -c "$PERIOD" -e "$GROUP" -p "$target"
		sleep 0.3
		stop_recording
		threads "twice$round" >twice.table
		grep -q ' alive$' twice.table
		same '0 0' "$(summary remainder <twice.table)"
		same 1 "$(awk '$1 != "#" { print $2 }' twice.table | sort | uniq -c |
			awk '{ print $1 }' | sort -u)"
	done
}

# An emulated arm64 takes minutes over 20,000.
many_threads_and_one_page_of_buffer() {
	[ "$(uname -m)" = x86_64 ] || : "${CROWD:=2000}"
	: "${CROWD:=20000}"
	echo 32768 | tee /proc/sys/kernel/{pid_max,threads-max} >/dev/null
	ulimit -u 32768
	start_crowd 1
	# On two CPUs of a busy host, each thread would wait for the host.
	taskset -a -p 1 "$target"
	start_recording crowd -s -m 1 -c 1000000 -e "$GROUP" -p "$target"
	step "$CROWD"
	stop_recording
	threads crowd >crowd.table
	same $((CROWD + 2)) "$(grep -c ' alive$' crowd.table)"
	same "$(gained)" "$(alive_rows <crowd.table)"
	same '0 0' "$(summary remainder <crowd.table)"
	exec 7>&-
	wait "$target"
}

run_tests there_at_the_attach_or_born_later with_events_on_each_cpu without_leader_sampling \
	flattening_keeps_them stock_perf_sees_only_the_total \
	each_file_has_what_was_counted_during_it thread_that_reports_twice_counts_once \
	many_threads_and_one_page_of_buffer
