#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Ratios for lines and blocks. One line of lines() takes all of its page faults.
# shellcheck source=tools/testing/perf/ratio.sh
. "$(dirname "$0")/ratio.sh"

METRIC=page_faults_per_second
PROGRAM=$(command -v neighbours)
NUMBER='[0-9][0-9.e+]*'
VALUE=">?[1-9][0-9.e+]* +$NUMBER\.\.($NUMBER|inf)"
# The share of the clock, all of the faults, and a value that is not 0
GUILTY="$NUMBER +(100|99)\.[0-9]+ +$VALUE"

annotate() {
	"$PERF" annotate -i a.data "$@" lines
}

# The guest has no source, so make up one in which each line has its number.
make_source() {
	local file

	file=$(objdump -dl "$PROGRAM" | sed -n 's/^\(\/.*neighbours\.c\):[0-9].*/\1/p' | sort -u)
	mkdir -p "${file%/*}"
	seq -f 'this is line %g' 100 >"$file"
}

lines_are_listed_without_their_source() {
	record a --all-user -F 10000 -M $METRIC bash -c 'for i in {1..12}; do neighbours 200000; done'
	annotate --stdio | tee listing | head -n 12
	grep "task-cl page-fa  $METRIC  *Line" listing

	objdump -l --disassemble=lines "$PROGRAM" | grep -oE 'neighbours\.c:[0-9]+|movb|strb' |
		grep -B1 -E 'movb|strb' | head -n 1 >line
	same "$(<line)" "$(grep -E "^ +$GUILTY +neighbours" listing | grep -o 'neighbours.*')"
	grep -E "^ +$NUMBER +0\.00 +0 +0\.\.$NUMBER +neighbours\.c:" listing
}

block_has_one_value() {
	same 1 "$(grep -Ec " $VALUE +: +[0-9a-f]+:" listing)"
	annotate --stdio2 | grep -E " $VALUE .* (mov|str)"
}

source_line_has_its_shares_and_its_number() {
	local number

	make_source
	number=$(cut -d: -f2 line)
	annotate --stdio | tee listing | grep -E "^ +$GUILTY +: $number +this is line $number\$"
	awk '/this is line/ && $(NF - 4) != $NF { print; bad = 1 } END { exit bad }' listing
}

other_question_or_none() {
	annotate --stdio --ratio '1e6 * page-faults / task-clock' >listing
	grep -E "^ +$GUILTY +neighbours" listing
	lacks $METRIC listing
	same "$("$STOCK" annotate -i a.data --stdio lines | cut -d: -f2- | sed 1,2d)" \
		"$(annotate --stdio --no-ratio | cut -d: -f2- | sed 1,2d)"
	[ "$(uname -m)" != x86_64 ] || annotate --stdio -M intel | grep -z "$METRIC.*BYTE PTR" >/dev/null
}

in_the_browser() {
	printf '[annotate]\nhide_src_code = false\n' >config
	PERF_CONFIG=$PWD/config WIDTH=160 tui "this is line $(cut -d: -f2 line)" -- \
		annotate -i a.data --tui lines >table
	grep "task-cl page-fa $METRIC" table
	grep -E "$GUILTY" table
}

report_passes_its_question_on() {
	WIDTH=160 tui neighbours a 'ret' -- report -i a.data --tui -S lines -s sym,comm \
		--ratio '1e6 * page-faults / task-clock' >table
	grep 'page-fa 1e6\*page-faults/task-clock' table
}

run_tests lines_are_listed_without_their_source block_has_one_value \
	source_line_has_its_shares_and_its_number other_question_or_none in_the_browser \
	report_passes_its_question_on
