#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The cases that the series adds to perf's own tests.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# passes NAME COUNT
passes() {
	perf_test "$1" | tee suite.out
	same "$2" "$(grep -c ': Ok$' suite.out)"
}

periods_of_read_samples() {
	passes 'Periods of read samples' 6
}

leader_sampling() {
	passes 'perf record leader sampling of threads and children' 1
}

sample_parsing() {
	passes 'Sample parsing' 1
}

flatten_groups() {
	passes 'perf inject --flatten-groups' 1
}

ratio() {
	passes 'perf record and perf report --ratio' 1
}

window() {
	passes 'perf record --window' 1
}

totals_by_key() {
	passes 'perf report --totals-by' 1
}

run_tests periods_of_read_samples leader_sampling sample_parsing flatten_groups ratio window \
	totals_by_key
