#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-teeth: each kernel that lacks the series, or breaks one of its
# invariants, must fail the tests that tell what is wrong with it.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"
export ICOUNT=0

choose_suites stock mutations
log=$SCRATCH/log

# run PARTS PATTERN
run() {
	PARTS=$1 "$VM/run.sh" "$(each "$2")" >"$log" </dev/null || true
}

# verdict 'ok'|'not ok' TEST: is that what the last run said of it?
verdict() {
	grep -Eq "^$1 [0-9]+ $2\$" "$log"
}

# bites NAME PARTS PATTERN
bites() {
	local kernel part test

	run "$2" "$3"
	sed -n 's/^not ok [0-9]* /# fails: /p' "$log"
	echo "# $1: $(grep -c '^not ok ' "$log") fail, $(grep -c '^ok ' "$log") pass"
	while read -r kernel part test; do
		[ "$kernel $part" != "$FLAVOUR-$BASE $1" ] ||
			check "$FLAVOUR $BASE fails $test" verdict 'not ok' "$test( .*)?"
	done <"$TESTING/teeth.txt"
}

copes() {
	ARCH=${ARCH:-x86_64} PARTS="tool stock-tool bench perf" \
		suite "perf ${TOOL_BASE:-$BASE} does what it can on stock $BASE" "$VM/run.sh" \
		"$(each '/opt/perf/@(stock_kernel|test_ratio_record).sh')"
}

stock() {
	local flavour

	for flavour in stock nocheck; do
		[[ $flavour = stock || -d $TESTING/nocheck/$BASE ]] || continue
		export FLAVOUR=$flavour
		ARCH=${ARCH:-x86_64} bites selftests selftests '/opt/selftests/inherit_!(hw*)'
		[ "$flavour ${ARCH:-arm64}" != "stock arm64" ] ||
			ARCH=arm64 ICOUNT=1 bites pmu selftests '/opt/selftests/inherit_hw!(_race*)'
		ARCH=${ARCH:-x86_64} bites perf "tool stock-tool bench perf" '/opt/perf/test_@(record|totals).sh'
		[ "$flavour" = stock ] || continue
		copes
		[[ $BASE = "$NEWEST" || -n ${TOOL_BASE:-} ]] || TOOL_BASE=$NEWEST copes
	done
}

# catches N PROGRAM TEST: it passes on the mutant kernel until mutation N is turned on.
catches() {
	local control=$SCRATCH/control-$BASE-$PMU-$2

	[[ $2 = inherit_hw* && $2 != *_race ]] && ICOUNT=1 || ICOUNT=0
	[ -e "$control" ] || log=$control run selftests "/opt/selftests/$2"
	BOOT_ARGS=perf_mutation=$1 run selftests "/opt/selftests/$2"
	log=$control verdict ok "inherit.$3" && verdict 'not ok' "inherit.$3"
}

mutations() {
	local number program test pmu arch invariants

	invariants=$(sed -En 's/^([0-9]+)\. .*/\1/p' "$TOP/Documentation/design.rst")
	for number in $invariants; do
		read -r program test pmu < <(sed -n "s/^# $number //p" "$TESTING/mutations.sed") ||
			die "invariant $number has no mutation"
		[ -n "$pmu" ] && arch=x86_64 || arch=arm64
		FLAVOUR=mutant ARCH=$arch PMU=$pmu ICOUNT=0 \
			check "$BASE: $test catches the breach of invariant $number" \
			catches "$number" "$program" "$test"
	done
}

for name in $SUITES; do
	for base in $(chosen_bases); do
		BASE=$base "$name"
	done
done
summary
