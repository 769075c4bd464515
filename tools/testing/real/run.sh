#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh ratios|cost: run that script on real programs, in a guest with counters.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../../build/lib.sh"
one_target

# Arm's counters have no branches, and count the turns of any other CPU too.
export PARTS='tool bench real' ICOUNT=1 CPUS=1 TIMEOUT=${TIMEOUT:-2400}
if [[ $ARCH = x86_64 && $1 = ratios ]]; then
	PROGRAMS=$("$TOP/tools/testing/real/callgrind.sh")
	export PROGRAMS
fi

"$VM/run.sh" "LONG=${LONG:-} /opt/real/$1.sh"
