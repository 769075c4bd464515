#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two groups that do not fit on any of the emulated PMUs together.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

H='{cycles,instructions,instructions,instructions,instructions,instructions}:S'
spin=(workload spin 5000000)

instructions() {
	summary total <"$1.table" | cut -d' ' -f"$2"
}

one_group_has_no_mark() {
	record one -s -c 1000000 -e "$H" "${spin[@]}"
	threads one >one.table
	same none "$(marks <one.table)"
}

# The share must be the one by which the count falls short of a run without multiplexing.
share_of_the_time() {
	local shares group whole counted

	record two -s -c 1000000 -e "$H" -e "$H" "${spin[@]}"
	threads two >two.table
	# The first thread may be too brief to get a turn with both groups.
	same multiplexed,partial "$(marks <two.table | sed 's/^missing,//')"
	mapfile -t shares < <(sed -n 's/^# multiplexed: .* ran \([0-9]*\)\.[0-9]*% .*/\1/p' two.table)
	same 2 "${#shares[@]}"
	whole=$(instructions one 2)
	for group in 0 1; do
		counted=$((100 * $(instructions two $((2 + 6 * group))) / whole))
		holds "${shares[group]} >= $counted - 3 && ${shares[group]} <= $counted + 3"
	done
}

marks_survive_flattening() {
	"$PERF" inject --flatten-groups -i two.data -o flat.data
	grep multiplexed two.table
	same "$(cat two.table)" "$(threads flat)"
}

thread_that_is_still_alive() {
	record alive -s -c 1000000 -e "$H" -e "$H" bash -c \
		'workload spin 1000000000 & echo $! >alive.pid; sleep 0.4'
	kill "$(cat alive.pid)"
	threads alive >alive.table
	grep '^# multiplexed' alive.table
	same 2 "$(grep -c '^# multiplexed: .* ran [45][0-9]\.' alive.table)"
}

# The times are compared exactly, so they must be equal if nothing had to wait.
no_wait_is_no_mark() {
	local options spinner

	for options in '' '--mmap-flush 2'; do
		# shellcheck disable=SC2086
		record moves -s $options -c 1000000000 -e "$H" workload migrate
		same none "$(threads moves | marks)"
	done

	workload spin 100000000000 &
	spinner=$!
	record attached -s -c 1000000000 -e cycles,instructions -p "$spinner" sleep 0.05 || kill "$spinner"
	kill "$spinner"
	same none "$(threads attached | marks)"
}

pinned_group_that_fits_has_no_mark() {
	record fits -s -c 1000000 -e "${H}D" "${spin[@]}"
	same none "$(threads fits | marks)"
}

# The second group fails on each CPU as soon as a thread gets there, and its time stops.
pinned_group_that_fails_on_every_cpu() {
	# shellcheck disable=SC2016
	record fails -s -c 1000000 -e "${H}D" -e "${H}D" bash -c \
		'for ((i = $(nproc --all); i--;)); do taskset -pc $i $$; done; exec workload spin 5000000'
	threads fails >fails.table
	same 1 "$(grep -c '^# pinned: .* ran 0\.' fails.table)"
}

run_tests one_group_has_no_mark share_of_the_time marks_survive_flattening \
	thread_that_is_still_alive no_wait_is_no_mark pinned_group_that_fits_has_no_mark \
	pinned_group_that_fails_on_every_cpu
