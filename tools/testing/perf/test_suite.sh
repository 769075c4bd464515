#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The cases that the series adds to perf's own tests.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# passes NAME COUNT
passes() {
	"$PERF" test "$1" 2>&1 | tee suite.out
	same "$2" "$(grep -c ': Ok$' suite.out)"
}

periods_of_read_samples() {
	passes 'Periods of read samples' 6
}

leader_sampling() {
	local script=/usr/libexec/perf-core/tests/shell/record.sh

	# The other cases in that script want a PMU, and take long.
	sed '/^test_[a-z_]*$/{/leader_sampling/!d}' "$script" >record.sh
	bash -c '. ./record.sh' "$script" | tee record.out
	grep -q 'leader sampling test \[Success\]' record.out
}

sample_parsing() {
	passes 'Sample parsing' 1
}

run_tests periods_of_read_samples leader_sampling sample_parsing
