# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# Sourced in the guest by the benchmarks that print "label|figure" for each row.
set -eu

echo -1 >/proc/sys/kernel/sched_rt_runtime_us
echo 99 >/proc/sys/kernel/perf_cpu_time_max_percent
echo 0 >/proc/sys/kernel/randomize_va_space

# median COMMAND...: of three runs. Now and then one includes some kernel thread's work.
median() {
	{ "$@" && "$@" && "$@"; } | sort -n | sed -n 2p
}

# bare CASE THREADS: the cost with no events
bare() {
	[ -e "/tmp/bare-$1-$2" ] || median cost "$1" "$2" cycles 0 plain >"/tmp/bare-$1-$2"
	cat "/tmp/bare-$1-$2"
}

# added CASE THREADS LEADER SIZE read|plain|gator: the cost less that without events
added() {
	local with

	with=$(median cost "$@")
	[ "$with" = - ] && echo - || echo $((with - $(bare "$1" "$2")))
}
