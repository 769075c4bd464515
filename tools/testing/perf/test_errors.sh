#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A command that fails says why, exits with an error, and loses nothing.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# fails PATTERN ARG...
fails() {
	local status=0

	"$PERF" "${@:2}" 2>messages || status=$?
	cat messages >&2
	holds "$status != 0"
	grep -q "$1" messages
}

output_that_is_the_input() {
	local before

	record_group same workload touch
	before=$(cksum <same.data)
	ln -s same.data link.data
	mkdir folder
	cp same.data folder/data
	fails 'would replace the input' inject --flatten-groups -i same.data -o same.data
	fails 'would replace the input' inject -i link.data -o same.data
	fails 'would replace the input' inject -i folder -o folder/data
	same "$before $before" "$(cksum <same.data) $(cksum <folder/data)"
}

recording_to_a_full_disk() {
	fails 'No space left' record -e page-faults -o /dev/full true
	fails 'No space left' record -e page-faults -o - true >/dev/full
}

# All records fit, and the table of features that follows them does not.
no_room_to_finish_the_header() {
	local limit offset size
	local record=("$PERF" record -B -N --no-bpf-event -e dummy:u -o end.data)

	"${record[@]}" true
	read -r offset size < <(od -An -j 40 -N 16 -t u8 end.data)
	limit=$((offset + size + 16))
	trap '' XFSZ
	PERF=python3 fails 'header, error: File too large' -Bc "import os, resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, ($limit, $limit))
os.execvp(sys.argv[1], sys.argv[1:])" "${record[@]}" true
}

unknown_user() {
	fails '[Uu]ser:* 54321' record -e page-faults -u 54321 true
	fails 'Invalid User: no-one' record -e page-faults -u no-one true
	fails '[Uu]ser:* 54321' top --stdio -e page-faults -u 54321
}

truncated_file() {
	record_group whole workload demo 100
	"$PERF" evlist -i whole.data 2>messages
	lacks . messages

	head -c "$(($(stat -c %s whole.data) / 2))" whole.data >cut.data
	fails 'is truncated: it lacks part of its data' report --stdio -i cut.data
	head -c -40 whole.data >cut.data
	"$PERF" evlist -i cut.data 2>messages || true
	grep 'is truncated: it lacks part of its header features' messages
}

# A reader of a pipe whose writer was killed still succeeds, as it always has.
# The last record is only a header.
truncated_pipe() {
	local bytes

	"$PERF" record -o - -c "$PERIOD" -e "$GROUP" workload touch >pipe.data
	for bytes in 3 12; do
		head -c "-$bytes" pipe.data | "$PERF" script -i - -F period >/dev/null 2>messages
		grep 'unexpected end' messages
	done
}

# too_short PATTERN OPTION...: mainline skips the records of cut.data, and says so.
too_short() {
	if is_backport; then
		fails "$1" report --stdio -i cut.data "${@:2}"
	else
		"$PERF" report --stdio -i cut.data "${@:2}" 2>messages >/dev/null
		grep -q 'too small' messages
	fi
}

records_that_are_too_short() {
	# 80 is HEADER_FEATURE, and 4 is EXIT.
	"$PERF" record -o - -s --no-buildid -e page-faults workload touch >pipe.data
	refile cut-records 80 <pipe.data >cut.data
	too_short 'feature does not fit'
	refile no-sample-id <pipe.data | refile cut-records 4 >cut.data
	too_short 'EXIT record is too short' -T
}

run_tests output_that_is_the_input recording_to_a_full_disk no_room_to_finish_the_header \
	unknown_user truncated_file truncated_pipe records_that_are_too_short
