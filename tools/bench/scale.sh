#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make bench-report: how perf report scales from 10,000 to 100,000 threads.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/../testing/lib.sh"

export ARCH=${ARCH:-x86_64} TIMEOUT=${TIMEOUT:-3600} CPUS=1

for base in $(chosen_bases); do
	BASE=$base suite "perf report, $base $ARCH" "$VM/run.sh" /opt/bench/scale-guest.sh
done
summary
