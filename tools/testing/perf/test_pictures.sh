#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The scripts that draw a profile show one event, weighted by its periods.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

scripts=${PERF_EXEC_PATH:-/usr/libexec/perf-core}/scripts/python

# script NAME SCRIPT OPTION...
script() {
	"$PERF" script -i "$1.data" --kallsyms /dev/null -s "$scripts/$2.py" -- "${@:3}"
}

# wanted EVENT [samples]: "FUNCTION WEIGHT" of the workers, by perf script.
wanted() {
	"$PERF" script -i demo.data --kallsyms /dev/null -G -F period,event,ip,sym |
		awk -v event="^$1" -v count="${2:-}" '$2 ~ event { print $NF, count ? 1 : $1 }' | by_function
}

by_function() {
	awk 'NR == FNR { name[$2]; next } $1 in name { sum[$1] += $2 }
	     END { for (f in sum) printf "%s %.0f\n", f, sum[f] }' demo.truth - | sort
}

# leaves: from folded stacks to "FUNCTION WEIGHT" of the workers
leaves() {
	sed 's/.*;//' | by_function
}

stackcollapse_shows_the_leader() {
	record demo -g -c "$PERIOD" -e '{page-faults,task-clock,minor-faults}:Su' workload demo 50
	cp demo.data perf.data
	"$PERF" script report stackcollapse >folded 2>folded.log
	in_a_function 250 "$(leaves <folded | awk '$1 == "write_output" { print $2 }')"
	same "$(wanted page-faults)" "$(leaves <folded)"
	grep -q 'Showing page-faults.*--event' folded.log
}

stackcollapse_shows_a_member() {
	same "$(wanted task-clock)" "$("$PERF" script report stackcollapse -- --event task-clock | leaves)"
	same "$(wanted page-faults samples)" \
		"$(script demo stackcollapse -e faults:u --weight samples | leaves)"
}

a_wrong_name_gets_the_list() {
	script demo stackcollapse --event cycles >wrong.out 2>wrong.log && return 1
	grep -q "no event 'cycles'" wrong.log
	same 3 "$(grep -c '^  .*\(faults\|clock\)' wrong.log)"
	lacks . wrong.out
}

pipes_and_flattened_files() {
	"$PERF" inject --flatten-groups -i demo.data -o flat.data
	same "$(cat folded)" "$(script flat stackcollapse)"
	same "$(wanted page-faults)" "$("$PERF" inject -i demo.data -o - |
		"$PERF" script -i - --kallsyms /dev/null -s "$scripts/stackcollapse.py" | leaves)"
}

other_recordings_count_every_sample() {
	record plain -g -c "$PERIOD" -e page-faults:u,minor-faults:u workload touch
	same "$("$PERF" script -i plain.data -F event | wc -l)" \
		"$(script plain stackcollapse | awk '{ n += $NF } END { print n }')"
}

a_tracepoint_can_be_chosen() {
	record calls -g -c 1 -e '{syscalls:sys_enter_munmap,page-faults}:S' workload demo 5
	same "$(samples calls | grep -c syscalls)" \
		"$(script calls stackcollapse | awk '{ n += $NF } END { print n }')"
}

flamegraph_shows_a_member() {
	"$PERF" script report flamegraph -- -f json -o stacks.json --event task-clock
	same "$(wanted task-clock)" "$(python3 -c '
import json
nodes = [json.load(open("stacks.json"))]
for node in nodes:
    print(node["n"], node["v"])
    nodes += node["c"]' | by_function)"
}

# The viewer counts samples, so they must all stand for the same.
gecko_shows_a_member() {
	local unit

	"$PERF" script report gecko -- --save-only gecko.json --event task-clock >gecko.log
	unit=$(sed -n 's/.*stands for \([0-9]*\) of task-clock.*/\1/p' gecko.log)
	python3 -c '
import json
for thread in json.load(open("gecko.json"))["threads"]:
    for sample in thread["samples"]["data"]:
        frame = thread["stackTable"]["data"][sample[0]][1]
        print(thread["stringTable"][thread["frameTable"]["data"][frame][0]].split()[0], 1)' |
		by_function >gecko.counts
	same 5 "$(wanted task-clock | join -a 1 - gecko.counts |
		awk -v unit="$unit" '($2 - $3 * unit) ^ 2 <= unit ^ 2' | wc -l)"
}

tests=(stackcollapse_shows_the_leader stackcollapse_shows_a_member a_wrong_name_gets_the_list
	pipes_and_flattened_files other_recordings_count_every_sample a_tracepoint_can_be_chosen
	flamegraph_shows_a_member)
[ "$(perf_base)" = 6.1 ] || tests+=(gecko_shows_a_member)
run_tests "${tests[@]}"
