#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make shell: a prompt, or CMD. That writes to a terminal, because perf record
# would write its data into a pipe.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../build/lib.sh"

export OUT=${OUT:-out} CMD=${CMD:-}
# An emulated interrupt can seem to take ages, and the kernel would answer with throttling.
export BOOT_ARGS=sysctl.kernel.perf_cpu_time_max_percent=0

[[ -z ${SKID:-} || -n $PMU ]] || die "SKID is for the x86 counters: name them with PMU="

read -ra packages < <(tr ',\n' '  ' <<<"${PACKAGES:-}" && echo)
for name in "${packages[@]}"; do
	[[ $name =~ ^[a-z0-9][a-z0-9.+-]*[a-z0-9+]$ ]] ||
		die "PACKAGES: '$name' is not the name of a Debian package"
done
export GUEST_PACKAGES=${packages[*]}
# Before the kernel, so that a wrong name does not wait for its build.
"$BUILD/sysroot.sh" "${packages[@]}" >/dev/null

# The output may end in a file. So the terminal adds no carriage returns, and
# perf's pager waits for no key and only takes the colours out.
pager='sed "s/\x1b\[[0-9;]*m//g"'
command="stty -opost; PERF_PAGER=${pager@Q} TERM=dumb exec bash -c ${CMD@Q} </dev/null"
exec "$VM/run.sh" "${CMD:+SHELL=/bin/bash script -qec ${command@Q} /dev/null}"
