#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-native: run the selftests on the running kernel. They need only
# kselftest's harness from BASE's source. Those that need root or a PMU skip
# without one.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"

source=$("$BUILD/source.sh")

stage "building the selftests"
cd "$SCRATCH"
chmod go+rx .
make_selftests "$source" "$SCRATCH" CC=cc
for name in inherit_!(*.o); do
	suite "$name, Linux $(uname -r)" "./$name"
done
for name in inherit_!(*.o|route*|hw_change|hw_idle|plain|tick); do
	PERF_EVENTS_TEST_ROUTED=1 suite "$name, routed, Linux $(uname -r)" "./$name"
done
SKIPS=1 summary
