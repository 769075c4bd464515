#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print a folder with tables.c: perf's tables of events and metrics, for the few CPUs
# that the tests pretend to be. perf's own build cannot pick models of two architectures.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

models=(x86/{cascadelakex,icelake,alderlake,amdzen4} arm64/arm/neoverse-{v1,n2-v2})
source=$("$BUILD/source.sh")

generate() {
	make_scratch
	cd "$source/tools/perf/pmu-events/arch"
	cp -r --parents common test {x86,arm64}/mapfile.csv arm64/*.json "${models[@]}" "$SCRATCH"
	python3 -B ../make_legacy_cache.py >"$SCRATCH/common/common/legacy-cache.json"
	python3 -B ../jevents.py all all "$SCRATCH" "$1/tables.c"
}

cached "tables-${source##*/}-$(digest <"$BUILD/tables.sh")" generate
