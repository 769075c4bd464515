#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Other people's files, other people's readers, and damaged files.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# record_pipe NAME WORKLOAD...: in the pipe format, which refile edits.
record_pipe() {
	taskset 1 "$PERF" record -o - -s -c "$PERIOD" -e "$GROUP" \
		bash -c "exec ${*:2} >$1.truth" >"$1.data"
}

reads_as_before() {
	same "$("$STOCK" script -i "$1.data")" "$("$PERF" script -i "$1.data")"
	same "$("$STOCK" report -i "$1.data" --stdio | grep -v '^# (')" \
		"$("$PERF" report -i "$1.data" --stdio | grep -v '^# (')"
}

stock_group() {
	PERF=$STOCK record_group group workload touch 300
	reads_as_before group
}

# Before 6.13 this has attr.inherit, and yet one counter for all threads.
stock_cpu_wide() {
	PERF=$STOCK record all -a -c "$PERIOD" -e page-faults:S workload demo 20
	! is_backport || attrs all | grep -q 'inherit: 1'
	reads_as_before all
	same "$(report_sums all | awk '{ n += $3 } END { print n }')" \
		"$("$PERF" diff -p -s comm all.data all.data | awk '/^ +[0-9]/ { n += $2 } END { print n }')"
}

stock_lone_event_is_now_right() {
	PERF=$STOCK record lone --sample-cpu -c "$PERIOD" -e page-faults:S workload demo 100
	same "$(true_sums lone | grep page-faults)" "$(samples lone | sums | of_workers lone)"
}

# without_stream_id NAME: as perf 6.13 and later would have written it.
without_stream_id() {
	refile no-stream-id <"$1.data" >bare.data
	same "$(samples "$1")" "$(samples bare)"
}

mainline_style() {
	record_pipe demo workload demo 100
	without_stream_id demo
	is_exact demo
}

mainline_style_tid_reuse() {
	record_pipe reuse workload reuse
	without_stream_id reuse
}

mainline_style_tid_reuse_without_forks() {
	refile no-stream-id <reuse.data | refile no-forks >blind.data
	cp reuse.truth blind.truth
	is_exact blind
}

mainline_style_exec_by_a_thread() {
	record_pipe takeover workload thread-exec
	without_stream_id takeover
}

# As when a fork came between the opening of the leader and of its sibling.
short_group() {
	local tid

	tid=$(awk '{ print $1; exit }' demo.truth)
	refile short-group "$tid" <demo.data >short.data
	same "$(sums <demo.samples | grep -v "^$tid minor")" "$(samples short | sums)"
}

# Mainline keeps a baseline for each tid, so it takes a reused one to mislead it.
old_reader_misreads() {
	PERF=$STOCK samples "$(is_backport && echo demo || echo reuse)" >old.samples
	holds "$(periods page-faults <old.samples | wc -l) > 1"
}

flatten() {
	record_group file -s workload demo 100
	"$PERF" inject --flatten-groups -i file.data -o flat.data
	attrs flat >flat.attrs
	lacks 'sample_type: [A-Z_|]*READ\|GROUP' flat.attrs
	same "$(samples file)" "$(PERF=$STOCK samples flat)"
	same "$(report_sums file)" "$(PERF=$STOCK report_sums flat)"
	same "$(threads file)" "$(threads flat)"
	same "$(cut -d' ' -f1,3 file.truth | sort)" \
		"$(PERF=$STOCK threads flat | awk '{ print $2, $3 }' | of_workers file | sort)"
}

flatten_through_pipes() {
	"$PERF" inject --flatten-groups <demo.data | cat >piped.data
	same "$(cat demo.samples)" "$(PERF=$STOCK samples piped)"
	"$PERF" inject --flatten-groups -b -i file.data | cat >piped.data
	same "$(samples file)" "$(PERF=$STOCK samples piped)"
}

plain_inject_of_a_compressed_directory() {
	record_group dir -z --threads workload migrate
	"$PERF" inject -i dir.data -o one.data
	same "$(samples dir | sort)" "$(samples one | sort)"
	"$PERF" inject -i dir.data >one.data
	same "$(samples dir | sort)" "$(samples one | sort)"
}

plain_inject_of_a_saved_pipe() {
	"$PERF" inject -i demo.data -o saved.data
	same "$(cat demo.samples)" "$(samples saved)"
	"$PERF" inject -i demo.data >saved.data
	same "$(cat demo.samples)" "$(samples saved)"
}

# survives NAME: perf ends by itself, says something, and no period is huge.
survives() {
	local status=0

	"$PERF" report -i "$1.data" -T --stdio -F period,pid >"$1.out" 2>"$1.log" || status=$?
	holds "$status <= 128 || $status >= 160"
	grep -qi "$2" "$1.log"
	lacks '[0-9]\{12\}' "$1.out"
}

plain_inject_keeps_build_ids() {
	export HOME=$WORK
	record_pipe piped workload touch 300
	"$PERF" inject --buildid-all -i - -o ids.data < <(cat piped.data)
	same "$("$PERF" buildid-list -i "$(command -v workload)")" \
		"$("$PERF" buildid-list -i ids.data | awk '/workload/ { print $1 }')"
}

damaged_counts() {
	refile set-count 0xfffffffffffffff0 <demo.data >huge.data
	survives huge 'out of range'
	refile set-count 0 <demo.data >zero.data
	survives zero 'went backwards'
}

damaged_group_size() {
	refile set-sample-nr 0x2000000000000001 <demo.data >sample.data
	survives sample "can't parse"
	refile set-read-nr 0x2000000000000001 <demo.data >read.data
	survives read "can't parse"
}

truncated() {
	head -c "$(($(stat -c %s file.data) / 2))" file.data >half.data
	survives half 'incompatible\|fail\|trunc'
	head -c "$(($(stat -c %s demo.data) - 100))" demo.data >torn.data
	survives torn 'unexpected end'
}

run_tests stock_group stock_cpu_wide stock_lone_event_is_now_right mainline_style \
	mainline_style_tid_reuse mainline_style_tid_reuse_without_forks \
	mainline_style_exec_by_a_thread short_group old_reader_misreads flatten \
	flatten_through_pipes plain_inject_of_a_compressed_directory plain_inject_of_a_saved_pipe \
	plain_inject_keeps_build_ids damaged_counts damaged_group_size truncated
