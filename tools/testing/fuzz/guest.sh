#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest.sh SEED SECONDS: fuzz for 3/4 of the time, then give what the fuzzer
# kept to perf's own commands. Prints TAP.

seed=$1 seconds=$2 failed=0

# perf does not free everything, and a corrupt size may ask for any amount.
export ASAN_OPTIONS=abort_on_error=1:detect_leaks=0:allocator_may_return_null=1
ASAN_OPTIONS+=:quarantine_size_mb=4:malloc_context_size=3
export UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1

# record NAME WORKLOAD OPTION...
record() {
	perf record -o - -s -c 20 "${@:3}" bash -c "exec workload $2 >/dev/null" >"$1.seed" 2>log &&
		return
	cat log
	exit 1
}

# fail NAME INPUT
fail() {
	tail -n 60 log | sed 's/^/# /'
	cp "$2" "/out/fuzz-$seed.data"
	echo "not ok - $1, with fuzz-$seed.data"
	failed=1
}

group='{page-faults,minor-faults,task-clock}:S'
record group 'demo 10' -e "$group"
record reuse 'reuse 20' -e '{page-faults/period=20/,minor-faults/period=15/}:S'
record exec 'thread-exec 30' -e '{page-faults/period=20/,minor-faults/period=15/}:S'
record lone 'migrate 30' -e page-faults:S --sample-cpu
record cpu 'touch 100' -a -e "$group"
record live 'touch 100 < <(sleep 600)' -e "$group"
record window spin --window 200000 -c 2000000 -e '{cpu-clock,page-faults,minor-faults}:S'
record ratio 'demo 10' --ratio minor-faults/page-faults
record mixed 'demo 10' -e '{page-faults/call-graph=fp/,minor-faults}:S' -e minor-faults -R
# Only mainline's perf has these.
newer=()
if perf record -h 2>&1 | grep -q -e --cmdlines; then
	record lines 'touch 100 < <(sleep 0.5)' --cmdlines -e "$group"
	newer=('report --totals-by tree --json')
fi

mkdir corpus
if ./sanitized fuzz "$seed" "$(((3 * seconds + 3) / 4))" ./*.seed 2>log; then
	echo 'ok - parsing, periods, windows, totals and flattening'
else
	fail 'parsing, periods, windows, totals and flattening' input
	exit 1
fi

commands=('report -T --stdio -s pid' 'report -D' 'script -F tid,period,event,metric'
	'inject --flatten-groups -o flat' 'report --totals-by pid -t ,'
	'report --stdio --ratio minor-faults/page-faults -s pid' 'report --stdio -s ratio,sym'
	"${newer[@]}")
inputs=(corpus/*)
RANDOM=$seed

# A command may refuse an input, but not be killed by a signal or a sanitizer.
for command in "${commands[@]}"; do
	runs=0 start=$SECONDS
	until ((runs && SECONDS - start >= seconds / 4 / ${#commands[@]})); do
		input=${inputs[RANDOM % ${#inputs[@]}]}
		# shellcheck disable=SC2086  # the command has arguments
		timeout -s ABRT 60 ./sanitized $command -i "$input" >/dev/null 2>log
		status=$?
		if ((status >= 124 && status < 160)); then
			fail "perf $command" "$input"
			continue 2
		fi
		runs=$((runs + 1))
	done
	echo "ok - perf $command: $runs inputs"
done
exit "$failed"
