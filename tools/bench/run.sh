#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make bench: count instructions on the stock and the patched kernels: on arm64, or
# with PMU on x86-64.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/../testing/lib.sh"
[ -n "$PMU" ] || ARCH=arm64
export ICOUNT=1 NMI=0

# "windows" is the other name of "ratios".
SUITES=${SUITES:+${SUITES/windows/ratios}}
choose_suites record costs ratios calls per-thread metrics
read -ra threads <<<"${THREADS:-1000 10000}"
for number in "${threads[@]:-}"; do
	if [[ ! $number =~ ^[1-9][0-9]{0,4}$ ]] || ((number > 30000)); then
		die "THREADS must list numbers from 1 to 30000, not '$number'"
	fi
done
read -ra chosen <<<"$(chosen_bases)"
programs=$(BASE=${chosen[-1]} "$BUILD/programs.sh" bench)
peer=$(mainline)
failed=0

# on FLAVOUR-BASE CPUS COMMAND FOLDER...: a guest that fails has its output shown.
on() {
	local image

	image=$(FLAVOUR=${1%-*} BASE=${1#*-} "$BUILD/kernel.sh")/image
	stage "measuring $1: ${3##*/}"
	BASE=${1#*-} CPUS=$2 "$VM/boot.sh" "$image" "$3" "$programs" "${@:4}" >"$SCRATCH/guest" || {
		cat "$SCRATCH/guest" >&2
		die "the benchmark failed on $1"
	}
	cat "$SCRATCH/guest"
}

# compare KERNEL...: the table of the figures that each has left in a file of its name
compare() {
	(cd "$SCRATCH" && awk -v peer="stock-$peer" -v pmu="$PMU" -f "$TOP/tools/bench/costs.awk" "$@") ||
		failed=1
}

# Each kernel with its own perf
record() {
	local kernel kernels=("stock-$peer" "${chosen[@]/#/patched-}") perf

	for kernel in "${kernels[@]}"; do
		perf=$(FLAVOUR=${kernel%-*} BASE=${kernel#*-} "$BUILD/perf.sh")
		{
			on "$kernel" 2 '/opt/bench/record.sh small' "$perf"
			MEMORY=4G TIMEOUT=${TIMEOUT:-3600} on "$kernel" 64 '/opt/bench/record.sh large' "$perf"
		} >"$SCRATCH/$kernel"
	done

	echo "What perf record adds, in instructions, with a hardware group of 4."
	compare "${kernels[@]}"
}

ratios() {
	local base

	for base in "${chosen[@]}"; do
		echo "How true the ratios of real programs are on $base, and what recording them adds."
		BASE=$base "$TESTING/real/run.sh" ratios || failed=1
		BASE=$base "$TESTING/real/run.sh" cost
	done
}

# One perf for all kernels. Stock mainline is what the others are compared with.
costs() {
	local kernel kernels=("${chosen[@]/#/stock-}") perf

	[ "${chosen[-1]}" = "$peer" ] || kernels+=("stock-$peer")
	kernels+=("${chosen[@]/#/patched-}")
	perf=$(BASE=$peer FLAVOUR=patched "$BUILD/perf.sh")
	for kernel in "${kernels[@]}"; do
		{
			on "$kernel" 2 '/opt/bench/costs.sh all' "$perf"
			on "$kernel" 1 '/opt/bench/costs.sh cpus'
			on "$kernel" 8 '/opt/bench/costs.sh cpus'
		} >"$SCRATCH/$kernel"
	done

	echo "Instructions, with groups of 4 on 2 CPUs unless a row says otherwise."
	echo "A ratio is to stock $peer; under \"no events\" and \"inherit alone\", to the same base."
	compare "${kernels[@]}"
}

# The clock counts the instructions of all CPUs, so the rows with a target get only one.
# In the others the threads sleep on a second CPU, so that an IPI to them shows.
calls() {
	local base flavour

	for base in "${chosen[@]}"; do
		for flavour in stock patched; do
			{
				on "$flavour-$base" 1 "/opt/bench/calls.sh plain ${threads[*]}"
				on "$flavour-$base" 2 "/opt/bench/calls.sh 'read stat' ${threads[*]}"
			} >"$SCRATCH/$flavour"
		done
		echo "Instructions for one call on $base, on a group of 3 that idle threads have inherited."
		awk -f "$TOP/tools/bench/calls.awk" "$SCRATCH"/{stock,patched} || failed=1
	done
}

# Only mainline's perf has this. It is compared with itself, on each patched kernel.
per_thread() {
	local base perf parts=cost

	perf=$(BASE=$peer FLAVOUR=patched "$BUILD/perf.sh")
	for base in "${chosen[@]}"; do
		[ "$base" != "${chosen[-1]}" ] || parts+=' scaling'
		echo "perf stat --per-thread on $base, in instructions, on one CPU."
		TIMEOUT=${TIMEOUT:-3600} on "patched-$base" 1 "/opt/bench/stat.sh $parts" "$perf" |
			tee "$SCRATCH/stat"
		! grep -q MISSED "$SCRATCH/stat" || failed=1
	done
}

# Only mainline's perf has these, and only the x86 counters have enough events.
metrics() {
	local perf real

	if [ -z "$PMU" ]; then
		echo "The suite metrics needs PMU=intel or PMU=amd."
		return
	fi
	perf=$(BASE=$peer FLAVOUR=patched "$BUILD/perf.sh")
	real=$(BASE=${chosen[-1]} "$BUILD/programs.sh" real)
	echo "perf report with 20 metrics against the plain report, in instructions."
	TIMEOUT=${TIMEOUT:-1800} on "patched-${chosen[-1]}" 1 /opt/bench/metrics.sh "$perf" "$real"
}

for name in $SUITES; do
	"${name/-/_}"
done
[ "$failed" = 0 ] || die "a figure misses its target: see the flagged rows"
