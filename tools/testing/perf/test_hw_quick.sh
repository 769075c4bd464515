#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What shows only if perf is as quick as on a real machine. The clock of a guest with
# counters goes by its instructions.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# A file's name has the time in hundredths of a second.
switch_just_before_the_end_loses_no_file() {
	local run

	for run in {1..10}; do
		# shellcheck disable=SC2016
		"$PERF" record -B -N --no-bpf-event --synth=no -m 4 -e page-faults:u --switch-output \
			-o "$run.data" sh -c 'kill -USR2 $PPID' 2>>dumps
	done
	holds "$(grep -c Dump dumps) > 10"
	same "$(grep -c Dump dumps)" "$(compgen -G '*.data.[0-9]*' | wc -l)"
}

run_tests switch_just_before_the_end_loses_no_file
