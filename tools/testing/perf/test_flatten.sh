#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject --flatten-groups loses nothing, from any input to either output.
DATA=$(realpath "$(dirname "$0")/data")
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

flatten() {
	"$PERF" inject --flatten-groups "$@"
}

# both NAME OPTION...: flatten NAME.data to NAME-file.data and NAME-pipe.data.
both() {
	flatten -i "$1.data" -o "$1-file.data" "${@:2}"
	flatten -i "$1.data" "${@:2}" | cat >"$1-pipe.data"
}

# record_pipe NAME OPTION...: to stdout.
record_pipe() {
	taskset 1 "$PERF" record -o - "${@:2}" bash -c "exec workload demo 20 >$1.truth"
}

# number FILE OFFSET SIZE
number() {
	od -An -j "$2" -N "$3" -t "u$3" "$1" | tr -d ' '
}

# perf 6.1 has attrs of 128 bytes, and in a file refuses larger ones.
attrs_suit_6_1() {
	record_group demo -s workload demo 20
	both demo
	same $((128 + 16)) "$(number demo-file.data 16 8)"
	same 128 "$(number demo-file.data $(($(number demo-file.data 24 8) + 4)) 4)"
	same 128 "$(number demo-pipe.data 28 4)"
	same "$(true_sums demo)" "$(PERF=$STOCK samples demo-file | sums | of_workers demo)"
	same "$(true_sums demo)" "$(PERF=$STOCK samples demo-pipe | sums | of_workers demo)"
}

functions() {
	"$PERF" script -i "$1.data" -F ip,sym,dso | grep 'my program'
}

# Only its build id leads to the copy of the program in the cache.
build_ids_outlive_the_program() {
	local name

	export HOME=$WORK
	cp "$(command -v workload)" 'my program'
	taskset 1 "$PERF" record -o ids.data -c "$PERIOD" -e "$GROUP" './my program' demo 20
	functions ids >ids.functions
	grep -q write_output ids.functions
	both ids
	cp ids-pipe.data again.data
	both again

	rm 'my program'
	cp "$(command -v refile)" 'my program'
	cp ids.data late.data
	both late -b

	for name in {ids,again,late}-{file,pipe}; do
		same "$(cat ids.functions)" "$(PERF=$STOCK functions "$name")"
	done
	for name in ids-file again-file; do
		same "$("$PERF" buildid-list -i ids.data | sort)" \
			"$("$STOCK" buildid-list -i "$name.data" | sort)"
	done
}

build_ids_can_be_added() {
	export HOME=$WORK
	flatten -b -i demo.data -o added.data
	same "$("$PERF" buildid-list -i "$(command -v workload)")" \
		"$("$STOCK" buildid-list -i added.data | awk '/workload/ { print $1 }')"
}

# Without what describes the file itself, and without the attrs.
header() {
	"$PERF" report --header-only -I -i "$1" |
		grep -v '^# \(captured\|data \|feat \|missing\|compressed\|header version\|=\)\|^#$' |
		sed 's/^\(# event : .*id = {[^}]*}\).*/\1/'
}

# These recordings are from another perf, with another command line.
header_is_the_inputs() {
	local form

	for form in file zpipe; do
		cp "$DATA/stock-6.1/$form.data" other.data
		header other.data >other.header
		grep -q '^# group: {page-faults,minor-faults}' other.header
		both other
		same "$(cat other.header)" "$(header other-file.data)"
		same "$(cat other.header)" "$(header other-pipe.data)"
	done
}

newer_features_stay_in_a_file() {
	cp "$DATA/stock-7.3/pipe.data" newer.data
	both newer 2>messages
	same "$(header newer.data)" "$(header newer-file.data)"
	same 1 "$(grep -c 'Leaving out header feature 33 (E_MACHINE)' messages)"
	same "$(header newer.data | grep -v '^# *\(feature\|e_machine\|e_flags\|cacheline\)')" \
		"$(header newer-pipe.data)"
	"$STOCK" report -i newer-pipe.data --stdio >/dev/null
}

names_too_large_for_one_record() {
	local events

	mapfile -t events < <(printf -- '--event=page-faults/name=e%0900d/S\n' {1..70})
	record long -c 50 "${events[@]}" workload touch 10
	both long 2>messages
	# Mainline records no arguments in the command line, which is feature 11.
	! is_backport || grep -q 'header feature 11: it is too large' messages
	same "$(samples long | cksum)" "$(samples long-pipe | cksum)"
	same 70 "$(samples long-pipe | cut -d' ' -f3 | sort -u | wc -l)"
}

everything() {
	"$PERF" script -i "$1.data" --ns --show-{task,mmap,switch,namespace,lost}-events \
		-F comm,tid,time,period,event,ip,sym
	"$PERF" report -i "$1.data" --stats | sed -n '/^Aggregated/,/stats:$/p' |
		awk '/THROTTLE|LOST/ { print $1, $3 }'
}

other_records_stay() {
	local type

	record_pipe side -s -c "$PERIOD" -e "$GROUP" --switch-events --namespaces >whole.data
	# LOST, EXIT, THROTTLE, UNTHROTTLE and LOST_SAMPLES
	for type in 2 4 5 6 13; do
		refile retype-exits "$type" <whole.data >side.data
		flatten -i side.data -o side-file.data
		same "$(everything side)" "$(everything side-file)"
	done
	both whole
	same "$(threads whole)" "$(threads whole-file)"
	same "$(threads whole)" "$(threads whole-pipe)"
}

compressed_pipe() {
	record_pipe zstd -z -c "$PERIOD" -e "$GROUP" | tee zstd.data | flatten -o zstd-file.data
	flatten <zstd.data >zstd-pipe.data
	same "$(true_sums zstd)" "$(PERF=$STOCK samples zstd-file | sums | of_workers zstd)"
	same "$(samples zstd)" "$(PERF=$STOCK samples zstd-pipe)"
}

compressed_directory() {
	record_group dir -z --threads workload demo 20
	both dir
	same "$(true_sums dir)" "$(PERF=$STOCK samples dir-file | sums | of_workers dir)"
	same "$(samples dir)" "$(PERF=$STOCK samples dir-pipe)"
}

payloads() {
	"$PERF" script -i "$1.data" -F trace:tid,period,event,trace -F sw:tid,period,event |
		awk '{ $1 = $1; print }'
}

tracepoint_in_a_pipe() {
	local name

	record_pipe trace -e '{sched:sched_switch,page-faults}:S' >trace.data
	payloads trace >trace.out
	grep -q 'sched_switch.*workload' trace.out
	grep -q page-faults trace.out
	both trace
	flatten -o stdin-file.data <trace.data
	flatten < <(cat trace.data) >stdin-pipe.data
	flatten -i trace-file.data >twice.data
	for name in {trace,stdin}-{file,pipe} twice; do
		same "$(cat trace.out)" "$(PERF=$STOCK payloads "$name")"
	done
}

counts() {
	"$PERF" script -i "$1.data" | awk '/page-faults/ { print $3, $NF }'
}

counts_of_perf_stat() {
	local name

	"$PERF" stat record -e page-faults -o - true >stat.data
	"$PERF" stat record -e page-faults -o saved.data true
	for name in stat saved; do
		both "$name"
		same "$(counts "$name")" "$(PERF=$STOCK counts "$name-file")"
		same "$(counts "$name")" "$(PERF=$STOCK counts "$name-pipe")"
	done
}

kcore_dir_with_spaces() {
	mkdir -p 'with kcore/kcore_dir'
	cp demo.data 'with kcore/data'
	cp /proc/version 'with kcore/kcore_dir/modules'
	flatten -i 'with kcore' -o 'flat kcore.data'
	same "$(cat /proc/version)" "$(cat 'flat kcore.data/kcore_dir/modules')"
	same "$(samples demo)" "$(PERF=$STOCK samples 'flat kcore')"
}

# fails PATTERN ARG...
fails() {
	local status=0

	flatten "${@:2}" 2>messages || status=$?
	cat messages >&2
	holds "$status != 0"
	grep -q "$1" messages
}

full_output_fails() {
	fails 'No space left' -i demo.data -o /dev/full
	fails 'No space left' -i demo.data >/dev/full

	# There is room for the pipe's header. The rest stays in stdio's buffer to the end.
	head -c $((16 + $(number zstd.data 22 2))) zstd.data >attr.data
	head -c 1000 /dev/zero >limited.data
	trap '' XFSZ
	ulimit -f 1
	fails 'File too large' -i attr.data >>limited.data
}

unseekable_output_fails() {
	mkfifo fifo
	fails 'use -o -' -i demo.data -o fifo
}

# The last record is a FINISHED_ROUND, which is only a header.
truncated_input_fails() {
	local bytes

	for bytes in 3 12; do
		head -c "-$bytes" whole.data >cut.data
		fails truncated -i cut.data -o cut-file.data
		fails truncated <cut.data >cut-pipe.data
	done
	same "$(samples cut)" "$(samples cut-file)"
	head -c -40 demo.data >cut.data
	fails truncated -i cut.data -o cut-file.data
}

run_tests attrs_suit_6_1 build_ids_outlive_the_program build_ids_can_be_added \
	header_is_the_inputs newer_features_stay_in_a_file names_too_large_for_one_record \
	other_records_stay compressed_pipe compressed_directory tracepoint_in_a_pipe \
	counts_of_perf_stat kcore_dir_with_spaces full_output_fails unseekable_output_fails \
	truncated_input_fails
