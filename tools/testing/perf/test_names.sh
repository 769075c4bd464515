#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --totals-by has each thread that was counted under its name, and no other thread.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# names NAME [OPTION...]: "COMMAND TASKS" of each row
names() {
	totals_by comm "$@" | awk 'NR > 1 && $1 != "#" { print $1, $2 }' | sort
}

# A shell to attach to, whose pid is $target. It runs what comes on descriptor 7.
start_shell() {
	rm -f input finished
	mkfifo input
	bash <input &
	target=$!
	exec 7>input
	in_shell true
}

in_shell() {
	echo "$1"$'\n: >finished' >&7
	wait_for test -e finished
	rm finished
}

# Its child takes a name of its own, with no exec to tell of it, and exits when told.
start_child() {
	rm -f steps orders
	mkfifo orders
	in_shell '{ echo -n child >/proc/self/comm; echo >steps; read; } <orders & exec 6>orders'
	wait_for test -s steps
}

born_before_a_command_enables() {
	start_shell
	start_recording paused -s -c "$PERIOD" -e "$GROUP" -p "$target" --delay -1
	start_child
	tell_recorder enable
	tell_recorder ping
	in_shell 'exec 6>&-; wait'
	stop_recording
	same "$(lines 'bash 1' 'child 1')" "$(names paused)"
}

born_during_the_delay() {
	start_shell
	"$PERF" record -B -N -o late.data -s -e "$GROUP" -p "$target" --delay 1500 2>late.log 7>&- &
	recorder=$!
	wait_for grep -qs 'Events disabled' late.log
	start_child
	wait_for grep -q 'Events enabled' late.log
	in_shell 'exec 6>&-; wait'
	exec 7>&-
	wait "$recorder"
	same "$(lines 'bash 1' 'child 1')" "$(names late)"
}

born_after_the_end() {
	start_shell
	start_recording ended -s -c "$PERIOD" -e "$GROUP" -p "$target"
	in_shell true
	tell_recorder disable
	start_child
	stop_recording
	same 'bash 1' "$(names ended)"
	same 1 "$(threads ended | grep -vc '^#')"
}

name_that_the_file_lacks_is_marked() {
	start_shell
	start_recording bare -s -c "$PERIOD" -e "$GROUP" -p "$target" --synth no
	in_shell true
	stop_recording
	totals_by comm bare >bare.table 2>bare.err
	grep '^# unnamed: .* 1 thread,' bare.table
	grep 'not all exact' bare.err
}

threads_that_come_and_go() {
	start_target churn.truth churn 2000
	record_group churn -s -m 1024 -p "$target" sleep 0.2
	echo >&7
	wait "$target"
	same workload "$(names churn | cut -d' ' -f1)"
}

born_while_a_file_is_finished() {
	local files file

	# shellcheck disable=SC2016
	"$PERF" record -B -N -o forks.data -s -e "$GROUP" --switch-output bash -c '
		for loop in 1 2; do
			until [ -e enough ]; do (read -rt 0.02 <> <(:)); done &
		done
		for ((n = 1; n <= 4; n++)); do
			kill -USR2 $PPID
			until files=(forks.data.[0-9]*); [[ -e ${files[n - 1]} ]]; do sleep 0.05; done
			sleep 0.1
		done
		: >enough
		wait'
	files=(forks.data.[0-9]*)
	same 5 "${#files[@]}"
	for file in "${files[@]}"; do
		mv "$file" one.data
		names one >one.names
		grep '^bash ' one.names
		lacks unknown one.names
	done
}

# The shell's one sample is in the second file, and most of its 1,000 faults in the first.
period_that_began_in_the_previous_file() {
	local files grow

	start_shell
	start_recording split -s -c 1000 -e "$GROUP" -p "$target" --switch-output
	# shellcheck disable=SC2016
	grow='until read -ra stat </proc/$$/stat; ((stat[9] - first > LIMIT)); do
		printf -v "text$((++n))" %50000s; done'
	# shellcheck disable=SC2016
	in_shell 'read -ra stat </proc/$$/stat; first=${stat[9]}; '"${grow/LIMIT/700}"
	kill -USR2 "$recorder"
	wait_for compgen -G 'split.data.*'
	in_shell "${grow/LIMIT/1100}; workload touch 800"
	stop_recording
	files=(split.data.*)
	mv "${files[1]}" second.data
	totals_by comm second >second.table
	holds "$(awk '$1 == "bash" { print int($5) }' second.table) > 100"
	holds "$(summary total <second.table | awk '{ print int($4) }') < 100"
	grep '^# oversampled: .* of a row, as some began in the previous file' second.table
}

run_tests born_before_a_command_enables born_during_the_delay born_after_the_end \
	name_that_the_file_lacks_is_marked threads_that_come_and_go born_while_a_file_is_finished \
	period_that_began_in_the_previous_file
