#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make test-teeth: each kernel that lacks the series must fail the tests that
# tell what is wrong with it.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"
export ARCH=${ARCH:-x86_64} ICOUNT=0

# bites NAME PARTS PATTERN
bites() {
	local log=$SCRATCH/log kernel part test

	PARTS=$2 "$VM/run.sh" "$(each "$3")" >"$log" || true
	sed -n 's/^not ok [0-9]* /# fails: /p' "$log"
	echo "# $1: $(grep -c '^not ok ' "$log") fail, $(grep -c '^ok ' "$log") pass"
	while read -r kernel part test; do
		[ "$kernel $part" != "$FLAVOUR-$BASE $1" ] ||
			check "$FLAVOUR $BASE fails $test" grep -Eq "^not ok [0-9]+ $test( |\$)" "$log"
	done <"$TESTING/teeth.txt"
}

for base in $(chosen_bases); do
	for flavour in stock nocheck; do
		[[ $flavour = stock || -d $TESTING/nocheck/$base ]] || continue
		export BASE=$base FLAVOUR=$flavour
		bites selftests selftests '/opt/selftests/inherit_!(hw*|fast*)'
		bites perf "tool stock-tool bench perf" '/opt/perf/test_@(record|totals).sh'
		[ "$flavour" != stock ] || PARTS="tool bench perf" \
			suite "perf does what it can on stock $base" "$VM/run.sh" /opt/perf/stock_kernel.sh
	done
done
summary
