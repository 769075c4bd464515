#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Ratios from each event's own samples, and their intervals, in fabricated files.
# shellcheck source=tools/testing/perf/ratio.sh
. "$(dirname "$0")/ratio.sh"

IPC=instructions/cycles

# m calls all the others. f has no cycles, z no instructions, and t two samples.
program() {
	printf 'name %s\n' '0 one' '1 two'
	own 0 mf 0 10
	own 0 mt 1 1 9000
	own 0 ma 400 "$1"
	own 0 mz 100 0
	own 1 mb 100 300
}

# cell NAME FIELD FUNCTION OPTION...
cell() {
	rows "$1" --ratio $IPC -F "$2,sym" "${@:4}" | awk -v name="$3" '$2 == name { print $1 }'
}

# The reads of the first cycles sample in t have all of f's instructions.
each_event_is_charged_where_it_sampled() {
	program 400 | fabricate $$ 0 precise p.data
	same "$(lines '0 z' '1.00 a' '3.00 b' '9.00 t')" \
		"$(rows p --ratio $IPC -F ratio,sym | grep -v ' f' | sort)"
	same '400000 400000' "$(rows p -F period,sym | grep ' a' | cut -d' ' -f1,2)"
}

# For equal periods there are exact ends, by Clopper and Pearson: these, within 2%.
intervals_are_those_of_two_poisson_counts() {
	local in

	program 400 | sed 's/ 9000 / 1000 /' | fabricate $$ 0 precise even.data
	in=$(cell even interval a)
	within 0.851..0.885 "${in%..*}"
	within 1.129..1.175 "${in#*..}"
	in=$(cell even interval b)
	within 2.34..2.43 "${in%..*}"
	within 3.73..3.88 "${in#*..}"
	in=$(cell even interval z)
	same 0 "${in%..*}"
	within 0.0368..0.0384 "${in#*..}"
	in=$(cell even interval f)
	within 2.19..2.29 "${in%..*}"
	same inf "${in#*..}"
}

one_long_period_widens_the_interval() {
	{ own 0 a 400 200 && own 0 a 0 1 200000; } | fabricate $$ 0 precise burst.data
	same 1.00 "$(cell burst ratio a)"
	within "$(cell burst interval a)" 0.5
	within "$(cell burst interval a)" 2
}

# Of a's samples, none is at its start. Of s's, one in twenty is: it runs for 20 instructions.
skid_widens_the_intervals_of_short_functions() {
	{ own 0 a 400 400 && own 0 s 380 380 && KIND=entry own 0 s 20 20; } >skid.lines
	fabricate $$ 0 skid skid.data <skid.lines
	fabricate $$ 0 precise sharp.data <skid.lines
	within "$(cell skid interval s)" 1.9
	within 1.15..1.17 "$(cell skid interval a | sed 's/.*\.\.//')"
	same "$(cell sharp interval a)" "$(cell sharp interval s)"
	report skid --ratio $IPC | grep 'not precise'
	report sharp --ratio $IPC >sharp.out
	lacks 'not precise\|~\|perf record' sharp.out
}

a_row_without_the_denominator_is_a_finding() {
	same ">$(cell p interval f | sed 's/\.\.inf$//')" "$(cell p ratio f)"
}

sorted_by_what_is_certain() {
	same 'b f a t z' "$(rows p --ratio $IPC -s ratio,sym | awk '{ print $NF }' | xargs)"
}

interval_is_shown_by_default() {
	same "1.00 $(cell p interval a) a" "$(rows p --ratio $IPC -s sym | grep ' a')"
	same '1.00 a' "$(rows p --ratio $IPC -F ratio,sym | grep ' a')"
}

threads_are_exact() {
	same "$(lines '0.836 exact one' '3.00 exact two')" "$(rows p --ratio $IPC -s comm)"
	same "$(lines '0.836 exact' '3.00 exact')" "$(rows p --ratio $IPC -s pid | cut -d' ' -f1,2)"
	same '1.20 exact' "$(rows p --ratio $IPC -s time | cut -d' ' -f1,2)"
}

# What each of the eight counts after its last sample is a large part of it.
short_threads_are_not_exact() {
	local thread

	for thread in {0..7}; do
		echo "name $thread short"
		own "$thread" a 10 10
	done | fabricate $$ 0 precise short.data
	same '1.00? partial short' "$(rows short --ratio $IPC -s comm)"
	report short --ratio $IPC -s comm | grep -e --totals-by
}

children_and_hierarchy() {
	same 1.20 "$(cell p ratio m --children)"
	within "$(cell p interval m --children)" 1.20
	rows p --ratio $IPC --hierarchy -s comm,sym >levels
	same "$(lines '3.00 exact two' "3.00 $(cell p interval b) b")" "$(tail -n 2 levels)"
	same "$(cell p ratio f) $(cell p interval f) f" "$(grep ' f' levels)"
}

csv_has_no_padding() {
	report p --ratio $IPC --ratio cache-misses/cycles -t , -s comm,sym >csv
	same "# Overhead,$IPC,95% interval,cache-misses/cycles,95% interval,Command,Symbol" \
		"$(grep Symbol csv)"
	grep -q "^[0-9].*%,3.00,$(cell p interval b),0,0\.\.[0-9.]*,two,\[\.\] fn_b$" csv
	report p -q --ratio $IPC -t , --hierarchy -s comm,sym | grep '^[0-9].*%,3.00,exact,two$'
}

diff_marks_what_chance_does_not_explain() {
	{ program 440 && own 0 mn 0 10 && own 1 mb 0 300; } | fabricate $$ 0 precise after.data
	"$PERF" diff -q --kallsyms /dev/null --ratio $IPC -s sym p.data after.data | squeeze >diff.out
	same "$(lines '+0.100 a' '+3.00* b' '- f' '- n' '+0 t' '+0 z')" \
		"$(awk '{ print $5, $6 }' diff.out | sort -k2)"
	grep -q '^- - >[0-9.]* [0-9.]*\.\.inf - n' diff.out

	program 410 | fabricate $$ 0 precise near.data
	same "$(lines '+0 two' '+0.0200 one')" "$("$PERF" diff -q --ratio $IPC -s comm p.data near.data |
		squeeze | cut -d' ' -f5- | sort)"
	program 1000 | fabricate $$ 0 precise far.data
	"$PERF" diff --ratio $IPC -s comm p.data far.data | grep '+1\.20\* *one'
}

the_browser() {
	browse fn_f -i p.data --ratio $IPC -s sym >text
	grep -q "Ratio: $IPC" text
	grep -q 'Ratio 95% interval Symbol' text
	grep -qF "3.00 $(cell p interval b) [.] fn_b" text
}

# Some addresses have no symbol, and their files sort before and after that of the others.
function_has_one_row() {
	local stack

	{
		printf 'file %s /z\n' {b..e}
		printf 'file %s /0\n' {f..z}
		for stack in {a..z} a; do
			own 0 "$stack" 1 0
		done
	} | fabricate $$ 0 precise mixed.data
	same a "$(rows mixed -s sym -F sym | grep -x a)"
}

run_tests each_event_is_charged_where_it_sampled intervals_are_those_of_two_poisson_counts \
	one_long_period_widens_the_interval skid_widens_the_intervals_of_short_functions \
	a_row_without_the_denominator_is_a_finding sorted_by_what_is_certain \
	interval_is_shown_by_default threads_are_exact short_threads_are_not_exact \
	children_and_hierarchy csv_has_no_padding diff_marks_what_chance_does_not_explain the_browser \
	function_has_one_row
