#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# beside.sh DATA RATIO TRUTH: for each line "FUNCTION TRUE" that alternate -t left
# in TRUTH, print "FUNCTION TRUE MEASURED WINDOWS", with the RATIO of the file DATA.
set -euo pipefail

"${PERF:-perf}" report -i "$1" --stdio -q --kallsyms /dev/null --ratio "$2" -F ratio,windows,sym |
	awk 'NR == FNR { row[$NF] = $1 " " $2; next } { print $0, $1 in row ? row[$1] : "- 0" }' - "$3"
