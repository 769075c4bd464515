#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest with x86 counters and mainline's perf: the time of a report with 20 metrics
# against that of the plain one. The guest's time is a count of instructions. Prints TAP.
set -euo pipefail
# shellcheck source=tools/testing/real/lib.sh
. /opt/real/lib.sh
failed=0

# This perf has few named metrics, so most are formulas: of the same shapes, and with a
# value in nearly every row.
metrics=(-M 'insn_per_cycle,branch_frequency,cycles_frequency,page_faults_per_second')
for n in 1 2 3 4; do
	metrics+=(--ratio "$n*branches/instructions" --ratio "(instructions-$n*branches)/cycles"
		--ratio "${n}000*page-faults/(cycles+instructions)"
		--ratio "max(1-(instructions+branches)/($((n + 1))*cycles),0)")
done

# compare NAME OPTION...: to load the kernel's symbols would hide part of the difference.
compare() {
	local report=(perf report -i perf.data --stdio --kallsyms /dev/null "${@:2}") plain with

	plain=$(scale plain.out "${report[@]}" --no-ratio 2>log)
	with=$(scale with.out "${report[@]}" 2>log)
	[ "$(grep -c '^# \(Metric\|Ratio\): ' with.out)" = 20 ] || with=0
	awk -v name="$1" -v plain="${plain% *}" -v with="${with% *}" '
		/^ +[0-9.]+% / { rows++ }
		END {
			ok = with > 0 && with <= 3 * plain
			printf "# %s, %d rows: %d ms, against %d ms\n", name, rows, with, plain
			printf "%s - 20 metrics over the plain report, %s: %.1f, at most 3\n",
				ok ? "ok" : "not ok", name, with / plain
			exit !ok
		}' with.out || failed=1
}

record python 2 "${metrics[@]}"
compare functions
compare addresses -s sym,symoff
record python 2 -g "${metrics[@]}"
compare callchains
compare 'children, no chains printed' -g none
exit "$failed"
