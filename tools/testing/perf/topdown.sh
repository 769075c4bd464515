#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# -M TopdownL1, with a perf that has the vendors' tables. The guest's counters open their
# events but count none. So a recording shows the choice of events and groups, and then
# gets the samples of a program whose shares are known. Which CPUs a guest can pretend to
# be depends on its counters.
# shellcheck source=tools/testing/perf/ratio.sh
. "$(dirname "$0")/ratio.sh"

shopt -s extglob
WITHOUT_TABLES=$PERF
PERF=perf-tables
PMUS=bus/event_source/devices

# FUNCTION FRONTEND BAD_SPECULATION RETIRING BACKEND, in percent of its slots
SHARES=$(lines 'a 30 5 55 10' 'b 10 18 27 45' 'c 5 4 85 6')
# The same functions on the small cores of a hybrid
SMALL_SHARES=$(lines 'a 18 7 60 15' 'b 25 20 50 5' 'c 10 8 74 8')
# The thresholds, in that order
INTEL_LIMITS=(15 15 70 20)
ATOM_LIMITS=(20 15 75 10)
# What Intel's PERF_METRICS register holds
METRICS='topdown-fe-bound topdown-bad-spec topdown-retiring topdown-be-bound'

# The vendors' formulas, the other way round. Each of these prints "EVENT COUNT" for a
# function that runs for $cycles, and has the shares $fe, $bad, $ret and $be.

# A recovery from a wrong path costs 4 slots a cycle.
skylake() {
	local slots=$((4 * cycles)) recovery=250

	echo CPU_CLK_UNHALTED.THREAD "$cycles"
	echo CPU_CLK_UNHALTED.REF_XCLK 100
	echo CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE 100
	echo INT_MISC.RECOVERY_CYCLES "$recovery"
	skylake_uops
}

# The thread has the core to itself for half of the time, and so three quarters of the slots.
skylake_with_smt() {
	local slots=$((3 * cycles)) recovery=250

	echo CPU_CLK_UNHALTED.THREAD "$cycles"
	echo CPU_CLK_UNHALTED.REF_XCLK 100
	echo CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE 50
	echo INT_MISC.RECOVERY_CYCLES_ANY $((2 * recovery))
	skylake_uops
}

skylake_uops() {
	echo IDQ_UOPS_NOT_DELIVERED.CORE $((slots * fe / 100))
	echo UOPS_RETIRED.RETIRE_SLOTS $((slots * ret / 100))
	echo UOPS_ISSUED.ANY $((slots * (ret + bad) / 100 - 4 * recovery))
}

# perf_metrics SLOTS CLEARS: the register takes the 2% of slots whose uops are dropped for
# the front end's. On Ice Lake, it takes the 5 slots of each clear from the back end.
perf_metrics() {
	echo cycles "$cycles"
	echo TOPDOWN.SLOTS "$1"
	echo INT_MISC.UOP_DROPPING $(($1 * 2 / 100))
	echo INT_MISC.CLEARS_COUNT "$2"
	echo topdown-fe-bound $(($1 * (fe + 2) / 100))
	echo topdown-bad-spec $(($1 * (bad - 2) / 100 + 5 * $2))
	echo topdown-retiring $(($1 * ret / 100))
	echo topdown-be-bound $(($1 * be / 100 - 5 * $2))
}

icelake() {
	perf_metrics $((5 * cycles)) 500
}

alderlake() {
	perf_metrics $((6 * cycles)) 0 | sed 's,[^ ]*,cpu_core/&/,'

	read -r _ fe bad ret be < <(grep "^$function" <<<"$SMALL_SHARES")
	echo cpu_atom/CPU_CLK_UNHALTED.CORE/ "$cycles"
	echo cpu_atom/TOPDOWN_FE_BOUND.ALL/ $((5 * cycles * fe / 100))
	echo cpu_atom/TOPDOWN_RETIRING.ALL/ $((5 * cycles * ret / 100))
	echo cpu_atom/TOPDOWN_BE_BOUND.ALL/ $((5 * cycles * be / 100))
}

zen4() {
	local slots=$((6 * cycles))

	echo ls_not_halted_cyc "$cycles"
	echo de_no_dispatch_per_slot.no_ops_from_frontend $((slots * fe / 100))
	echo de_no_dispatch_per_slot.backend_stalls $((slots * be / 100))
	echo de_no_dispatch_per_slot.smt_contention 0
	echo de_src_op_disp.all $((slots * (ret + bad) / 100))
	echo ex_ret_ops $((slots * ret / 100))
}

# neoverse WIDTH FRONT BACK EXTRA: a misprediction stalls the front end and the back end
# for so many cycles, which belong to bad speculation. An erratum adds EXTRA stalled slots.
neoverse() {
	local slots=$(($1 * cycles)) mispredicted=250
	local front=$((slots * fe / 100 + $1 * $2 * mispredicted))
	local back=$((slots * be / 100 + $1 * $3 * mispredicted))

	echo CPU_CYCLES "$cycles"
	echo BR_MIS_PRED "$mispredicted"
	echo STALL_SLOT_FRONTEND $((front + $4))
	echo STALL_SLOT_BACKEND "$back"
	echo STALL_SLOT $((front + back + $4))
	echo OP_SPEC $((slots - front - back))
	echo OP_RETIRED $((slots * ret / 100))
}

v1() {
	neoverse 8 4 0 0
}

n2() {
	neoverse 5 1 3 0
}

early_n2() {
	neoverse 5 1 3 "$cycles"
}

# pretend CPUID PMU[:NAME]...: from here on, perf sees that CPU, and only those PMUs.
pretend() {
	local pair

	export PERF_CPUID=$1 SYSFS_PATH=$PWD/sys
	rm -rf sys
	mkdir -p "sys/$PMUS" sys/devices/system/cpu
	ln -s /sys/{fs,kernel} sys
	ln -s /sys/devices/system/cpu/* sys/devices/system/cpu
	ln -s "/sys/$PMUS/software" "sys/$PMUS"

	for pair in "${@:2}"; do
		mkdir "sys/$PMUS/${pair#*:}"
		cp -r "/sys/$PMUS/${pair%:*}"/@(type|cpus|format|events|caps) "sys/$PMUS/${pair#*:}"
	done
}

# add_perf_metrics PMU: the events that the kernel lists if a core has that register.
add_perf_metrics() {
	local events=sys/$PMUS/$1/events name i=0

	echo event=0x00,umask=0x4 >"$events/slots"
	for name in retiring bad-spec fe-bound be-bound; do
		echo "event=0x00,umask=0x8$((i++))" >"$events/topdown-$name"
	done
}

# The two CPUs become the threads of one core.
add_smt() {
	local cpus=sys/devices/system/cpu cpu

	rm "$cpus"/{smt,cpu0,cpu1}
	mkdir "$cpus/smt"
	echo 1 >"$cpus/smt/active"
	for cpu in cpu0 cpu1; do
		mkdir "$cpus/$cpu"
		cp -r "/$cpus/$cpu/topology" "$cpus/$cpu"
		echo 0-1 | tee "$cpus/$cpu"/topology/{core_cpus,thread_siblings}_list >/dev/null
	done
}

# record_topdown NAME OPTION...: no metric is left out, and no event keeps the period of
# its table. What follows runs on the guest as it is.
record_topdown() {
	record "$1" -F 100 -M "TopdownL1${MODE:-}" "${@:2}" true
	unset PERF_CPUID SYSFS_PATH
	lacks 'leaves out\|no windows\|counts in the kernel' "$1.log"
	attrs "$1" >"$1.attrs"
	same "$(grep -c 'sample_freq }' "$1.attrs")" "$(grep -c ' freq: 1,' "$1.attrs")"
}

# groups_of NAME: a line for each. After an event, "~" says that it takes windows, "*" that it
# samples and reads the group, and "+" that it samples for itself.
groups_of() {
	"$PERF" evlist -g -i "$1.data" | awk '
		FILENAME != "-" { attr[NR] = $0; next }
		/^#/ { next }
		{
			gsub(/[{}]/, "")
			n = split($0, names, ",")
			for (i = 1; i <= n; i++) {
				a = attr[++event]
				mark = a ~ /sig_data/ ? "~" : a ~ /GROUP/ ? "*" : "+"
				mark = a ~ /sample_freq }: [1-9]/ ? mark : ""
				printf "%s%s%s", names[i], mark, i < n ? " " : "\n"
			}
		}' "$1.attrs" - | grep -v '^dummy' | tee "$1.groups"
}

# has_groups NAME GROUP...
has_groups() {
	same "$(lines "${@:2}")" "$(groups_of "$1")"
}

# counts NAME MODEL...: the input for resample. Where there are several groups, each has
# run for another part of each function's time.
counts() {
	local function fe bad ret be cycles=45000

	while read -r function fe bad ret be; do
		((cycles += 5000))
		"${@:2}" | awk -v name="$function" -v turn=$((cycles / 5000)) '
			BEGIN { count["CPU-CLOCK"] = 20000 }
			FILENAME == "-" { count[toupper($1)] = $2; next }
			{
				gsub(/[~*+]/, "")
				for (i = 1; i <= NF; i++) {
					if (!(toupper($i) in count))
						exit 1
					name = name " " count[toupper($i)] * (1 + (turn + FNR) % 3)
				}
			}
			END { print name }' - "$1.groups"
	done <<<"$SHARES"
}

# shares NAME OPTION...: as in SHARES, from each table that has them, with the marks of
# windows, and "!" for red. That a value is unsure is not the matter here.
shares() {
	report "$1" -F ratio,sym --stdio-color always "${@:2}" 2>&1 | tee "$1.out" |
		sed -E 's/\x1b\[31m *([0-9.]+[~?]*) *\x1b\[m/ \1! /g; s/\x1b\[[0-9;]*m//g' | awk '
		/^#.* Symbol/ {
			split("", at)
			for (i = 2; i <= NF; i++)
				if (match($i, /frontend|speculation|retiring|backend/))
					at[substr($i, RSTART, 1)] = i - 1
		}
		"f" in at && sub(/^fn_/, "", $NF) {
			gsub(/\?/, "")
			print table, $NF, $at["f"], $at["s"], $at["r"], $at["b"]
		}
		/^# Samples/ { table++ }' | sort | cut -d' ' -f2- | sed -E 's/\.0+\b//g'
}

# marked MARK [FRONTEND BAD_SPECULATION RETIRING BACKEND]: from shares to what a report
# shows for them, with those thresholds.
marked() {
	awk -v mark="$1" -v limits="${*:2}" 'BEGIN { split(limits, limit) } {
		for (i = 1; i <= 4; i++)
			$(i + 1) = $(i + 1) mark (limits && $(i + 1) > limit[i] + 0 ? "!" : "")
		print
	}'
}

# gives NAME EXPECTED [ARCH CPUID]: with the samples of NAME.counts, the report has those
# shares by the file's own formulas, and without them by the tables for its CPU.
gives() {
	resample $$ "$1.data" stored.data stored <"$1.counts"
	same "$2" "$(PERF=$WITHOUT_TABLES shares stored)"

	resample $$ "$1.data" plain.data plain "${@:3}" <"$1.counts"
	lacks 'ratios\.' plain.data
	same "$2" "$(shares plain -M TopdownL1)"
}

# on_skylake MODEL RECOVERY: six events need general counters, and there are four. Each of
# the two groups has a table in the report.
on_skylake() {
	local clocks='CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE+ CPU_CLK_UNHALTED.REF_XCLK+'
	local reader='CPU_CLK_UNHALTED.THREAD*'

	record_topdown skx
	has_groups skx \
		"$reader IDQ_UOPS_NOT_DELIVERED.CORE+ $clocks UOPS_ISSUED.ANY+ cpu-clock+" \
		"$reader $2+ UOPS_RETIRED.RETIRE_SLOTS+ $clocks cpu-clock+"
	counts skx "$1" >skx.counts
	gives skx "$(lines "$SHARES" "$SHARES" | marked '' "${INTEL_LIMITS[@]}")"
}

skylake_has_two_groups_with_clocks() {
	on_skylake skylake INT_MISC.RECOVERY_CYCLES
}

skylake_allows_for_the_other_thread() {
	pretend GenuineIntel-6-55-7 cpu
	add_smt
	on_skylake skylake_with_smt INT_MISC.RECOVERY_CYCLES_ANY
}

# record_icelake NAME OPTION...: on the hybrid's big core alone, which has enough counters.
record_icelake() {
	pretend GenuineIntel-6-7E-5 cpu_core:cpu
	cp --remove-destination "sys/$PMUS/cpu/cpus" sys/devices/system/cpu/online
	add_perf_metrics cpu
	record_topdown "$@"
}

icelake_reads_slots_in_windows() {
	record_icelake icl
	has_groups icl \
		"TOPDOWN.SLOTS cycles~ INT_MISC.UOP_DROPPING+ INT_MISC.CLEARS_COUNT+ $METRICS"
	counts icl icelake >icl.counts
	gives icl "$(marked '~' "${INTEL_LIMITS[@]}" <<<"$SHARES")" x86_64 GenuineIntel,6,126,5
}

icelake_in_user_mode_only() {
	MODE=:u record_icelake user
	same 8 "$(grep -v ^dummy user.attrs | grep -c 'exclude_kernel: 1')"
	same 'TOPDOWN.SLOTS:u cycles:u~' "$(groups_of user | cut -d' ' -f1,2)"
}

icelake_without_windows() {
	record_icelake whole --no-window
	has_groups whole \
		"TOPDOWN.SLOTS cycles* INT_MISC.UOP_DROPPING+ INT_MISC.CLEARS_COUNT+ $METRICS"
}

# on_pmu PMU GROUP
on_pmu() {
	sed -E "s,[^ ~*+]+,$1/&/,g" <<<"$2"
}

alderlake_has_formulas_for_each_core_type() {
	local atom=('CPU_CLK_UNHALTED.CORE*' TOPDOWN_{FE_BOUND,BE_BOUND,RETIRING}.ALL+)

	pretend GenuineIntel-6-97-2 cpu_core cpu_atom
	add_perf_metrics cpu_core
	record_topdown adl
	has_groups adl \
		"$(on_pmu cpu_core "TOPDOWN.SLOTS cycles~ INT_MISC.UOP_DROPPING+ $METRICS")" \
		"$(on_pmu cpu_atom "${atom[*]}")"
	counts adl alderlake >adl.counts
	gives adl "$(marked '~' "${INTEL_LIMITS[@]}" <<<"$SHARES"
		marked '' "${ATOM_LIMITS[@]}" <<<"$SMALL_SHARES")"
}

# The emulated cpu_core has no such register.
missing_events_are_named() {
	record some -M TopdownL1 true
	same 4 "$(grep -c " on cpu_core: this machine has no event 'cpu_core/topdown-" some.log)"
	same cpu_atom "$(attrs some | grep -o '^cpu_[a-z]*' | sort -u)"
}

zen4_samples_each_event() {
	local stalls=(de_no_dispatch_per_slot.{backend_stalls,no_ops_from_frontend,smt_contention}+)

	record_topdown zen
	has_groups zen "ls_not_halted_cyc* de_src_op_disp.all+ ex_ret_ops+ ${stalls[*]}"
	counts zen zen4 >zen.counts
	gives zen "$SHARES"
}

# on_neoverse MIDR WIDTH MODEL: the seven events fill the six counters and that for cycles.
on_neoverse() {
	local pmu=("/sys/$PMUS"/armv8*)

	pretend "$1" "${pmu[0]##*/}"
	printf '0x%08x\n' "$2" >"sys/$PMUS/${pmu[0]##*/}/caps/slots"
	record_topdown arm
	groups_of arm | tr '[:lower:] ' '[:upper:]\n' >arm.members
	same 1 "$(wc -l <arm.groups)"
	same 'CPU_CYCLES*' "$(head -n 1 arm.members)"
	same "$(lines BR_MIS_PRED+ OP_{RETIRED,SPEC}+ STALL_SLOT{,_BACKEND,_FRONTEND}+)" \
		"$(tail -n +2 arm.members | sort)"
	counts arm "$3" >arm.counts
	gives arm "$SHARES" aarch64 "$1"
}

neoverse_v1() {
	on_neoverse 0x00000000410fd401 8 v1
}

neoverse_n2() {
	on_neoverse 0x00000000410fd493 5 n2
}

neoverse_n2_before_r0p3_has_an_erratum() {
	on_neoverse 0x00000000410fd491 5 early_n2
}

# Only perf for that architecture knows how to compare its CPUs' names.
another_architecture_needs_the_stored_formulas() {
	resample $$ arm.data stored.data stored x86_64 GenuineIntel,6,85,7 <arm.counts
	same "$SHARES" "$(shares stored -M TopdownL1)"
	resample $$ arm.data plain.data plain x86_64 GenuineIntel,6,85,7 <arm.counts
	refuses 'the CPU of the file has no such metric' report -i plain.data --stdio -M TopdownL1
}

if [ "$(uname -m)" = aarch64 ]; then
	run_tests neoverse_v1 neoverse_n2 neoverse_n2_before_r0p3_has_an_erratum \
		another_architecture_needs_the_stored_formulas
elif [ -e "/sys/$PMUS/cpu_core" ]; then
	run_tests icelake_reads_slots_in_windows icelake_in_user_mode_only icelake_without_windows \
		alderlake_has_formulas_for_each_core_type missing_events_are_named
elif grep -q AuthenticAMD /proc/cpuinfo; then
	run_tests zen4_samples_each_event
else
	run_tests skylake_has_two_groups_with_clocks skylake_allows_for_the_other_thread
fi
