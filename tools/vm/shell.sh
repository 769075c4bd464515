#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make shell: a prompt, or CMD. That writes to a terminal, because perf record
# would write its data into a pipe.
export OUT=${OUT:-out}
# An emulated interrupt can seem to take ages, and the kernel would answer with throttling.
export BOOT_ARGS=sysctl.kernel.perf_cpu_time_max_percent=0

# The output may end in a file. So the terminal adds no carriage returns, and
# perf's pager waits for no key and only takes the colours out.
pager='sed "s/\x1b\[[0-9;]*m//g"'
command="stty -opost; PERF_PAGER=${pager@Q} TERM=dumb exec bash -c ${CMD@Q} </dev/null"
exec "$(dirname "$0")/run.sh" "${CMD:+SHELL=/bin/bash script -qec ${command@Q} /dev/null}"
