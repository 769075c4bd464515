#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test: run the SUITES. Guests whose CPUs must really race go first and one
# at a time, while builds and lint take what they leave. The others share the cores.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/testing/jobs.sh
. "$TESTING/jobs.sh"

choose_suites lint selftests plain perf harness series stress
mapfile -t kernels < <(targets)
whole_arch=${ARCH:-x86_64}

wanted() {
	grep -qw "$1" <<<"$SUITES"
}

# on_each SUITE FUNCTION
on_each() {
	! wanted "$1" || for_each_target "$2"
}

# Software events and races want CPUs in parallel; counting instructions rules that out.
selftests() {
	local on="$BASE $ARCH" dir=/opt/selftests
	local slow='echo 0 >/proc/sys/kernel/perf_event_fast_switch'
	local routed='export PERF_EVENTS_TEST_ROUTED=1' race=
	local -x PARTS=selftests ICOUNT=0

	suite "selftests, $on" "$VM/run.sh" "$(each "$dir/inherit_!(hw*)")"
	suite "selftests, slow switch, $on" "$VM/run.sh" "$slow; $(each "$dir/inherit_!(hw*|fast*|plain|tick)")"
	[ "$ARCH" = arm64 ] && race=$dir/inherit_hw_race
	[ -z "$race" ] || suite "PMU races, $on" "$VM/run.sh" "$(each "$race")"
	suite "selftests, routed, $on" "$VM/run.sh" \
		"$routed; $(each "$dir/inherit_!(hw*|route*|plain|tick) $race")"
}

# QEMU counts every CPU's instructions on each. With lists of free pages of a fixed
# length, an idle CPU does not spend half a million of them each second on trimming.
pmu_selftests() {
	local -x PARTS=selftests BOOT_ARGS=sysctl.vm.percpu_pagelist_high_fraction=8
	local command

	[ "$ARCH" = arm64 ] || return 0
	command=$(each '/opt/selftests/inherit_hw!(_race*)')
	queue "PMU selftests, $BASE $ARCH" "$VM/run.sh" "$command"
	NMI=0 queue "PMU selftests, no NMI, $BASE $ARCH" "$VM/run.sh" "$command"
	queue "PMU selftests, routed, $BASE $ARCH" "$VM/run.sh" \
		"export PERF_EVENTS_TEST_ROUTED=1; $(each '/opt/selftests/inherit_hw!(_race*|_change|_idle)')"
	BOOT_ARGS=nohz_full=1 DEEP_IDLE=1 queue "selftests, no tick and deep idle, $BASE $ARCH" \
		"$VM/run.sh" "$(each '/opt/selftests/inherit_@(tick|hw_idle)')"
}

plain() {
	queue "plain programs, $BASE $ARCH" "$TESTING/plain/run.sh" known
}

# A debug kernel takes too long to build for this to be the default.
stress() {
	CHECKS=${CHECKS:-none} DURATION=15 SEED=1 suite "stress, $BASE $ARCH" "$TESTING/stress.sh"
}

# Reading a recording does not depend on the architecture, so the whole suite runs
# on the one that is quicker to emulate, unless ARCH names the other.
has_whole_suite() {
	[ "$ARCH" = "$whole_arch" ]
}

whole_perf() {
	has_whole_suite || return 0
	PARTS="tool stock-tool bench perf" ICOUNT=0 TIMEOUT=${TIMEOUT:-2700} \
		queue "perf, $BASE $ARCH" "$VM/run.sh" "$(each '/opt/perf/test_!(hw_*).sh')"
}

real_programs() {
	has_whole_suite || return 0
	PARTS="tool perf" GUEST_PACKAGES="gcc make memcached" ICOUNT=0 \
		queue "real programs, $BASE $ARCH" "$VM/run.sh" /opt/perf/real_programs.sh
}

short_perf() {
	local on="$BASE $ARCH" tests='record|totals'
	local -x PARTS="tool bench perf"

	[ "$BASE" = "$(mainline)" ] || tests+='|any_cpu'
	has_whole_suite ||
		ICOUNT=0 queue "perf, $on" "$VM/run.sh" "$(each "/opt/perf/test_@($tests).sh")"
	if [ "$ARCH" = arm64 ]; then
		queue "perf, PMU, $on" "$VM/run.sh" "$(each '/opt/perf/test_hw_*.sh')"
	else
		queue "demo, $on" "$VM/run.sh" \
			'/opt/bench/demo.sh &>log || { cat log; exit 1; }; echo "ok - demo"'
	fi
}

# What fails here fails again, with its message, in the suite that needs it.
build_ahead() {
	local suites

	suites=$(grep -Eow 'selftests|plain|perf|stress' <<<"$SUITES" | xargs) || return 0
	BUILD_ONLY=1 SUITES=$suites nice -n 19 "$0" 2>&1 >/dev/null |
		sed -un '/^==> building\|^    .* s, step /p' >&2 || true
}

if [ "$SUITES" = lint ]; then
	suite lint "$TESTING/lint.sh"
elif [ -z "${BUILD_ONLY:-}" ]; then
	spawn builds build_ahead
	! wanted lint || spawn lint suite lint nice -n 19 "$TESTING/lint.sh"
fi
on_each selftests selftests
on_each stress stress
# The longest first
on_each perf whole_perf
on_each perf real_programs
! wanted harness || BASE=${kernels[0]%/*} ARCH=${kernels[0]#*/} queue harness "$TESTING/harness.sh"
! wanted series || queue series "$TESTING/series.sh"
on_each perf short_perf
on_each selftests pmu_selftests
on_each plain plain
collect
summary
