#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest.sh SEED SECONDS: run each fuzzer for 3/4 of its part of the time, then give what
# it kept to perf's own commands. Prints TAP.

shopt -s extglob
seed=$1 seconds=$2 failed=0
RANDOM=$seed

# perf does not free everything, and a corrupt size may ask for any amount.
export ASAN_OPTIONS=abort_on_error=1:detect_leaks=0:allocator_may_return_null=1
ASAN_OPTIONS+=:quarantine_size_mb=4:malloc_context_size=3
export UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1

# An emulated interrupt is slow, and the kernel must not lower the sample rate for that.
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent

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
	[ ! -e "$2.option" ] || cp "$2.option" "/out/fuzz-$seed.option"
	echo "not ok - $1, with fuzz-$seed.data"
	failed=1
}

# fuzz FUZZER NAME RECORDING...
fuzz() {
	if ./sanitized "$1" "$seed" "$(((3 * seconds + 3) / 4))" "${@:3}" 2>log; then
		echo "ok - $2"
	else
		fail "$2" input
		return 1
	fi
}

# feed FOLDER COMMAND...: a command may refuse an input, but not be killed by a signal or a
# sanitizer.
feed() {
	local inputs=("$1"/+([0-9])) command input option runs start status

	for command in "${@:2}"; do
		runs=0 start=$SECONDS
		until ((runs && SECONDS - start >= seconds / 4 / ($# - 1))); do
			input=${inputs[RANDOM % ${#inputs[@]}]} option=()
			[ ! -e "$input.option" ] || option=("$(<"$input.option")")
			# shellcheck disable=SC2086  # the command has arguments
			timeout -s ABRT 60 ./sanitized $command "${option[@]}" -i "$input" >/dev/null 2>log
			status=$?
			if ((status >= 124 && status < 160)); then
				fail "perf $command" "$input"
				continue 2
			fi
			runs=$((runs + 1))
		done
		echo "ok - perf $command: $runs inputs of $1/"
	done
}

group='{page-faults,minor-faults,task-clock}:S'
record group 'demo 10' -e "$group"
record reuse 'reuse 20' -e '{page-faults/period=20/,minor-faults/period=15/}:S'
record exec 'thread-exec 30' -e '{page-faults/period=20/,minor-faults/period=15/}:S'
record lone 'migrate 30' -e page-faults:S --sample-cpu
record cpu 'touch 100' -a -e "$group"
record live 'touch 100 < <(sleep 600)' -e "$group"
record window 'spin 30000000' --window 200000 -c 2000000 -e '{cpu-clock,page-faults,minor-faults}:S'
record ratio 'demo 10' --ratio minor-faults/page-faults
record mixed 'demo 10' -e '{page-faults/call-graph=fp/,minor-faults}:S' -e minor-faults -R
# Only mainline's perf has these.
newer=()
if perf record -h 2>&1 | grep -q -e --cmdlines; then
	record lines 'touch 100 < <(sleep 0.5)' --cmdlines -e "$group"
	newer=('report --totals-by tree --json')
fi

mkdir corpus formulas
if perf record -h 2>&1 | grep -q -e --metrics; then
	# Some have samples of each event, one has windows, and one has several groups.
	split='(page-faults - minor-faults) / task-clock'
	record formulas/metric 'demo 10' -c 20000 -M page_faults_per_second,cs_per_second
	record formulas/own 'demo 10' --ratio 'd_ratio(page-faults, page-faults + minor-faults)' \
		--ratio minor-faults/page-faults -e '{page-faults,minor-faults,task-clock/period=200000/}:S'
	record formulas/window spin --window 200000 -c 2000000 --ratio "$split" \
		-e '{task-clock,page-faults,minor-faults}:S'
	record formulas/split 'demo 10' --ratio "$split" \
		-e '{page-faults/period=20/,task-clock/period=200000/}:S' \
		-e '{minor-faults/period=20/,task-clock/period=200000/}:S'
	newer+=('report --stdio -s sym --ratio (page-faults-minor-faults)/(page-faults+1)')

	seconds=$(((seconds + 1) / 2))
	fuzz formulas 'stored and typed formulas, their values and intervals' formulas/*.seed &&
		feed formulas 'report --stdio --kallsyms /dev/null' 'report --stdio -s ratio,comm -t ,' \
			'report --totals-by comm' 'report --folded-ratio --kallsyms /dev/null'
	rm -f input.option
fi

fuzz fuzz 'parsing, periods, windows, totals and flattening' ./*.seed &&
	feed corpus 'report -T --stdio -s pid' 'report -D' 'script -F tid,period,event,metric' \
		'inject --flatten-groups -o flat' 'report --totals-by pid -t ,' \
		'report --stdio --ratio minor-faults/page-faults -s pid' 'report --stdio -s ratio,sym' \
		"${newer[@]}"
exit "$failed"
