#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# -p on a process whose threads come and go. ROUNDS says how often to attach, and
# RATE how many threads a second to ask for.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# attach NAME COMMAND ARG...: record the churn, with COMMAND run in the middle.
attach() {
	start_target "$1.truth" churn "${RATE:-500}"
	sleep 1
	start_recording "$1" -c "$PERIOD" -p "$target" "${@:3}"
	"$2"
	echo >&7
	wait "$target"
	stop_recording
}

pause() {
	sleep 0.1
}

# counted_once NAME COLUMN: each worker that stayed has the 20 pages that it touched
# on every CPU after perf attached, and no more than the faults of its whole life.
counted_once() {
	same "$(cut -d' ' -f1 "$1.truth" | sort)" "$(awk -v least="$((20 * $(nproc)))" -v column="$2" '
		NR == FNR { most[$1] = $3; next }
		$1 != "#" && $column >= least && $column <= most[$2] { print $2 }' \
		"$1.truth" "$1.table" | sort)"
}

every_thread_has_the_whole_group_once() {
	local round

	for ((round = 0; round < ${ROUNDS:-1}; round++)); do
		attach whole pause -s -m 1024 -e "$GROUP"
		lacks "WARNING\|Couldn't" whole.log
		threads whole >whole.table
		counted_once whole 3
		counted_once whole 4
		same '0 0' "$(summary remainder <whole.table)"
		lacks '^# \(missing\|kernel\|lost\)' whole.table
	done
}

every_thread_has_every_group() {
	local round

	for ((round = 0; round < ${ROUNDS:-1}; round++)); do
		attach many pause -s -m 1024 -e "$GROUP" -e '{major-faults,cs,page-faults}' \
			-e minor-faults
		lacks "WARNING\|Couldn't" many.log
		threads many >many.table
		counted_once many 4
		counted_once many 7
		counted_once many 8
	done
}

has_a_child() {
	grep -qs "^PPid:.$1\$" /proc/[0-9]*/status
}

# The target stays in clone(), because its child waits for a writer before its exec.
clone_that_outlasts_the_attach() {
	local target

	mkfifo held
	python3 -c 'import os; os.posix_spawnp("true", ["true"], {},
		file_actions=[(os.POSIX_SPAWN_OPEN, 0, "held", os.O_RDONLY, 0)])' &
	target=$!
	trap ': <>held' EXIT
	wait_for has_a_child "$target"
	record_group held -s -p "$target" true
	grep 'WARNING: Not all births' held.log
	same incomplete "$(threads held | marks)"
	"$PERF" inject --flatten-groups -i held.data -o flat.data
	same incomplete "$(threads flat | marks)"
}

target_that_never_sleeps() {
	local target

	while :; do :; done &
	target=$!
	# shellcheck disable=SC2064
	trap "kill $target" EXIT
	record_group busy -s -p "$target" true
	lacks WARNING busy.log
	same none "$(threads busy | marks)"
}

perf_sleeps_after_a_thread_has_exited() {
	local stays goes

	sleep 1000 &
	stays=$!
	sleep 1000 &
	goes=$!
	# shellcheck disable=SC2064
	trap "kill $stays" EXIT
	record idle -e page-faults -p "$stays,$goes" bash -c "kill $goes; sleep 1"
	holds "$(sed -n 's/.*Woken up \([0-9]*\) times.*/\1/p' idle.log) < 10"
}

without_totals() {
	attach plain pause -m 1024 -e "$GROUP"
	samples plain >plain.samples
	same "$PERIOD" "$(periods page-faults <plain.samples)"
	same "$(cut -d' ' -f1 plain.truth | sort)" \
		"$(awk '$3 == "minor-faults" { print $1 }' plain.samples | of_workers plain | sort -u)"
}

# exit_at PATTERN FD ARG...: attach to two processes, and end one once perf has
# written PATTERN to FD. The group is so wide that perf stalls there on a full pipe.
exit_at() {
	local group stays goes

	group="{$(printf 'page-faults,%.0s' {1..300})minor-faults}"
	sleep 1000 &
	stays=$!
	sleep 1000 &
	goes=$!
	rm -f pipe
	mkfifo pipe
	ln -sf pipe "fd$2"
	"$PERF" "${@:3}" -B -N --no-bpf-event -i -e "$group" -p "$stays,$goes" true >fd1 2>fd2 &
	{
		head -c 8192 >first
		kill "$goes"
		wait "$goes" || true
		cat >/dev/null
	} <pipe
	rm fd1 fd2
	grep -aq "$1" first
	wait $! || { kill "$stays"; return 1; }
	kill "$stays"
}

exit_between_leader_and_sibling() {
	exit_at 'group_fd [0-9]' 2 --debug perf-event-open=1 record -o exit.data
}

exit_before_its_name_is_read() {
	exit_at PERFILE 1 record -o -
}

has_files() {
	(($(compgen -G 'switch.data.*' | wc -l) >= $1))
}

faults_of_target() {
	cut -d' ' -f10 "/proc/$target/stat"
}

has_faults() {
	(($(faults_of_target) >= $1))
}

switch_often() {
	local n

	# Or else the first file might end before anything is counted.
	wait_for has_faults "$(($(faults_of_target) + 10))"
	for n in {1..4}; do
		kill -USR2 "$recorder"
		wait_for has_files "$n"
		# File names have a resolution of 10 ms.
		sleep 0.02
	done
}

# Twins differ only by the faults that are counted while one read() is under way.
totals_while_threads_come_and_go() {
	local file first second

	attach switch switch_often -s -m 1024 --switch-output -e '{page-faults,page-faults}:S'
	lacks "Couldn't" switch.log
	for file in switch.data.*; do
		mv "$file" one.data
		read -r first second < <(threads one | summary total)
		holds "$first > 0 && $first - $second <= $(nproc) && $second - $first <= $(nproc)"
	done
}

# Nearly all faults are taken in touch_pages.
top_shows_the_members() {
	local target top

	workload forever 500 &
	target=$!
	rm -f input
	mkfifo input
	timeout -k 2 40 stdbuf -oL "$PERF" top --stdio -d 1 -c 100 -s sym -p "$target" \
		-e "$GROUP" 0<>input >top.out &
	top=$!
	# shellcheck disable=SC2064
	trap "kill $target $top; tail -n 20 top.out" EXIT
	wait_for grep -Eq '^ *[0-9.]+% +([5-9][0-9]|100)\.[0-9]+% .*touch_pages' top.out
}

run_tests every_thread_has_the_whole_group_once every_thread_has_every_group without_totals \
	clone_that_outlasts_the_attach target_that_never_sleeps \
	perf_sleeps_after_a_thread_has_exited \
	exit_between_leader_and_sibling exit_before_its_name_is_read \
	totals_while_threads_come_and_go top_shows_the_members
