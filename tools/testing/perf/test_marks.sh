#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report -T says when its numbers are not exact, and why.
DATA=$(cd "$(dirname "$0")" && pwd)/data
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

CLOCKS='{cpu-clock/name=lead/,cpu-clock/name=twin/}:S'

# marked NAME KINDS: in the table, and with a warning.
marked() {
	threads "$1" >"$1.table" 2>"$1.err"
	same "$2" "$(marks <"$1.table")"
	grep -q 'per-thread counts are' "$1.err"
}

# stays_marked NAME KINDS: and in the same words after flattening.
stays_marked() {
	marked "$@"
	"$PERF" inject --flatten-groups -i "$1.data" -o "$1-flat.data"
	same "$(grep '^# [a-z ]*: ' "$1.table")" "$(threads "$1-flat" | grep '^# [a-z ]*: ')"
}

exact_counts_have_no_mark() {
	record_group exact -s workload migrate
	threads exact >exact.table 2>exact.err
	same none "$(marks <exact.table)"
	lacks . exact.err
}

throttling() {
	throttled record fast -s -c 200000 -e "$CLOCKS" workload spin 20000000
	stays_marked fast throttled
	grep '^# throttled: lead, twin may be short: the kernel stopped lead ' fast.table
	same throttled "$(threads fast --pretty=raw | marks)"
}

throttling_in_a_pipe() {
	throttled "$PERF" record -o - -s -c 200000 -e "$CLOCKS" \
		bash -c 'workload spin 20000000 >/dev/null' >pipe.data
	stays_marked pipe throttled
}

# The first file has all of the throttling, and the totals of the second are short by it.
throttling_in_an_earlier_file() {
	local files

	# shellcheck disable=SC2016
	throttled record switch -s -c 200000 -e "$CLOCKS" --switch-output bash -c '
		workload spin 20000000
		echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
		sleep 0.1
		kill -USR2 $PPID
		until compgen -G "switch.data.*"; do sleep 0.1; done
		sleep 0.1'
	files=(switch.data.*)
	same 2 "${#files[@]}"
	mv "${files[1]}" later.data
	# Its periods may have begun in the first.
	stays_marked later "$(threads later | marks | grep -x '\(oversampled,\)\?throttled')"
	# --totals-by has only what was counted since.
	totals_by comm later >later.table
	lacks '^# throttled' later.table
}

# The workload stops perf, so that nothing drains the one page of buffer.
lost_records() {
	# shellcheck disable=SC2016
	record_group lost -s -m 1 bash -c 'kill -STOP $PPID; workload many 200; kill -CONT $PPID'
	stays_marked lost "$(threads lost | marks | grep '^lost\(,unreported\)\?$')"
	holds "$(sed -n 's/^# lost: \([0-9]*\) .*/\1/p' lost.table) >= 200 - $(grep -vc '^#' lost.table)"
}

# Only CPU 0's buffer is full when the workers exit, so their rows lack that CPU. With
# --mmap-flush the events are opened on each CPU, and each has its own exit record.
row_that_lost_one_cpu() {
	# shellcheck disable=SC2016
	record short -s -m 1 --mmap-flush 2 -c 1000000 -e "$GROUP" bash -c \
		'kill -STOP $PPID; workload many 200 >/dev/null; workload migrate; kill -CONT $PPID'
	threads short >short.table
	same 2 "$(awk 'NR == FNR { all[$1] = $3; next } $1 != "#" && $3 < all[$2]' \
		short.truth short.table | wc -l)"
	same "$(cut -d' ' -f1 short.truth | sort)" \
		"$(sed -n 's/^# partial: .* TID //p' short.table | grep -o '[0-9]* (' | tr -d ' (' |
			of_workers short | sort)"
}

overwritten_records() {
	record_group ring -s --overwrite -m 1 workload many 200
	threads ring | marks | grep overwritten
}

buffer_that_never_wrapped() {
	record_group roomy -s --overwrite workload demo 10
	lacks Miscounted roomy.log
	same none "$(threads roomy | marks)"
}

# A row that covers half of its thread's time has one more cause if perf attached.
thread_that_ran_at_the_start() {
	local tid

	"$PERF" record -o - -s -c "$PERIOD" -e "$GROUP" bash -c 'workload demo 10 >half.truth' \
		>whole.data
	read -r tid _ <half.truth
	refile half-running "$tid" <whole.data >half.data
	marked half partial
	refile no-enable-on-exec <half.data >edge.data
	marked edge running
	grep "started or stopped while the thread ran, in 1 row: TID $tid " edge.table
}

# There is no PMU, so perf falls back to cpu-clock.
pinned_event_whose_time_stopped() {
	"$PERF" record -o - -s -c 100000000 -e cycles:D bash -c 'workload demo 10 >/dev/null' \
		>pinned.data
	same none "$(threads pinned | marks)"
	refile fail-pinned <pinned.data >failed.data
	stays_marked failed pinned
	grep -E ' ran (4[5-9]|50)\.[0-9]+% of the time' failed.table
}

# Without totals, the first count in the file is of the second event.
columns_are_in_the_order_of_the_events() {
	"$PERF" record -o - -s -c "$PERIOD" -e minor-faults/no-inherit,name=first/ \
		-e page-faults/name=second/ bash -c 'workload demo 10 >/dev/null' |
		refile no-totals >order.data
	same '# PID TID first second' "$(threads order | sed -n 1p | tr -s ' ')"
}

# The kernel ends the events there. Of the three children, only those two are named.
exec_of_a_setuid_or_unreadable_program() {
	install -m 4755 "$(command -v workload)" setuid
	install -m 711 "$(command -v workload)" unreadable
	# shellcheck disable=SC2016
	as_nobody "$PERF" record -B -N -o setuid.data -s -e "$GROUP" bash -c '
		for program in ./setuid ./unreadable workload; do
			$program touch 1000 >/dev/null &
			echo $!
			wait
		done' >setuid.pids
	chown root setuid.data
	stays_marked setuid setuid
	holds "$(summary total <setuid.table | cut -d' ' -f1) < 2000"
	same "$(head -n 2 setuid.pids | xargs)" \
		"$(sed -n 's/^# setuid: 2 threads executed .* TID //p' setuid.table | tr -d ,)"
	same setuid "$(totals_by comm setuid | marks)"
}

command_that_is_setuid() {
	install -m 4755 -o nobody "$(command -v workload)" command
	# perf takes the exec for the exit, and may terminate the command.
	record_group command -s ./command touch || test -s command.data
	marked command setuid
}

# With -s the events are opened once for all CPUs, so they start at one moment. Only the naps
# show perf that the thread is not in a fork(): on a busy host it has next to no user time.
attach_to_a_thread_that_hops_between_cpus() {
	local hopper

	python3 -c '
import os, time
while True:
    nap = time.monotonic() + 0.04
    while time.monotonic() < nap:
        for cpu in range(os.cpu_count()):
            os.sched_setaffinity(0, [cpu])
    time.sleep(0.02)' &
	hopper=$!
	record hops -v -s -c 100000000 -e task-clock,cs -p "$hopper" sleep 0.1 || kill "$hopper"
	kill "$hopper"
	grep 'once for all CPUs' hops.log
	same none "$(threads hops | marks)"
}

# As if the group had waited for a counter for a ten-thousandth of the time.
brief_multiplexing() {
	local options

	for options in '' '--mmap-flush 2'; do
		# shellcheck disable=SC2086
		"$PERF" record -o - -s $options -c "$PERIOD" -e "$GROUP" \
			bash -c 'workload demo 100 >/dev/null' | refile no-enable-on-exec >whole.data
		refile wait-for-counter <whole.data >brief.data
		marked brief "$([ -z "$options" ] && echo multiplexed || echo running)"
		grep ' ran 99\.9[0-9]% of the time' brief.table
	done
}

# Without a clock there would be no mark, and with one that ran on between the ranges, 25%.
pinned_event_with_ranges_of_delay() {
	local spinner

	bash -c 'while :; do :; done' &
	spinner=$!
	"$PERF" record -o - -s -c 100000000 -e cycles:D --delay 0-300,900-1200 -p "$spinner" \
		>ranges.data || kill "$spinner"
	kill "$spinner"
	refile fail-pinned <ranges.data >failed.data
	threads failed | grep -E '^# pinned: .* ran (3[5-9]|[45][0-9]|6[0-5])\.[0-9]+% of the time'
}

# perf falls back to :u for a user, and no context switch happens in user mode.
event_that_cannot_count_in_user_mode() {
	as_nobody "$PERF" record -B -N -o user.data -s -e '{task-clock,cs}:S' sleep 0.01
	chown root user.data
	marked user 'kernel only'
	same - "$(awk '$1 != "#" { print $4 }' user.table)"
	same - "$(summary total <user.table | cut -d' ' -f2)"
	same - "$(threads user --pretty=raw | awk '$1 != "#" && $3 ~ /^cs/ { print $5 }')"
	totals_by comm user --ratio cs/task-clock >user.table
	same 'kernel only' "$(marks <user.table)"
	same '- -' "$(awk '$1 == "sleep" { print $4, $5 }' user.table)"
	same '- -' "$(summary total <user.table | cut -d' ' -f3,4)"
}

event_that_threads_lack() {
	record lack -s -c "$PERIOD" -e page-faults -e minor-faults/no-inherit/ workload demo 10
	marked lack 'missing,not inherited'
	same "$(cut -d' ' -f1 lack.truth | sort)" \
		"$(sed -n 's/^# missing: minor-faults.* TID //p' lack.table | tr -d , | xargs -n 1 | sort)"
}

# At a frequency, a sample carries the period that the kernel has chosen for the next.
share_above_the_total() {
	local share

	record freq -s -e page-faults workload demo 100
	threads freq >freq.table
	share=$(summary sampled <freq.table | tr -d '.%')
	same "$( ((10#$share > 10000)) && echo oversampled || echo none)" "$(marks <freq.table)"

	# That does not always come to more than 100%. In this recording it did.
	cp "$DATA/linux-7.3-freq.data" over.data
	marked over kernel,oversampled
	grep 'estimates at a frequency' over.table

	# By itself it is no reason to doubt the counts.
	taskset 1 "$PERF" record -o - -s -c "$PERIOD" -e "$GROUP" workload touch 1000 |
		refile set-count 1000000 >high.data
	same oversampled "$(threads high 2>high.err | marks)"
	lacks 'not all exact' high.err
}

what_to_record_instead() {
	record_group plain workload touch
	marked plain 'no counts'
	grep "perf record -s" plain.table

	record_group all -s -a workload touch
	grep 'WARNING: -s' all.log
	marked all 'no counts'
	grep 'not -a.* -C' all.table
}

no_total() {
	"$PERF" record -o - -s -c "$PERIOD" -e "$GROUP" workload touch | refile no-totals >cut.data
	same 'no total' "$(threads cut | marks)"
}

# Stock Linux 7.3 reports a member once for each that follows it, and not the first thread.
kernel_without_the_series() {
	cp "$DATA"/linux-7.3-exits.{data,truth} .
	stays_marked linux-7.3-exits kernel
	same "$(awk '{ print $1, $3, $3 }' linux-7.3-exits.truth)" \
		"$(awk '$1 != "#" { print $2, $4, $5 }' linux-7.3-exits.table)"
	lacks '^# *remainder.* -' linux-7.3-exits.table
}

run_tests exact_counts_have_no_mark throttling throttling_in_a_pipe throttling_in_an_earlier_file \
	lost_records row_that_lost_one_cpu overwritten_records buffer_that_never_wrapped \
	thread_that_ran_at_the_start columns_are_in_the_order_of_the_events \
	pinned_event_whose_time_stopped pinned_event_with_ranges_of_delay brief_multiplexing \
	attach_to_a_thread_that_hops_between_cpus exec_of_a_setuid_or_unreadable_program \
	command_that_is_setuid event_that_cannot_count_in_user_mode event_that_threads_lack \
	share_above_the_total what_to_record_instead no_total kernel_without_the_series
