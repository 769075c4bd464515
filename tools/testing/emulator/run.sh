#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh model|callgrind|stock-perf: check the x86 counters that PMU names, and print TAP.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../../build/lib.sh"

# An emulated interrupt can seem to take ages, and the kernel would answer with throttling.
export BOOT_ARGS=sysctl.kernel.perf_cpu_time_max_percent=0 ICOUNT=0

case $1 in
model)
	command='taskset 1 counted @'
	[ "$PMU" != hybrid ] || command+=' && taskset 2 counted @ 1'
	for skid in ${SKID:-20 0}; do
		SKID=$skid PARTS=emulator "$VM/run.sh" "${command//@/$skid}"
	done
	;;
callgrind)
	PARTS='tool emulator' GUEST_PACKAGES='valgrind binutils xz-utils gzip mawk' \
		"$VM/run.sh" /opt/emulator/callgrind.sh
	;;
stock-perf)
	FLAVOUR=stock PARTS='stock-tool emulator' GUEST_PACKAGES='findutils libc-bin bc' \
		TIMEOUT=${TIMEOUT:-3600} "$VM/run.sh" /opt/emulator/stock-perf.sh
	;;
esac
