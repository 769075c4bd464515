#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make fuzz: for DURATION seconds on each base, from SEED. An input that fails
# is copied to OUT.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/../lib.sh"

[[ ${DURATION:=120} =~ ^[1-9][0-9]*$ ]] || die "DURATION must be a number of seconds, not '$DURATION'"
[[ ${SEED:=$RANDOM} =~ ^[0-9]+$ ]] || die "SEED must be a number, not '$SEED'"
export ARCH=${ARCH:-x86_64} OUT=${OUT:-out} CPUS=1 ICOUNT=0
export TIMEOUT=${TIMEOUT:-$((DURATION + 600))}

# Stock perf reads on, unaligned, after a raw field of any size.
sanitize='-fsanitize=address,undefined -fno-sanitize=alignment -fno-sanitize-recover=all'
# Where perf sees this macro it lays its structures out anew, and only some files would.
sanitize+=' -U__SANITIZE_ADDRESS__'

# instrument BUILD-FILE FLAGS OBJECT...
instrument() {
	local object

	for object in "${@:3}"; do
		echo "CFLAGS_$object.o += -g1 -Wno-error $2 $sanitize" >>"$1"
	done
}

# add_command NAME: of NAME.c
add_command() {
	cp "$TESTING/fuzz/$1.c" .
	sed -i -e "/^static .*struct cmd_struct commands/i int cmd_$1(int argc, const char **argv);" \
		-e "/^static .*struct cmd_struct commands/a { \"$1\", cmd_$1, 0 }," perf.c
	echo "perf-y += $1.o" >>Build
	instrument Build '' "$1"
}

# Write the series, and one more patch that builds the fuzzer into perf. Only
# the files under test are instrumented, so the other objects are reused.
fuzz_series() (
	source=$("$BUILD/source.sh")
	tree=$SCRATCH/tree-$BASE
	cp -r "${PATCHES:-$TOP/patches}/$BASE" "$SCRATCH"
	printf 'tools/perf/%s\n' Build Makefile.config perf.c |
		sparse_tree "$source" "$tree" "$SCRATCH/$BASE"/*.patch
	cd "$tree/tools/perf"

	cp "$TESTING/fuzz/fuzz.h" .
	add_command fuzz
	[ ! -e util/formula.c ] || add_command formulas
	echo "LDFLAGS += $sanitize -static-libasan -static-libubsan" >>Makefile.config
	[ ! -e "$source/tools/perf/util/tool.c" ] || echo 'CFLAGS_fuzz.o += -DHAVE_TOOL_INIT' >>Build
	[ ! -e "$source/tools/perf/util/sample.c" ] || echo 'CFLAGS_fuzz.o += -DHAVE_SAMPLE_EXIT' >>Build
	! grep -qs 'struct evsel \*evsel;' "$source/tools/perf/util/sample.h" ||
		echo 'CFLAGS_fuzz.o += -DHAVE_SAMPLE_EVSEL' >>Build
	[ ! -e util/totals-tree.c ] || echo 'CFLAGS_fuzz.o += -DHAVE_TOTALS_TREE' >>Build
	instrument Build '' builtin-{inject,report,script}
	instrument util/Build -fsanitize-coverage=trace-pc \
		data-compat evsel flat-header sample-{delta,flatten} session synthetic-events \
		task-life text-table data-encoding stream-table window{,-stream} \
		totals{,-cmdline,-columns,-display,-exec,-fold,-json,-marks,-rows,-running,-sort,-table,-thread,-tree}
	instrument util/Build -fsanitize-coverage=trace-pc \
		event-note expr{,-bison,-flex} formula{,-eval,-text} hist-ratio{,-fill,-notes,-value} \
		ratio{,-cell,-formula,-inputs,-interval,-list,-metrics,-set,-source,-stored}
	instrument util/Build '' annotate-ratio ratio-{column,folded}

	plain_git add --force .
	plain_git commit --quiet -m fuzz
	plain_git format-patch -1 --stdout --zero-commit | sed '/^Date: /d' >"$SCRATCH/$BASE/fuzz.patch"
)

mkdir "$SCRATCH/guest"
cp "$TESTING/fuzz/guest.sh" "$SCRATCH/guest"

for base in $(chosen_bases); do
	export BASE=$base
	fuzz_series
	sanitized=$(PATCHES=$SCRATCH "$BUILD/perf.sh")
	cp "$sanitized/usr/bin/perf" "$SCRATCH/guest/sanitized"
	PROGRAMS=$SCRATCH/guest suite "fuzz, $BASE $ARCH, SEED=$SEED" \
		"$VM/run.sh" "./guest.sh $SEED $DURATION"
done
summary
