#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report and perf diff --ratio for members that take no samples, as in older files. Most
# of the files are fabricated.
# shellcheck source=tools/testing/perf/ratio.sh
. "$(dirname "$0")/ratio.sh"

IPC=instructions/cycles

# begin THREAD STACK: a long period, with an IPC of 9 that no window has.
begin() {
	echo "sample $1 $2 10000 10000 90000 1"
}

# end THREAD STACK INSTRUCTIONS [MISSES]: of a window of 500 cycles.
end() {
	echo "sample $1 $2 500 500 $3 ${4:-0}"
}

# windows NUMBER THREAD FROM TO INSTRUCTIONS [MISSES]
windows() {
	local i

	for ((i = 0; i < $1; i++)); do
		begin "$2" "$3"
		end "$2" "${@:4}"
	done
}

# m calls a, b and c, and no window stays in d. Thread 1 only runs b.
program() {
	printf 'name %s\n' '0 one' '1 two'
	windows 30 0 ma ma "$1" 4
	windows 20 0 mb mb 250
	windows 20 1 mb mb 500
	windows 29 0 mcc mc 1500 1
	windows 21 0 ma md 0
}

only_windows_that_stay_count() {
	program 1000 | fabricate $$ 500 thread w.data
	same "$(lines '2.00~ 30 a' '0.750~ 40 b' '3.00~? 29 c' '- 0 d')" \
		"$(rows w --ratio $IPC -F ratio,windows,sym)"
}

# The long periods have an IPC of 9, and so do the windows of the second file.
windows_that_are_not_typical() {
	report w --ratio $IPC >biased.out 2>biased.log
	grep -q '^# The windows are not typical: .* is 1.48 in them, but 8.64 overall' biased.out
	grep -q 'not typical' biased.log
	windows 30 0 ma ma 4500 | fabricate $$ 500 thread typical.data
	report typical --ratio $IPC >typical.out 2>&1
	grep -q ' 9\.00~ ' typical.out
	lacks 'not typical' typical.out
}

# Thread two has 20 periods of 90000 instructions in 10000 cycles, and 20 windows of 500 in 500.
threads_have_their_reads() {
	report w --ratio $IPC -s comm >comm.out 2>&1
	same "$(lines '8.65 200 one' '8.62 40 two')" "$(grep -v '^#' comm.out | squeeze)"
	lacks 'not typical\|record --ratio' comm.out
	same "$(lines 'exact one' 'exact two')" "$(rows w --ratio $IPC -F interval,comm)"
	same '2.00~ 30 one' "$(rows w --ratio $IPC -F ratio,windows,comm --symbols fn_a)"
}

children_are_included() {
	same "$(lines '2.00~ 30 a' '1.48~ 120 m' '0.750~ 40 b' '3.00~? 29 c' '- 0 d')" \
		"$(rows w --ratio $IPC --children -s ratio,sym)"
}

each_level_of_a_hierarchy() {
	same "$(lines '8.65 200 one' '2.00~ 30 a' '3.00~? 29 c' '0.500~? 20 b' '- 0 d' \
		'8.62 40 two' '1.00~? 20 b')" "$(rows w --ratio $IPC --hierarchy -s comm,sym)"
}

several_ratios_as_csv() {
	report w -t , --ratio instructions:u/cpu-cycles --ratio cycles:uS/cache-misses \
		-s ratio2 -F ratio,windows,sym >csv
	same "$(lines '# instructions:u/cpu-cycles,cycles:uS/cache-misses,Windows,Symbol' \
		'2.00~,125~,30,[.] fn_a' '3.00~?,500~?,29,[.] fn_c' '0.750~,-,40,[.] fn_b' \
		'-,-,0,[.] fn_d')" "$(grep -E ',(Symbol|\[)' csv)"
}

# Each spoilt window has an IPC of 8.
spoilt_windows_are_dropped() {
	local gap

	{
		windows 1 0 a a 500
		for gap in lost throttle unthrottle 'unseen 0 a 500 500 0 0
unseen 0 a 9000 9000 0 0'; do
			begin 0 a
			echo "$gap"
			end 0 a 4000
		done
		end 0 a 4000
		# Two threads' windows may overlap.
		begin 0 a
		begin 1 a
		end 0 a 500
		end 1 a 500
	} | fabricate $$ 500 thread gaps.data
	report gaps --ratio $IPC -s sym >gaps.out
	same '1.00~? 3 a' "$(grep -v '^#' gaps.out | squeeze)"
	grep -q 'from 3 of 8 windows' gaps.out
}

a_cpu_changes_threads() {
	{
		windows 1 0 a a 500
		begin 0 a
		end 1 a 4000
		begin 1 a
		end 0 a 4000
	} | fabricate $$ 500 cpu cpu.data
	same '1.00~? 1 a' "$(rows cpu --ratio $IPC -s sym)"
	# A period on a CPU spans threads, so it is not exact for any.
	same '1.00~?' "$(rows cpu --ratio $IPC -F ratio,pid | awk '$1 != "-" { print $1 }')"
}

a_thread_is_named_late() {
	{
		lines 'name 0 m' 'name 2 z'
		windows 1 1 a a 500
		windows 1 0 a a 2000
		windows 1 2 a a 1500
		echo 'name 1 z'
	} | fabricate $$ 500 thread late.data
	same "$(lines '8.76? 2 m' '8.67? 4 z')" "$(rows late --ratio $IPC -s ratio,comm)"
}

whole_periods_get_a_note() {
	lines 'sample 0 a 9 1000 1234 0' 'sample 0 a 9 1000 1234 0' 'sample 0 b 9 3 100000 0' \
		'sample 0 c 9 100000 0 0' | fabricate $$ 0 thread whole.data
	report whole --no-group --ratio $IPC -s ratio,sym >whole.out 2>&1
	same 1 "$(grep -c "perf record --ratio $IPC" whole.out)"
	# A row is the same in the table of each event.
	same "$(lines '33300~? 1 b' '1.23~? 2 a' '0~? 1 c' '33300~? 1 b' \
		'1.23~? 2 a')" \
		"$(grep -v '^#' whole.out | squeeze)"
}

# Each thread's first sample has 10000 cycles, and no instructions to go with them.
a_baseline_does_not_make_windows_untypical() {
	local thread

	{
		echo resumed
		for thread in 0 1 2; do
			echo "unseen $thread a 10000 10000 90000 0"
			windows 2 "$thread" a a 4500
		done
	} | fabricate $$ 500 thread later.data
	report later --ratio $IPC -s sym >later.out 2>&1
	same '9.00~? 6 a' "$(grep -v '^#' later.out | squeeze)"
	lacks 'not typical' later.out
}

spaces_are_ignored() {
	same "$(report w --ratio $IPC --ratio cache-misses/cycles)" \
		"$(report w --ratio 'instructions / cycles' --ratio ' cache-misses/cycles ')"
	same "$(rows w --ratio $IPC)" \
		"$(rows w --ratio "$(report w --ratio $IPC | sed -n 's/^# Ratio: \([^,]*\),.*/\1/p')")"
	refuses 'takes two events' report -i w.data --ratio 'cycles / '
}

diff_shows_the_change() {
	program 750 | fabricate $$ 500 thread after.data
	same "$(lines '- 0 - 0 - d' '0.750~ 40 0.750~ 40 +0~ b' '2.00~ 30 1.50~ 30 -0.500~ a' \
		'3.00~? 29 3.00~? 29 +0~? c')" \
		"$("$PERF" diff -q --kallsyms /dev/null --ratio $IPC -s sym w.data after.data |
			squeeze | sort)"
}

wrong_requests() {
	refuses "no event 'cycles:k'" report -i w.data --ratio instructions/cycles:k
	same 3 "$(grep -c -E '^  (cycles|instructions|cache-misses)' refusal)"
	refuses 'takes two events' report -i w.data --ratio cycles
	refuses 'needs the --ratio' report -i w.data -s ratio
	refuses 'needs another --ratio' report -i w.data --ratio $IPC -F ratio2
	refuses "no event 'branches'" diff --ratio branches/cycles w.data w.data
}

the_browser() {
	browse fn_d -i w.data --ratio $IPC -s sym >text
	grep -q 'not typical' text
	grep -q 'Ratio Windows Symbol' text
	grep -q '3\.00~? 29 \[\.\] fn_c' text
}

# The rest are real recordings. write_output takes 500 faults, all on one line.
a_group_without_read() {
	record apart -e '{page-faults/period=11,name=all/,minor-faults/period=7/}:u' \
		workload demo 100
	same "$("$PERF" script -i apart.data --kallsyms /dev/null -F period,event,ip,sym | awk '
		$NF == "write_output" { if ($2 ~ /^all/) a += $1; else b += $1 }
		END { printf "%#.3g %#.3g write_output", a / b, b / a }')" \
		"$(rows apart --ratio all/minor-faults --ratio minor-faults/period=7/u/faults \
			-F ratio,sym | grep write_output)"
}

source_lines_from_a_pipe() {
	taskset 1 "$PERF" record -q --no-bpf-event -o - -c "$PERIOD" -e "${GROUP}u" \
		sh -c 'exec workload demo 100 >/dev/null' >pipe.data
	"$PERF" report -i - --stdio -q --kallsyms /dev/null --symbols write_output \
		--no-group --ratio minor-faults/page-faults -F sample,period,windows,ratio,srcline \
		<pipe.data | awk '$1 >= 49' >pipe.rows
	# That is the line's row in the table of each event.
	same "$(awk 'NR == 1 { n = $1; faults = $2 } NR == 2 { printf "%d %#.3g~", n, $2 / faults }' \
		pipe.rows)" "$(awk '{ print $3, $4 }' pipe.rows | uniq)"
}

# In each turn, each of 100 threads takes one to three faults, and all are minor.
a_baseline_is_in_neither_sum() {
	local files name

	start_target turns crowd 100
	wait_for grep -q 100 turns
	start_recording switch -c 1 -e "${GROUP}u" --switch-output -p "$target"
	lines 0 1 >&7
	wait_for grep -q 101 turns
	kill -USR2 "$recorder"
	wait_for compgen -G 'switch.data.*'
	# File names have a resolution of 10 ms.
	sleep 0.1
	echo 1 >&7
	wait_for grep -q 102 turns
	stop_recording
	exec 7>&-
	files=(switch.data.*)
	mv "${files[1]}" switch.data

	lines 0 0 0 0 0 0 0 0 | record ring -c 1 -e "${GROUP}u" --overwrite -m 8 workload crowd 100

	# The samples have no CPU, so that key makes one row.
	for name in switch ring; do
		rows "$name" --ratio minor-faults/page-faults -F ratio,cpu | tee "$name.rows"
		awk '$1 + 0 > 0.97 && $1 + 0 < 1.03 { ok = 1 } END { exit !ok }' "$name.rows"
	done
}

an_event_that_cannot_count_gives_no_ratio() {
	local event

	for event in context-switches cpu-migrations raw_syscalls:sys_enter; do
		record silent -c "$PERIOD" -e "{page-faults,$event}:Su" sh -c 'echo started >&2'
		same "$(lines cannot started)" "$(grep -o -e cannot -e started silent.log)"
		report silent --ratio "$event/page-faults" -F ratio,comm >silent.out 2>silent.err
		same '- sh' "$(grep -v '^#' silent.out | squeeze | sort -u)"
		grep -q "^# There is no ratio: $event.* cannot count in user mode" silent.out
		grep -q 'cannot count in user mode' silent.err
	done
	"$PERF" diff --ratio "$event/page-faults" silent.data silent.data 2>&1 | grep 'is no ratio'

	# Nobody has asked for the :u here.
	as_nobody "$PERF" record -B -N -o user.data -e '{task-clock,cs}:S' true 2>user.log
	grep -q 'cannot count in user mode' user.log
}

clocks_and_system_calls_count_in_user_mode() {
	local event

	record heard -c "$PERIOD" -e '{page-faults,task-clock,syscalls:sys_enter_mmap}:Su' workload touch
	lacks 'cannot count' heard.log
	for event in task-clock syscalls:sys_enter_mmap; do
		rows heard --ratio "$event/page-faults" -F ratio,comm | grep '^[0.]*[1-9]'
	done
}

run_tests only_windows_that_stay_count threads_have_their_reads children_are_included \
	windows_that_are_not_typical each_level_of_a_hierarchy several_ratios_as_csv \
	spoilt_windows_are_dropped a_cpu_changes_threads a_thread_is_named_late \
	whole_periods_get_a_note a_baseline_does_not_make_windows_untypical spaces_are_ignored \
	diff_shows_the_change wrong_requests the_browser a_group_without_read \
	source_lines_from_a_pipe a_baseline_is_in_neither_sum \
	an_event_that_cannot_count_gives_no_ratio clocks_and_system_calls_count_in_user_mode
