#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record stays under the kernel's limit on the sample rate, or everybody says that it did not.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

CLOCK='{task-clock,page-faults}:S'

# spin LIMIT NAME OPTION...
spin() {
	limited_to "$1" record "${@:2}" workload spin 3000000
}

frequency() {
	attrs "$1" | sed -n '1s/.*sample_freq }: \([0-9]*\).*/\1/p'
}

# has_room NAME RATE: a guest on a busy host misses samples, and is then not throttled
# at any frequency. test_hw_window.sh has one that misses none.
has_room() {
	never_throttled "$1"
	holds "$(frequency "$1") <= $2 / 2"
}

default_frequency_is_not_throttled() {
	spin 4000 pair -e task-clock,page-faults
	has_room pair 4000
	spin 4000 group -e "$CLOCK"
	has_room group 4000
	lacks WARNING group.log
}

both_samples_of_a_window_count() {
	spin 6000 window --window 50000 -e "$CLOCK"
	has_room window 3000
	spin 6000 chosen --window 50000 -F 4000 -e "$CLOCK"
	has_room chosen 3000
	grep -q 'Lowering the frequency from 4000' chosen.log
}

highest_frequency_keeps_the_counts() {
	spin 4000 max -F max -s -e task-clock
	has_room max 4000
}

other_frequencies_stay() {
	limited_to 100000 record usual -e "$CLOCK" true
	same 4000 "$(frequency usual)"
	limited_to 4000 record lower -F 3000 -e "$CLOCK" true
	same 3000 "$(frequency lower)"
	limited_to 4000 record strict -F 4000 --strict-freq -e "$CLOCK" true
	same 4000 "$(frequency strict)"
	limited_to 4000 record profile -F max -e task-clock true
	same 4000 "$(frequency profile)"
	limited_to 4000 record plain -e task-clock true
	same 4000 "$(frequency plain)"
	limited_to 4000 record faults -e page-faults true
	same 4000 "$(frequency faults)"
}

# says_throttled NAME COMMAND OPTION...: on stderr. The rest goes to NAME.out.
says_throttled() {
	"$PERF" "${@:2}" --kallsyms /dev/null >"$1.out" 2>"$1.err"
	grep throttled "$1.err"
}

every_command_tells_of_throttled_counts() {
	spin 250 fast -c 200000 -e "$CLOCK"
	grep -q 'WARNING.* throttled' fast.log
	says_throttled fast report -i fast.data --stdio
	says_throttled fast script -i fast.data -F period
	says_throttled fast report -i fast.data --stdio --ratio faults/task-clock
	grep -q '^# .*throttled' fast.out
	says_throttled fast diff --ratio faults/task-clock fast.data fast.data
	grep -q '^# .*throttled' fast.out
}

a_profile_only_tells_in_a_ratio() {
	spin 250 apart -e task-clock/period=200000/,page-faults/period=10/
	"$PERF" report -i apart.data --stdio --kallsyms /dev/null >>apart.log 2>&1
	lacks throttled apart.log
	says_throttled apart report -i apart.data --stdio --ratio faults/task-clock
}

run_tests default_frequency_is_not_throttled both_samples_of_a_window_count \
	highest_frequency_keeps_the_counts other_frequencies_stay \
	every_command_tells_of_throttled_counts a_profile_only_tells_in_a_ratio
