#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record.sh PERF FOLDER WORKLOAD...: in a guest, record with PERF in each form,
# and keep what PERF itself prints for each recording. See README.
set -euo pipefail
export LC_ALL=C

perf=$1
mkdir -p "$2"
cd "$2"
record=(taskset 1 "$perf" record -q -N --no-bpf-event -s -c 20 -e '{page-faults,minor-faults}:S')

"${record[@]}" -o file.data "${@:3}" >/dev/null
"${record[@]}" -z -o zfile.data "${@:3}" >/dev/null
"${record[@]}" -o - "${@:3}" >pipe.data 2>/dev/null
"${record[@]}" -z -o - "${@:3}" >zpipe.data 2>/dev/null

# Without symbols, the output does not depend on the guest's programs.
bare=(--symfs /dev --kallsyms /dev/null)

for name in file zfile pipe zpipe; do
	"$perf" script -i "$name.data" -F comm,pid,tid,time,period,event,ip,dso --ns "${bare[@]}" \
		>"$name.samples"
	[[ ${2##*/} != stock-* ]] || continue

	for command in script 'report --stdio --group' 'report --stdio -T'; do
		echo "\$ $command"
		# shellcheck disable=SC2086  # the command has arguments
		"$perf" $command -i "$name.data" "${bare[@]}" | sed '/^# (/d'
	done >"$name.printed"
done
