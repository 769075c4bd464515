#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Metrics in the hybrid guest. CPU 0 is a cpu_core and CPU 1 a cpu_atom, where an
# instruction takes one cycle more.
# shellcheck source=tools/testing/perf/ratio.sh
. "$(dirname "$0")/ratio.sh"

# Samples that are slow to emulate would lower the limit, and be throttled.
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent

FAULTS='1e6 * page-faults / (cycles + instructions)'
on_both=(bash -c 'taskset 1 workload spin 3000000; taskset 2 workload spin 3000000')

# stat_of FORMULA: within 3% of it, in awk. f is the faults, ic the instructions of cpu_core, and so on.
stat_of() {
	"$PERF" stat -x, --no-scale -o counts --all-user -e page-faults \
		-e cpu_core/cycles/,cpu_core/instructions/,cpu_atom/cycles/,cpu_atom/instructions/ \
		"${on_both[@]}" >/dev/null
	awk -F, '{ n[$3] = $1 } END {
		cc = n["cpu_core/cycles/"]; ca = n["cpu_atom/cycles/"]; f = n["page-faults"]
		ic = n["cpu_core/instructions/"]; ia = n["cpu_atom/instructions/"]
		value = '"$1"'; printf "%.4g..%.4g\n", 0.97 * value, 1.03 * value }' counts
}

each_type_of_core_has_its_value() {
	record h -s --all-user -M insn_per_cycle --ratio "$FAULTS" "${on_both[@]}"
	same 2 "$("$PERF" evlist -g -i h.data | grep -c '^{.*cycles.*instructions.*page-faults')"
	report h -M insn_per_cycle --comms workload -s comm -F ratio,comm | tee table |
		awk '/^# Samples/ { type = /cpu_atom/ ? "atom" : "core" } /workload$/ { print type, $1 + 0 }' >values
	within "$(stat_of 'ic / cc')" "$(sed -n 's/^core //p' values)"
	within "$(stat_of 'ia / ca')" "$(sed -n 's/^atom //p' values)"
}

totals_have_all_types_together() {
	totals_by comm h -t , | tee table | grep '^# total' | awk -F, '{ print $(NF - 2), $(NF - 1) }' >values
	within "$(stat_of '(ic + ia) / (cc + ca)')" "$(cut -d' ' -f1 values)"
	within "$(stat_of '1e6 * f / (ic + ia + cc + ca)')" "$(cut -d' ' -f2 values)"
}

formula_for_one_type() {
	totals_by comm h -t , --ratio '2 * cpu_atom/instructions/ / cpu_atom/cycles/' |
		grep '^# total' | awk -F, '{ print $(NF - 1) }' >values
	within "$(stat_of '2 * ia / ca')" "$(<values)"
}

# The raw events make a second group, and so each group gets a clock.
count_of_one_type_is_not_scaled_to_the_other() {
	local raw

	raw=$(seq -f 'cpu_atom/event=0x%g/' -s + 21 28)
	record c -s --all-user --ratio '1 * cpu_core/instructions/' --ratio "($raw) / cpu_atom/cycles/" \
		"${on_both[@]}"
	"$PERF" evlist -g -i c.data | grep 'instructions.*cpu-clock'
	within "$(stat_of ic)" "$(totals_by comm c -t , | awk -F, '/^# total/ { print $(NF - 2) }')"
}

run_tests each_type_of_core_has_its_value totals_have_all_types_together formula_for_one_type \
	count_of_one_type_is_not_scaled_to_the_other
