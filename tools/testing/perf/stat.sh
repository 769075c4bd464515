# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the tests of perf stat --per-thread, which only mainline's perf has.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# count NAME ARG...: CSV in NAME.csv, the output of the workload in NAME.truth, and
# perf's messages in NAME.log.
count() {
	"$PERF" stat --per-thread -x, --log-fd 3 "${@:2}" 3>"$1.csv" >"$1.truth" 2>"$1.log" && return
	cat "$1.log" >&2
	return 1
}

# start_counting NAME ARG...: like start_recording, with the events disabled.
start_counting() {
	recording=$1
	rm -f control ack
	mkfifo -m 666 control ack
	exec 8<>control 9<>ack
	"$PERF" stat --per-thread -x, --log-fd 3 -D -1 --control fifo:control,ack "${@:2}" \
		3>"$1.csv" >"$1.out" 2>"$1.log" 7>&- &
	recorder=$!
	tell_recorder ping
}

stop_counting() {
	kill -INT "$recorder"
	wait "$recorder" || [ $? = 130 ]
}

# rows EVENT: from CSV to "TID COUNT NAME", in order. The count is - if there is none.
rows() {
	awk -F, -v event="$1" '$4 == event {
		name = tid = $1
		sub(/.*-/, "", tid)
		sub(/-[0-9]+$/, "", name)
		print tid, $2 ~ /^</ ? "-" : $2, name
	}'
}

# total EVENT: from CSV to the sum of the rows.
total() {
	rows "$1" | awk '{ sum += $2 } END { printf "%.0f\n", sum }'
}

# is_whole NAME: no warning, and nothing that is in no thread's row.
is_whole() {
	lacks WARNING "$1.log"
	lacks 'remainder\|unknown' "$1.csv"
}

# workers_are_exact NAME EVENT: by what getrusage() told each of them.
workers_are_exact() {
	same "$(cut -d' ' -f1,3 "$1.truth" | sort)" \
		"$(rows "$2" <"$1.csv" | of_workers "$1" | cut -d' ' -f1,2 | sort)"
	is_whole "$1"
}
