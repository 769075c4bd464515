#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-native: run the selftests on the running kernel. They need only
# kselftest_harness.h from BASE's source. Those that need root or a PMU skip
# without one.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"

selftests=tools/testing/selftests/perf_events
source=$("$BUILD/source.sh")
cc=(cc -O2 -Wall -pthread -I"$source/$selftests")

stage "building the selftests"
cd "$SCRATCH"
chmod go+rx .
"${cc[@]}" -c "$TOP/$selftests"/lib_*.c
for file in "$TOP/$selftests"/inherit_*.c; do
	name=$(basename "$file" .c)
	"${cc[@]}" "$file" lib_*.o -o "$name"
	suite "$name, Linux $(uname -r)" "./$name"
done
SKIPS=1 summary
