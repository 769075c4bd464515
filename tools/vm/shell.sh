#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make shell: a prompt, or CMD. Its output goes through a file, because perf
# record would write its data into a pipe.
export OUT=${OUT:-out}
# An emulated interrupt can seem to take ages, and the kernel would answer with throttling.
export BOOT_ARGS=sysctl.kernel.perf_cpu_time_max_percent=0

[ -z "${CMD:-}" ] || CMD="touch /output; bash -c ${CMD@Q} >>/output 2>&1 &
tail ---disable-inotify -n +1 -s 0.1 -f --pid=\$! /output; wait \$!"
exec "$(dirname "$0")/run.sh" "${CMD:-}"
