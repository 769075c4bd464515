#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record -M and perf top -M, with software events.
# shellcheck source=tools/testing/perf/ratio.sh
. "$(dirname "$0")/ratio.sh"

METRIC=page_faults_per_second
HALF='page-faults / (page-faults + minor-faults)'

titles() {
	report "$@" | sed -n 's/^# \(Metric\|Ratio\): \([^,(]*\).*/\2/p'
}

# edit NAME OLD NEW...: into edited.data
edit() {
	python3 - "$@" <<-'END'
		import sys
		data = open(sys.argv[1] + ".data", "rb").read()
		for old, new in zip(sys.argv[2::2], sys.argv[3::2]):
		    assert old.encode() in data and len(old) == len(new)
		    data = data.replace(old.encode(), new.encode())
		open("edited.data", "wb").write(data)
	END
}

one_group_for_all() {
	record m -s -M $METRIC --ratio "$HALF" -M cs_per_second workload demo 1000
	same 'context-switches minor-faults page-faults task-clock' \
		"$("$PERF" evlist -g -i m.data | grep '^{task-clock,' | tr '{,}' '\n' | sort | xargs)"
	same "$(lines $METRIC 'page-faults / ' cs_per_second)" "$(titles m)"
	report m | grep "^# .* $METRIC  *95% interval"
}

report_picks_among_them() {
	same cs_per_second "$(titles m -M cs_per_second)"
	same "$(lines cs_per_second $METRIC)" "$(titles m -M Default | sort)"
	report m --no-ratio >table
	lacks interval table
}

totals_are_exact() {
	totals_by tid m --json -M $METRIC --ratio "$HALF" >table
	python3 - <<-'END'
		import json
		rows = json.load(open("table"))["rows"]
		assert len(rows) == 6
		for row in rows:
		    counts, (rate, half) = row["counts"], row["ratios"].values()
		    assert abs(rate * counts["task-clock"] / counts["page-faults"] / 1e9 - 1) < 1e-6
		    both = counts["page-faults"] + counts["minor-faults"]
		    assert abs(half * both / counts["page-faults"] - 1) < 1e-6
	END
	totals_by tid m -M $METRIC --sort $METRIC -t , | grep -v '^#' | sed 1d | cut -d, -f9 | sort -cgr
}

# Nothing but the file has a metric by that name, and this machine has other constants.
file_holds_formulas_and_constants() {
	record c -M $METRIC --ratio 'page-faults * #num_cpus / minor-faults' workload touch 2000
	edit c $METRIC page_faults_per_moment $'#num_cpus\n2' $'#num_cpus\n7'
	same page_faults_per_moment "$(titles edited | head -n 1)"
	same "$(rows c -F ratio1,sym)" "$(rows edited -M page_faults_per_moment -F ratio,sym)"
	within 6.9..7.1 "$(rows edited -F ratio2,comm | cut -d' ' -f1 | tr -d '?')"
}

damaged_formula_leaves_the_profile() {
	edit c ' * 1e9' ' * 1e('
	report edited >table 2>log
	grep "has no ')'" log
	grep touch_pages table
}

in_a_pipe() {
	"$PERF" record -o - -M $METRIC --ratio minor-faults/page-faults --ratio "$HALF" \
		workload touch 2000 >pipe.data
	"$PERF" report -i - --stdio -s ratio3 <pipe.data >table
	same 3 "$(grep -c '^# \(Metric\|Ratio\): ' table)"
	"$PERF" report -i - --stdio -M Default <pipe.data | grep "^# Metric: $METRIC"
	"$PERF" report -i - --folded-ratio <pipe.data | grep -E '^workload;.* [0-9]+ [0-9]+$'
}

other_readers_open_the_file() {
	"$STOCK" report -i c.data --stdio | grep touch_pages
	"$PERF" inject --flatten-groups -i m.data -o flat.data
	same "$(titles m)" "$(titles flat)"
}

diff_has_the_metrics_of_the_baseline() {
	"$PERF" diff c.data m.data | grep "Base $METRIC"
	"$PERF" diff --no-ratio c.data m.data >table
	lacks $METRIC table
	record plain -e task-clock workload touch 2000
	"$PERF" diff c.data plain.data >table
	lacks $METRIC table
}

events_of_e_are_used() {
	record e -e 'page-faults/period=7,name=pf/u' --ratio '1000 * pf / (task-clock + minor-faults)' \
		workload touch 2000
	"$PERF" evlist -v -i e.data >attrs
	grep '^pf: .*sample_freq }: 7,' attrs
	same 3 "$(grep -v '^dummy' attrs | grep -c 'exclude_kernel: 1')"
	"$PERF" evlist -g -i e.data | grep -E '^\{[^,]+,[^,]+,[^,]+\}$'
}

event_in_two_modes_is_two_events() {
	record two -e page-faults:u --ratio '100 * page-faults:u / page-faults' workload touch 2000
	"$PERF" evlist -g -i two.data | grep -x '{page-faults:u,page-faults}'
	record one -e page-faults:u workload touch 2000
	refuses 'an event for each name' report -i one.data --ratio '100 * page-faults:u / page-faults'
}

# The browser draws only what changes, so the second command shares no letter with the first.
browser_goes_on_to_a_file_without_the_events() {
	mkdir folder
	cd folder
	cp "$(command -v workload)" QQQQQQ
	record plain -e task-clock ./QQQQQQ touch 2000
	WIDTH=200 tui workload s plain.data $'\r' QQQQQQ -- report --tui -i ../c.data |
		grep "there is no event 'page-faults'"
}

modifiers_and_no_privileges() {
	record u -M $METRIC:u workload touch 2000
	report u | grep "^# Metric: $METRIC:u.*, of page-faults:u, task-clock:u"
	as_nobody "$PERF" record -N -o user.data -M $METRIC workload touch 2000
	report user -f | grep "^# Metric: $METRIC"

	as_nobody "$PERF" record -N -o user.data -M Default workload touch 2000 2>log
	grep 'cs_per_second: context-switches cannot count in user mode' log
	same $METRIC "$(titles user -f)"
}

wrong_requests_leave_the_file() {
	echo earlier >declined.data
	declines "^  $METRIC" -M page_fault
	declines "this machine has no event 'instructions'" -M insn_per_cycle
	declines 'none of its metrics can be used' -M Default2
	declines 'duration_time is a time of the whole run' -M CPUs_utilized
	declines 'is the energy of a whole package' --ratio 'power/energy-pkg/ / page-faults'
	declines 'counts outside the core' --ratio '64 * unc_m_cas_count.rd / task-clock'
	declines "no event 'page-fualts'" --ratio '2 * page-fualts'
	declines "has no ')'" --ratio '(page-faults + 1'
	declines 'takes modifiers such as :u' -M $METRIC:x
	same earlier "$(cat declined.data*)"
}

top_shows_a_metric() {
	local target

	workload forever 500 &
	target=$!
	# shellcheck disable=SC2064
	trap "kill $target" EXIT
	WIDTH=200 tui touch_pages -- top --stdio -d 1 -p $target -s ratio2,sym -M $METRIC \
		--ratio "1000 * $HALF" >table
	grep "$METRIC .*95% interval" table
	grep -E ' (4[0-9]{2}|5[0-9]{2}) [0-9]+\.\.[0-9]+ \[\.\] touch_pages' table
	WIDTH=200 tui touch_pages a Percent -- top --tui -d 1 -p $target -s ratio,sym \
		-M $METRIC:u | grep "page-fa $METRIC:u"
}

perf_tests_pass() {
	same 5 "$(perf_test 'Formulas of ratios' | grep -c '^ *[0-9]*\.[0-9].*: Ok$')"
	perf_test 'perf record -M, and formulas in perf report' | grep ': Ok$'
}

run_tests one_group_for_all report_picks_among_them totals_are_exact \
	file_holds_formulas_and_constants damaged_formula_leaves_the_profile in_a_pipe \
	other_readers_open_the_file diff_has_the_metrics_of_the_baseline events_of_e_are_used \
	event_in_two_modes_is_two_events browser_goes_on_to_a_file_without_the_events \
	modifiers_and_no_privileges wrong_requests_leave_the_file top_shows_a_metric perf_tests_pass
