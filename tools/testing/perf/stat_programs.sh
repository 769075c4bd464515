#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf stat --per-thread on Debian's own programs, against getrusage() and /proc. The
# guest needs the packages gcc, make and memcached.
# shellcheck source=tools/testing/perf/stat.sh
. "$(dirname "$0")/stat.sh"

: "${FILES:=8}"

# getrusage() also counts the page or two that an exec fills with its arguments.
parallel_build_through_a_wrapper() {
	local i name objects=()

	for ((i = 0; i < FILES; i++)); do
		echo "int f$i(int x) { return $i * x; }" >"f$i.c"
		objects+=("f$i.o")
	done
	lines '#!/bin/bash' 'gcc -wrapper rusage,build.rusage "$@" || exit' >wrapper
	chmod +x wrapper
	count build -e task-clock,minor-faults make -s -j8 CC=./wrapper "${objects[@]}"
	rows minor-faults <build.csv >build.rows

	for name in cc1 as; do
		same "$FILES" "$(paste <(grep "^$name " build.rusage | sort -k2n) \
			<(grep " $name$" build.rows | sort -k2n) | awk '$2 - $4 == 1 || $2 - $4 == 2' | wc -l)"
	done
	same "$FILES" "$(grep -c ' wrapper$' build.rows)"
	same $((1 + 6 * FILES)) "$(wc -l <build.rows)"
	is_whole build
}

# Each of four connections goes to a worker of its own.
store() {
	local link i reply

	for link in 1 2 3 4; do
		for ((i = 0; i < 30; i++)); do
			printf 'set %s 0 0 4000\r\n%4000s\r\n' "$1-$link-$i" x >&5
			read -r reply <&5
			[[ $reply = STORED* ]]
		done 5<>/dev/tcp/127.0.0.1/11211
	done
}

listens() {
	: <>/dev/tcp/127.0.0.1/11211
} 2>/dev/null

# "TID FAULTS SWITCHES" of each worker
workers() {
	local task

	grep -l mc-worker /proc/"$server"/task/*/comm | while read -r task; do
		awk '/^State/ { state = $2 } /^Pid/ { tid = $2 } /ctxt_switches/ { n += $2 }
		     END { print tid, n, state }' "${task%comm}status"
	done | sort | join <(faults_of_threads "$server") -
}

# /proc and perf cannot be read at one moment, so wait until the workers are at rest.
at_rest() {
	workers >"$1"
	sleep 0.2
	[ "$(workers | grep ' S$')" = "$(<"$1")" ]
}

server_that_is_left_running() {
	local server

	memcached -u nobody -l 127.0.0.1 -t 4 -o no_hashexpand,no_lru_maintainer &
	server=$!
	# shellcheck disable=SC2064
	trap "kill -KILL $server" EXIT
	wait_for listens

	start_counting server -e '{faults,cs}' -p "$server"
	wait_for at_rest before
	tell_recorder enable
	store first
	wait_for at_rest after
	stop_counting

	holds "$(total faults <server.csv) > 100"
	same "$(join before after | awk '{ print $1, $5 - $2, $6 - $3 }')" \
		"$(join <(rows faults <server.csv | sort) <(rows cs <server.csv | sort) |
			awk '$3 == "mc-worker" { print $1, $2, $4 }')"
	is_whole server
	store second
}

run_tests parallel_build_through_a_wrapper server_that_is_left_running
