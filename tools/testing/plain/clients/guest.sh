#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest.sh [--list]: run Debian's PAPI and perf, and print what they report
# as "plain" prints its observations. Or only list them.

[ "${1:-}" = --list ] && list=1 || list=

tracepoint=syscalls:sys_enter_getppid
breakpoint=mem:0x20000000:w
# Two children. A shell would hit the tracepoint itself.
work=(xargs -n 1 plain --work)

# client NAME 'METRIC=ANSWER~PERCENT...' COMMAND...: COMMAND prints lines of "METRIC VALUE".
# Both kernels must be within PERCENT of the answer, and within half of that of each other.
client() {
	[ -z "$list" ] || { echo "$1: ${*:3}" && return; }
	"${@:3}" <<<'100 100' >/tmp/values 2>/tmp/errors ||
		{ sed 's/^/# /' /tmp/errors >&2 && return; }
	awk -v name="$1" -v answers="$2" '
		{ value[$1] = $2 }
		END {
			for (n = split(answers, answer, " "); n; n--) {
				split(answer[n], part, /[=~]/)
				room = part[2] * part[3] / 100
				printf "%s\ta\t%s\t1:run\t%.3f\t%.3f\t%.3f\t%.3f\n", name, part[1],
				       part[1] in value ? value[part[1]] : -1, room / 2,
				       part[2] - room, part[2] + room
			}
		}' /tmp/values
}

# Each event is named by its place on the command line.
perf_stat() {
	perf stat -x '|' -o /tmp/stat "$@" -- "${work[@]}" &&
		awk -F '|' 'NF > 1 { print "count" ++n, $1; print "percent" n, $5 }' /tmp/stat
}

# The number of samples, the sum of their periods, and the median of their gaps in ms
perf_record() {
	perf record -q -B -N --no-bpf-event -o /tmp/data "$@" &&
		perf script -i /tmp/data --ns -F comm,time,period >/tmp/script &&
		awk '$1 == "plain" { n++; sum += $3 } END { print "samples", n; print "sum", sum }' \
			/tmp/script &&
		awk '$1 == "plain" { if (n++) printf "%.6f\n", ($2 - last) * 1000; last = $2 + 0 }' \
			/tmp/script | sort -n | awk '{ gap[NR] = $1 } END { print "gap", gap[int(NR / 2)] }'
}

if [ -z "$list" ]; then
	echo 0 >/proc/sys/kernel/randomize_va_space
	taskset -p 1 $$ >/dev/null
fi

client perf/stat 'count1=200 count2=200 percent1=100' perf_stat -e "$tracepoint" -e $breakpoint
client perf/stat-group 'count1=200 count2=200' perf_stat -e "{$tracepoint,$breakpoint}"
client perf/stat-cpus 'count1=200 percent1=100' perf_stat -a -e "$tracepoint"
client perf/record 'samples=200 sum=200' perf_record -e "$tracepoint" -c 1 -- "${work[@]}"
client perf/record-calls 'samples=20' perf_record -g -e $breakpoint -c 10 -- plain --work 205

# These clients know the hybrid CPU only by the names of its PMUs.
[ "$PMU" = hybrid ] && before=cpu_core/ after=/ colon='' || before='' after='' colon=:
user_cycles=${before}cycles$after${colon}u user_instructions=${before}instructions$after${colon}u

client perf/stat-timed 'count1=200e6~1 count2=200e6~1 count3=203~2' \
	perf_stat -e "{$user_cycles,$user_instructions}" -e task-clock
share=$((100 * COUNTERS / 8))
client perf/stat-multiplexed "count1=200e6~8 count8=200e6~8 percent1=$share~15 percent8=$share~15" \
	perf_stat -e "$(printf "$user_instructions,%.0s" {1..7})$user_instructions"
client perf/record-default 'samples=800~10 sum=202e6~3 gap=0.25~4' perf_record -- "${work[@]}"
client perf/record-instructions 'samples=200~2 gap=1~2' \
	perf_record -e instructions:u -c 1000000 -- "${work[@]}"
client perf/record-clock 'samples=203~3 gap=1~1' perf_record -e task-clock -F 1000 -- "${work[@]}"
client perf/record-cpus 'samples=203~3 gap=1~1' perf_record -a -e cpu-clock -F 1000 -- "${work[@]}"
client perf/record-leader 'samples=400~2 sum=400e6~2' \
	perf_record --no-inherit -e "{$user_instructions,$user_cycles}:S" -c 1000000 -- \
	plain --work 200

# Debian 12's PAPI does not start on the hybrid CPU.
[ "$PMU" != hybrid ] || exit 0

# PAPI has no presets for the newer x86 CPUs. There a branch takes two cycles.
instructions=PAPI_TOT_INS cycles=PAPI_TOT_CYC nr_cycles=402e6
others=(PAPI_{L1_DCM,L1_ICM,L2_DCM,BR_MSP,BR_INS,LD_INS,SR_INS})
if [ "$HOSTTYPE" = x86_64 ]; then
	instructions=perf::INSTRUCTIONS:u cycles=perf::CYCLES nr_cycles=403.6e6
	# The emulated counters have few events, but PAPI takes each name for another.
	others=(perf::{BRANCHES,BRANCH-INSTRUCTIONS,PERF_COUNT_HW_BRANCH_INSTRUCTIONS,CPU-CYCLES}:{u,k})
fi

client papi/overflow "overflows=80 $instructions=402e6~0.2 $cycles=$nr_cycles~0.2" \
	./papi overflow 5000000 "$instructions" "$cycles"
# The timer gives no overflow if it fires in the kernel, which one of forty may.
client papi/overflow-clock 'overflows=40~6 perf::TASK-CLOCK=404e6~1' \
	./papi overflow 10000000 perf::TASK-CLOCK
client papi/overflow-faults 'overflows=40 perf::PAGE-FAULTS=402~1' \
	./papi overflow 10 perf::PAGE-FAULTS
client papi/multiplex "$instructions=402e6~2 $cycles=$nr_cycles~2 perf::INSTRUCTIONS=402e6~2" \
	./papi multiplex "$instructions" "$cycles" "${others[@]}" perf::INSTRUCTIONS
