#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf stat --per-thread in the hybrid guest. CPU 0 is a cpu_core and CPU 1 a cpu_atom.
# shellcheck source=tools/testing/perf/stat.sh
. "$(dirname "$0")/stat.sh"

on_both=(bash -c 'taskset 1 workload spin 300000; taskset 2 workload spin 300000')

# workers NAME EVENT: their counts in hundreds of thousands, on one line.
workers() {
	rows "$2" <"$1.csv" | of_workers "$1" | awk '{ print $2 == "-" ? "-" : int($2 / 1e5) }' | xargs
}

thread_counts_on_its_type_of_core() {
	local counts

	count apart -e instructions:u,faults "${on_both[@]}"
	counts=$(workers apart cpu_core/instructions/u | cut -d' ' -f1-3)
	[[ $counts = [1-9]*' '[1-9]*' '[1-9]* ]]
	same "$counts - - -" "$(workers apart cpu_core/instructions/u)"
	same "- - - $counts" "$(workers apart cpu_atom/instructions/u)"
	lacks 'WARNING\|unknown' apart.log
	same "$(cut -d' ' -f1,3 apart.truth)" \
		"$(rows faults <apart.csv | of_workers apart | cut -d' ' -f1,2)"

	count merged --hybrid-merge --no-scale -e instructions:u "${on_both[@]}"
	same "$counts $counts" "$(workers merged "$(head -n 1 merged.csv | cut -d, -f4)")"
	is_whole merged
}

thread_on_the_other_type_still_has_a_row() {
	count one --no-scale -e cpu_core/instructions/u "${on_both[@]}"
	same '- - -' "$(workers one cpu_core/instructions/u | cut -d' ' -f4-)"
	is_whole one
}

thread_that_moves_has_both() {
	count moves --no-scale -e '{cpu_core/instructions/,cpu_core/cycles/}' \
		-e '{cpu_atom/instructions/,cpu_atom/cycles/}' workload migrate 1000
	for type in core atom; do
		same 2 "$(rows "cpu_$type/cycles/" <moves.csv | of_workers moves | grep -c ' [1-9]')"
	done
	is_whole moves
}

run_tests thread_counts_on_its_type_of_core thread_on_the_other_type_still_has_a_row \
	thread_that_moves_has_both
