#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test: run the SUITES.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"

choose_suites lint selftests perf harness series stress

lint() {
	suite lint "$TESTING/lint.sh"
}

selftests_on_target() {
	local on="$BASE $ARCH" dir=/opt/selftests
	local slow='echo 0 >/proc/sys/kernel/perf_event_fast_switch'

	# Software events and races want CPUs in parallel; counting instructions rules that out.
	export PARTS=selftests
	ICOUNT=0 suite "selftests, $on" "$VM/run.sh" "$(each "$dir/inherit_!(hw*)")"
	ICOUNT=0 suite "selftests, slow switch, $on" "$VM/run.sh" \
		"$slow; $(each "$dir/inherit_!(hw*|fast*)")"
	[ "$ARCH" = arm64 ] || return 0
	suite "PMU selftests, $on" "$VM/run.sh" "$(each "$dir/inherit_hw!(_race*)")"
	NMI=0 suite "PMU selftests, no NMI, $on" "$VM/run.sh" "$(each "$dir/inherit_hw!(_race*)")"
	ICOUNT=0 suite "PMU races, $on" "$VM/run.sh" "$(each "$dir/inherit_hw_race*")"
}

selftests() {
	for_each_target selftests_on_target
}

perf_on_target() {
	local on="$BASE $ARCH"

	export PARTS="tool bench perf"
	# Reading a recording does not depend on the architecture.
	if [ "$ARCH" = arm64 ]; then
		ICOUNT=0 suite "perf, $on" "$VM/run.sh" "$(each '/opt/perf/test_@(record|totals).sh')"
		suite "perf, PMU, $on" "$VM/run.sh" "$(each '/opt/perf/test_hw_*.sh')"
	else
		PARTS+=" stock-tool" suite "perf, $on" "$VM/run.sh" "$(each '/opt/perf/test_!(hw_*).sh')"
		check "demo, $on" "$VM/run.sh" '/opt/bench/demo.sh &>log || { cat log; false; }'
	fi
}

perf() {
	for_each_target perf_on_target
}

harness() {
	suite harness "$TESTING/harness.sh"
}

series() {
	suite series "$TESTING/series.sh"
}

# A debug kernel takes too long to build for this to be the default.
stress_on_target() {
	CHECKS=${CHECKS:-none} DURATION=15 SEED=1 suite "stress, $BASE $ARCH" "$TESTING/stress.sh"
}

stress() {
	for_each_target stress_on_target
}

# Most guests keep only one core busy. Let the others build for the later guests.
build_ahead() {
	local suites

	suites=$(grep -Eow 'selftests|perf|stress' <<<"$SUITES" | xargs) || return 0
	set -m
	(BUILD_ONLY=1 SUITES=$suites nice -n 19 "$0" 2>&1 | sed -un '/^==> building/p') </dev/null &
	set +m
	builder=$!
	trap 'kill -- "-$builder" 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT
}

[ -n "${BUILD_ONLY:-}" ] || build_ahead
for name in $SUITES; do
	"$name"
done
summary
