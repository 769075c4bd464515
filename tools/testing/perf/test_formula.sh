#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Formulas and metrics in fabricated files, whose answers are known.
# shellcheck source=tools/testing/perf/ratio.sh
. "$(dirname "$0")/ratio.sh"

SUM='1000 * cache-misses / (cycles + instructions)'
DIFFERENCE='(instructions-cycles)/cycles'
RED=$'\e[31m'

# misses STACK COUNT
misses() {
	yes "own 0 $1 1000 2" | head -n "$2" || true
}

# m calls all the others. Its argument is the instructions of a, against 400 cycles.
program() {
	printf 'name %s\n' '0 one' '1 two'
	misses ma 60
	misses mf 10
	own 0 ma 400 "$1"
	own 0 mt 2 3
	own 1 mb 100 300
}

# cell FUNCTION FIELD OPTION...
cell() {
	rows p -F "$2,sym" "${@:3}" | awk -v name="$1" '$NF == name { print $1 }'
}

values_of_formulas() {
	program 200 | fabricate $$ 0 precise p.data
	same 100 "$(cell a ratio --ratio "$SUM")"
	same 0 "$(cell b ratio --ratio "$SUM")"
	same -0.500 "$(cell a ratio --ratio "$DIFFERENCE")"
	same 2.00 "$(cell b ratio --ratio "$DIFFERENCE")"
	same 200000 "$(cell b ratio --ratio 'instructions - cycles')"
	same 0 "$(cell a ratio --ratio "max($DIFFERENCE, 0)")"
	same 2.00 "$(cell a ratio --ratio '1 / insn_per_cycle')"
	same 0.500 "$(cell a ratio --ratio insn_per_cycle)"
	same 0 "$(cell b ratio --ratio '2 * cache-misses')"
	same 3.00 "$(cell b ratio --ratio 'branches if has_event(branches) else instructions / cycles')"
}

names_as_people_type_them() {
	local formula

	for formula in '1e3*cache-misses/(cpu-cycles+instructions)' \
		$'1000 * CACHE-MISSES:u\n/\t(cycles:u + instructions)' \
		'1000 * cache\-misses / (cpu@cycles@ + cpu/instructions/)'; do
		same 100 "$(cell a ratio --ratio "$formula")"
	done
}

# instructions / cycles - 1 has the interval of the quotient, less 1.
interval_of_a_difference() {
	local quotient difference

	quotient=$(cell b interval --ratio instructions/cycles)
	difference=$(cell b interval --ratio "$DIFFERENCE")
	awk -v q="$quotient" -v d="$difference" 'BEGIN {
		split(q, a, /\.\./); split(d, b, /\.\./); print q, d
		exit (a[1] - 1 - b[1]) ^ 2 > 0.1 ^ 2 || (a[2] - 1 - b[2]) ^ 2 > 0.1 ^ 2 }'
	cell a interval --ratio "$DIFFERENCE" | grep -Ex -e '-0\.5[0-9]+\.\.-0\.4[0-9]+'
}

row_without_samples_of_the_divisor() {
	cell f ratio --ratio "$SUM" | grep -x '>[0-9]*'
	cell f interval --ratio "$SUM" | grep '\.\.inf$'
	cell f ratio --ratio 'd_ratio(cache-misses, cycles + instructions)' | grep '^>'
	same - "$(cell f ratio --ratio "$DIFFERENCE")"
}

sorted_by_what_is_certain() {
	same 'b a t f' "$(rows p --ratio "$DIFFERENCE" -s ratio,sym -F ratio,sym | cut -d' ' -f2 | xargs)"
	same '3.00 b' "$(rows p -M insn_per_cycle -s insn_per_cycle -F insn_per_cycle,sym | head -n 1)"
}

metric_of_any_file_with_its_events() {
	report p -M insn_per_cycle >table
	grep '^# Metric: insn_per_cycle, of instructions.*, cycles' table
	grep '^# .* insn_per_cycle  *95% interval' table
	same "$(rows p --ratio instructions/cycles)" "$(rows p -M ' INSN_PER_CYCLE, ')"
	same "$(rows p -M insn_per_cycle)" "$(rows p -M Default)"
	report p -M Default 2>&1 | grep "branch_miss_rate: there is no event 'branch-misses'"
}

# The threshold is insn_per_cycle < 1.
past_the_threshold_is_red() {
	report p -M insn_per_cycle -F ratio,sym --stdio-color always >table
	same fn_a "$(grep -F "$RED" table | grep -o 'fn_.')"
	report p -M insn_per_cycle -F ratio,sym -t , --stdio-color always >table
	same 0 "$(grep -cF "$RED" table || true)"
	browse fn_t -i p.data -M insn_per_cycle | grep -E 'insn_per_cycle .* 0\.500 +0\.4[0-9]+\.\.'
}

style_of_the_disassembler_is_no_metric() {
	local style

	for style in intel att-mnemonic no-aliases x86-64,intel; do
		same "$(rows p)" "$(rows p -M $style)"
	done
}

diff_marks_what_has_changed() {
	program 400 | fabricate $$ 0 precise q.data
	"$PERF" diff --kallsyms /dev/null -M insn_per_cycle --ratio "$SUM" p.data q.data | tee table
	same fn_a "$(grep '[0-9]\* ' table | grep -o 'fn_.')"
	grep ' +0\.500\* .* -25\.0  ' table
}

# The whole has 503 instructions in 502 cycles. Of t, nothing is sure.
folded_stacks() {
	report p -M insn_per_cycle --folded-ratio 2>log >stacks
	same "$(lines 'one;fn_m;fn_a 199602 400000' 'one;fn_m;fn_t 2000 2000' \
		'two;fn_m;fn_b 299404 100000')" "$(<stacks)"
	grep 'width is cycles.* insn_per_cycle, against 1.00' log
	refuses 'needs a --ratio or -M' report -i p.data --folded-ratio
}

wrong_requests() {
	local command deep long

	for command in 'report -i p.data --stdio' 'annotate -i p.data --stdio' 'diff p.data q.data'; do
		# shellcheck disable=SC2086
		{
			refuses '^  insn_per_cycle' $command -M IPC
			refuses "no event 'branch-misses'. The file has" $command -M branch_miss_rate
			refuses 'does not parse' $command --ratio 'cycles + * 2'
		}
	done
	refuses "no event 'cache-mises'" report -i p.data --ratio '2 * cache-mises'
	refuses "'\\$' has no meaning" report -i p.data --ratio 'cycles $ + 1'
	refuses 'depends on no event' report -i p.data --ratio '1 % 0.5'
	refuses '#slots is not known' report -i p.data --ratio 'cycles * #slots'
	refuses 'exclusive or' report -i p.data --ratio 'instructions / cycles * 10^3'
	refuses 'write --disassembler-style' report -i p.data -M 750cl
	refuses 'takes metrics' report -i p.data -M ,

	printf -v deep '%65s' ''
	refuses 'more than 64 brackets' report -i p.data --ratio "${deep// /(}cycles${deep// /)}"
	printf -v long '%600s' ''
	refuses 'up to 4096 bytes' report -i p.data --ratio "${long// /cycles+}1"
}

run_tests values_of_formulas names_as_people_type_them interval_of_a_difference \
	row_without_samples_of_the_divisor sorted_by_what_is_certain \
	metric_of_any_file_with_its_events past_the_threshold_is_red \
	style_of_the_disassembler_is_no_metric diff_marks_what_has_changed folded_stacks \
	wrong_requests
