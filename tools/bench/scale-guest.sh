#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The measurements of scale.sh, in a guest with one CPU. Prints TAP.
set -euo pipefail

small=10000 large=100000 members=2 rounds=3 failed=0

# Every thread gets a tid of its own, and with one CPU it has one stream. It is
# sampled at each of its few page faults.
echo $((2 * large)) >/proc/sys/kernel/pid_max
for threads in "$small" "$large"; do
	perf record -q -B -N -m 4096 -s -c 1 -e '{page-faults,task-clock}:S' -o "$threads.data" \
		workload many "$threads"
done

# at_most LIMIT NAME EXPRESSION
at_most() {
	awk "BEGIN { x = $3; ok = x > 0 && x <= $1
		printf \"%s - $2: %.1f, at most $1\n\", ok ? \"ok\" : \"not ok\", x; exit !ok }" ||
		failed=1
}

# least KEY COLUMN: over the rounds
least() {
	awk -v key="$1" -v column="$2" '$1 == key { print $column }' costs | sort -n | sed -n 1p
}

# The sizes take turns, so that a busy spell on the host does not favour one.
for options in '--group' '--totals-by comm' '--totals-by tid' '--group -T'; do
	for ((round = 0; round < rounds; round++)); do
		for threads in "$small" "$large"; do
			# shellcheck disable=SC2086  # several options
			cost=$(scale "$threads.out" perf report -i "$threads.data" --stdio $options)
			echo "$threads $cost"
		done
	done >costs

	for threads in "$small" "$large"; do
		echo "# perf report $options, $threads threads: $(least "$threads" 2) ms," \
			"$(least "$threads" 3) KiB"
	done
	at_most 12 "time ratio, $options" "$(least "$large" 2) / $(least "$small" 2)"
	at_most 12 "memory ratio, $options" "$(least "$large" 3) / $(least "$small" 3)"
done

# ratio_costs NAME KEYS RATIO: the report of NAME.data with a ratio against that with none. To
# load the kernel's symbols would hide part of the difference.
ratio_costs() {
	local report=(perf report -i "$1.data" --stdio --kallsyms /dev/null) round cost

	for ((round = 0; round < rounds; round++)); do
		cost=$(scale plain.out "${report[@]}" --no-ratio --sort "$2")
		echo "plain $cost"
		cost=$(scale ratio.out "${report[@]}" --ratio "$3" --sort "ratio,$2")
		echo "ratio $cost"
	done >costs
	echo "# perf report --ratio --sort ratio,$2, $(grep -c '^ ' ratio.out) rows: $(least ratio 2) ms," \
		"against $(least plain 2) ms"
	at_most 2 "time of --sort ratio,$2 over the plain report's" "$(least ratio 2) / $(least plain 2)"
}

ratio_costs "$large" pid page-faults/task-clock
perf record -q -B -N -m 4096 -c 1 --ratio minor-faults/page-faults -o own.data workload many 60000
ratio_costs own pid,sym minor-faults/page-faults

rows=$(sed -n '/^# *PID  *TID/,$p' "$large.out" | grep -vc '^#')
[ "$rows" = $((large + 1)) ] || {
	echo "not ok - the table has $rows rows"
	exit 1
}

# Without attr.inherit the same file has one baseline for each member, and with
# --stats perf keeps nothing else for a thread. What it saves is the table.
cp "$large.data" shared.data
python3 - <<'END'
import struct

with open("shared.data", "r+b") as f:
    size, start, length = struct.unpack("16x3Q", f.read(40))
    for flags in range(start + 40, start + length, size):
        f.seek(flags)
        byte = f.read(1)[0]
        f.seek(flags)
        f.write(bytes([byte & ~2]))
END
for name in "$large" shared; do
	cost=$(scale stats.out perf report -i "$name.data" --stats)
	echo "$name $cost"
done >costs
at_most 100 "bytes for each stream and member" \
	"($(least "$large" 3) - $(least shared 3)) * 1024 / ($rows * $members)"

exit "$failed"
