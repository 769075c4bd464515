#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Files from the hybrid guest, by a perf that left a group's software events in the group
# of one PMU, and opened them on all CPUs. This needs no such guest.
DATA=$(realpath "$(dirname "$0")/data")
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

cp "$DATA"/hybrid-* .

# ratios NAME RATIO: of the whole command in each table, cpu_atom's first.
ratios() {
	"$PERF" report -i "$1.data" --stdio -q --kallsyms /dev/null --ratio "$2" -F ratio,comm |
		awk '$2 == "workload" { sub(/[~?]+/, "", $1); print $1 == "-" ? $1 : $1 + 0 }'
}

# quotient NAME A B: of the periods of the events that match A and B, by perf script.
quotient() {
	"$PERF" script -i "$1.data" -F comm,period,event | awk -v a="$2" -v b="$3" '
		$1 == "workload" { num += $3 ~ a ? $2 : 0; den += $3 ~ b ? $2 : 0 }
		END { print sprintf("%.2e", num / den) + 0 }'
}

# The numbers are the columns that the writer's own report has for the two PMUs.
totals_add_up() {
	threads hybrid-member >member.table
	same none "$(marks <member.table)"
	same "$((2599715 + 3721029)) $((1070570 + 2655304)) 670" "$(summary total <member.table)"
	same "$(cut -d' ' -f1,3 hybrid-member.truth)" \
		"$(awk '$1 != "#" { print $2, $5 }' member.table | of_workers hybrid-member | sort)"
	same none "$(threads hybrid-leader | marks)"
}

ratio_of_each_core_type() {
	same "$(quotient hybrid-member atom/instr atom/cycles
		quotient hybrid-member core/instr core/cycles)" "$(ratios hybrid-member instructions/cycles)"
}

member_that_one_core_type_did_not_read() {
	same "$(quotient hybrid-member faults atom/cycles; echo -)" \
		"$(ratios hybrid-member page-faults/cycles)"
}

# Against the cycles of one PMU, these would be twice too high.
event_that_samples_on_all_cores() {
	same "$(quotient hybrid-leader clock cycles)" "$(ratios hybrid-leader task-clock/cycles | uniq)"
	same "$(quotient hybrid-stock faults cycles)" "$(ratios hybrid-stock page-faults/cycles | uniq)"
}

other_names_for_the_pmus() {
	sed 's/cpu_core/armv8_bg/g; s/cpu_atom/armv8_lt/g' hybrid-member.data >arm.data
	attrs arm | grep -q ^armv8_bg/cycles/
	same "$(cat member.table)" "$(threads arm)"
	same 2 "$(ratios arm instructions/cycles | sort -u | wc -l)"
	same "$(ratios hybrid-member instructions/cycles)" "$(ratios arm instructions/cycles)"
}

run_tests totals_add_up ratio_of_each_core_type member_that_one_core_type_did_not_read \
	event_that_samples_on_all_cores other_names_for_the_pmus
