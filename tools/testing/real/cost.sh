#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest with one CPU, whose clock counts instructions: what a recording adds to a program.
set -euo pipefail
# shellcheck source=tools/testing/real/lib.sh
. "$(dirname "$0")/lib.sh"

# cost PROGRAM OPTION...: the program's own run time, which leaves out perf's start and end
cost() {
	local command recorder=(perf record -q -B -N --no-bpf-event -o perf.data "${@:2}")

	command_of "$1"
	[ $# != 1 ] || recorder=()
	# shellcheck disable=SC2016  # for the inner shell
	"${recorder[@]}" bash -c 'start=${EPOCHREALTIME/.}; "$@"; echo $((${EPOCHREALTIME/.} - start))' \
		- "${command[@]}"
}

printf '%-10s %12s %20s %20s\n' '' 'perf record' instructions/cycles page-faults/cycles
for name in "${PROGRAM_NAMES[@]}"; do
	# The first run of SQLite waits for the kernel to gather entropy.
	cost "$name" >/dev/null
	echo "$name $(cost "$name") $(cost "$name" -e cycles) $(cost "$name" --ratio instructions/cycles)" \
		"$(cost "$name" --ratio page-faults/cycles)"
done | awk '{ printf "%-10s %11.1f%% %19.1f%% %19.1f%%\n", $1, 100 * ($3 / $2 - 1),
	100 * ($4 / $2 - 1), 100 * ($5 / $2 - 1) }'
