# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: GPL-2.0
# Sourced by the scripts that run tests: it counts their TAP lines.
# shellcheck source=tools/build/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../build/lib.sh"

TESTING=$TOP/tools/testing
# shellcheck source=tools/testing/matrix.sh
. "$TESTING/matrix.sh"
# The exit status of a selftest that skips all its tests
KSFT_SKIP=4
make_scratch
TAP=$SCRATCH/tap
touch "$TAP"

# result STATUS NAME
result() {
	if [ "$1" = 0 ]; then echo "ok - $2"; else echo "not ok - $2"; fi | tee -a "$TAP"
}

# check NAME COMMAND...: one test, which passes if COMMAND does.
check() {
	local status=0

	"${@:2}" || status=$?
	result "$status" "$1"
}

# suite NAME COMMAND...: COMMAND prints TAP. It also fails as a whole if it ends
# badly without blaming a test, as on a kernel warning, or runs no test.
suite() {
	local status=0 log=$SCRATCH/suite-$BASHPID start=$SECONDS

	stage "$1"
	: >"$log.errors"
	ERRORS=$log.errors "${@:2}" | grep --line-buffered -Ev '^# +(RUN|OK|Totals:|Starting|PASSED:) ' |
		tee "$log" || status=$?
	if [ "$status" = "$KSFT_SKIP" ] && grep -q '^1\.\.0 # SKIP' "$log"; then
		sed -i 's/^1\.\.0 # SKIP/ok - every test # SKIP/' "$log"
		status=0
	fi
	grep -Eq '^(not )?ok ' "$log" || status=1
	if [ "$status" != 0 ] && ! grep -q '^not ok ' "$log"; then
		{ sed 's/^/# /' "$log.errors" && echo "not ok - $1"; } | tee -a "$log"
	fi
	NAME=$1 flock "$SCRATCH" awk -f "$TESTING/results.awk" "$log" >>"$TAP"
	stage "$1: $((SECONDS - start)) s"
}

# each PATTERN...: a command for the guest that runs every program that matches.
each() {
	echo "shopt -s extglob"
	# shellcheck disable=SC2016  # for the guest's shell
	printf 'for t in %s; do echo "# $t"; $t || failed=1; done; exit ${failed:-0}\n' "$*"
}

# choose_suites NAME...: SUITES, by default all of them, may list only these.
choose_suites() {
	local name

	for name in ${SUITES:=$*}; do
		[[ " $* " = *" $name "* ]] || die "unknown suite '$name': SUITES can list $*"
	done
}

# checkpatch --patch|--file FILE...: that of the tree $source.
# MAINTAINERS covers the new files already, and no tree here has the commits that a
# Fixes: names. Inside a git repository, checkpatch would take a committed patch for a
# source file. Two complaints cannot be met: the names of the C library, Python and QEMU
# are theirs, and perf test takes line 2 for a script's title.
# shellcheck disable=SC2154
checkpatch() {
	{
		printf '%s\0' "${@:2}" | GIT_DIR=none xargs -0 -n 8 -P "$JOBS" \
			"$source/scripts/checkpatch.pl" --root="$source" --quiet --terse --no-summary \
			--show-types --strict --no-signoff \
			--ignore=FILE_PATH_CHANGES,UNKNOWN_COMMIT_ID "$1" 2>&1 || true
	} | awk '/^tools\/vm\/pmu\/.*CamelCase: <(CPU|TCG|Disas|Error)/ { next }
		 !/CamelCase: <(PRI[dux]64|_?Py[A-Za-z_]*)>|:SPDX_LICENSE_TAG:.* line 2/ { print; found = 1 }
		 END { exit found }'
}

# The failures again, with the end of what each said, in about a page, since a
# CI keeps no more. Then the closing line. A skipped test has not passed, so it
# fails the run unless the caller says that SKIPS are expected.
summary() {
	local passed failed skipped

	failed=$(grep -c '^not ok ' "$TAP" || true)
	skipped=$(grep -c '^ok .*# SKIP' "$TAP" || true)
	passed=$(($(grep -c '^ok ' "$TAP" || true) - skipped))
	awk -v room="$((80 / (failed + !failed)))" '
		/^    / { said[++n] = $0; next }
		sub(/^not ok/, "failed:") {
			print
			for (i = n > room ? n - room + 1 : 1; i <= n; i++)
				print said[i]
		}
		/# SKIP/ && sub(/^ok/, "skipped:")
		{ n = 0 }' "$TAP"
	echo "$passed passed, $failed failed, $skipped skipped"
	((passed > 0 && failed == 0 && (skipped == 0 || ${SKIPS:-0})))
}
