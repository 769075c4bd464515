#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The buffers of perf record -s: their size, their limits, and CPUs that have none.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

ONLINE=/sys/devices/system/cpu/cpu1/online
TESTED=$PERF

# A perf that runs as a user, with $1 KiB of locked memory besides the sysctl's.
user_perf() {
	cat >user-perf <<-EOF
		#!/bin/bash
		ulimit -l $1
		HOME=$WORK exec chroot --userspec=nobody:nogroup --skip-chdir / $TESTED "\$@"
	EOF
	chmod +x user-perf
	PERF=$WORK/user-perf
}

# with_mlock_kb KIB: until the test ends.
with_mlock_kb() {
	local sysctl=/proc/sys/kernel/perf_event_mlock_kb

	# shellcheck disable=SC2064
	trap "echo $(cat $sysctl) >$sysctl" EXIT
	echo "$1" >$sysctl
}

# exit_at_once NAME THREADS OPTION...: on one CPU, while perf is stopped.
exit_at_once() {
	# shellcheck disable=SC2016
	record "$1" -s -c 1000000 -e '{page-faults,minor-faults,major-faults,faults}:uS' "${@:3}" \
		bash -c 'coproc workload crowd $0; read -r -u "${COPROC[0]}"
			 kill -STOP $PPID; exec {COPROC[1]}>&-; wait; kill -CONT $PPID' "$2"
}

mmap_size() {
	sed -n 's/^mmap size \([0-9]*\)B/\1/p' "$1.log" | tail -n 1
}

# The usual 512 KiB hold the records of 2,260 of these threads.
user_keeps_every_row() {
	user_perf 8192
	exit_at_once crowd 2500
	PERF=$TESTED totals_by comm crowd -f >crowd.table
	same none "$(marks <crowd.table)"
	same 2501 "$(awk '$1 == "workload" { print $2 }' crowd.table)"
	same '- 0 0 0 0' "$(summary remainder <crowd.table)"
}

size_stays_within_the_limits() {
	user_perf $(($(nproc) * 600))
	record_group some -s -v true
	same $((1028 << 10)) "$(mmap_size some)"

	user_perf 0
	record_group none -s -v true
	same $((516 << 10)) "$(mmap_size none)"
}

size_is_left_alone() {
	local options

	for options in '' '-s -m 128' '-s --overwrite' '-s -a'; do
		# shellcheck disable=SC2086
		record_group usual -v $options true
		same $((516 << 10)) "$(mmap_size usual)"
	done
}

command_keeps_its_limit() {
	ulimit -S -l 100
	record_group limit -s bash -c 'ulimit -l'
	same 100 "$(cat limit.truth)"
}

lost_exit_records_are_named() {
	local rows

	exit_at_once exits 300 -m 16
	totals_by comm exits >exits.table 2>exits.err
	rows=$(awk '$1 == "workload" { print $2 }' exits.table)
	# The shell's own record may be lost too.
	grep -E "^# lost: .* the exit records of ($((301 - rows))|$((302 - rows))) threads" exits.table
	grep 'exit records' exits.err
	lacks 'samples and lost [0-9.]*%' exits.err
}

lost_samples_leave_the_counts_whole() {
	start_target steps crowd 50
	wait_for test -s steps
	start_recording samples -s -m 1 -c 1 -e "$GROUP" -p "$target"
	kill -STOP "$recorder"
	lines 0 0 0 >&7
	wait_for awk 'END { exit NR < 4 }' steps
	kill -CONT "$recorder"
	stop_recording
	totals_by tid samples | grep '^# lost: .* but no exit record'
}

attach_without_locked_memory() {
	chroot --userspec=nobody:nogroup / sleep 100 &
	target=$!
	wait_for grep -q sleep "/proc/$target/comm"
	with_mlock_kb 4
	user_perf 0
	refuses perf_event_mlock_kb record -o tight.data -s -e "$GROUP" -p "$target" true
	lacks 'No permission to enable' refusal

	# What is enough for the recording is enough to attach.
	user_perf $(($(nproc) * 8))
	record_group tight -s -m 2 -p "$target" true
	kill "$target"
}

# hotplug NAME SCRIPT OPTION...: SCRIPT begins with CPU 1 offline. With that clock the
# events are opened on each CPU.
hotplug() {
	echo 0 >$ONLINE
	# shellcheck disable=SC2064
	trap "echo 1 >$ONLINE" EXIT
	record_group "$1" -s -k realtime "${@:3}" bash -c "$2; true"
}

cpu_that_came_online_is_marked() {
	hotplug new "echo 1 >$ONLINE; taskset -c 1 workload demo 10"
	grep 'WARNING: CPU 1 came online' new.log
	totals_by comm new | grep '^# hotplug: CPU 1 came online'
	"$PERF" inject --flatten-groups -i new.data -o flat.data
	threads flat | grep '^# hotplug: CPU 1 came online'
}

cpu_that_came_and_went_is_marked() {
	hotplug brief "echo 1 >$ONLINE; taskset -c 1 workload touch; echo 0 >$ONLINE"
	threads brief | grep '^# hotplug: CPU 1 came online'
}

cpu_that_stayed_offline_is_not() {
	hotplug off 'workload touch'
	lacks WARNING off.log
	same none "$(threads off | marks)"
}

run_tests user_keeps_every_row size_stays_within_the_limits size_is_left_alone \
	command_keeps_its_limit lost_exit_records_are_named lost_samples_leave_the_counts_whole \
	attach_without_locked_memory cpu_that_came_online_is_marked \
	cpu_that_came_and_went_is_marked cpu_that_stayed_offline_is_not
