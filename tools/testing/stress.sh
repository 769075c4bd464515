#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make stress: run the torture driver on 4 parallel CPUs of a debug kernel.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"

for name in SEED DURATION TASKS RECORDS; do
	[[ ${!name:-0} =~ ^[0-9]+$ ]] || die "$name must be a number, not '${!name}'"
done
: "${SEED:=$SRANDOM}" "${DURATION:=60}"
[ "${KCSAN:-0}" = 0 ] || CHECKS=kcsan

# Under the checks, spare CPUs slow the boot to a crawl. guest.sh brings them online.
export BOOT_ARGS='maxcpus=1'

stress_on_target() {
	local checks=${CHECKS:-debug} limit=$((2 * DURATION + 1200))
	local reports=$CACHE/logs/kcsan-$BASE-${PMU:-$ARCH}.log

	[ -z "${TASKS:-}${RECORDS:-}" ] || limit=86400
	export FRAGMENTS=${checks#none} OUT=$SCRATCH/$BASE-${PMU:-$ARCH}
	PARTS=stress CPUS=${CPUS:-4} ICOUNT=0 TIMEOUT=${TIMEOUT:-$limit} \
		suite "seed $SEED, $checks checks, $(guest_name)" "$VM/run.sh" \
		"/opt/stress/guest.sh $checks -s $SEED -t $DURATION${TASKS:+ -l $TASKS}${RECORDS:+ -r $RECORDS}"
	[ "$checks" = kcsan ] || return 0
	cp "$OUT/dmesg" "$reports" || : >"$reports"
	stage "KCSAN's reports are in $reports"
	check "KCSAN blames no line of the series, $(guest_name)" "$TESTING/races.sh" "$reports"
}

for_each_target for_each_pmu stress_on_target
summary
