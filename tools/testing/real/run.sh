#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh ratios|metrics|cost: run that script on real programs, in a guest with counters.
# With mainline's perf on x86-64, metrics.sh follows ratios.sh, and uses what that has recorded.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../../build/lib.sh"
one_target

# Arm's counters have no branches, and count the turns of any other CPU too.
export PARTS='tool bench real' ICOUNT=1 CPUS=1 TIMEOUT=${TIMEOUT:-2400}
if [[ $ARCH = x86_64 && $1 != cost ]]; then
	PROGRAMS=$("$TOP/tools/testing/real/callgrind.sh")
	export PROGRAMS
fi

scripts=$1
[[ $1 != ratios || $ARCH != x86_64 || ${TOOL_BASE:-$BASE} != "$(mainline)" ]] || scripts+=' metrics'

"$VM/run.sh" "for script in $scripts; do LONG=${LONG:-} /opt/real/\$script.sh || failed=1; done
	exit \${failed:-0}"
