# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: GPL-2.0
# Sourced by lib.sh: the kernels and counters to test, and which of them make test has.

# The guests of make test: mainline on both architectures, the kernel of make demo, and
# the oldest. Each suite names those of them on which it finds most.
NEWEST=$(mainline)
read -r OLDEST DEMO _ < <(bases)
MAIN_KERNELS=("$NEWEST/x86_64" "$NEWEST/arm64" "$DEMO/x86_64" "$OLDEST/arm64")
MAIN_COUNTERS=("${MAIN_KERNELS[@]/x86_64/intel}")

# Whoever names a kernel or its counters gets all their suites.
[ -z "$BASE$ARCH$PMU" ] || MATRIX=

# Each kernel, as BASE/ARCH, newest first
targets() {
	local base arch

	for base in $(chosen_bases | xargs -n 1 | tac); do
		for arch in $(chosen_arches); do
			echo "$base/$arch"
		done
	done
}

# for_each_target COMMAND...: call it with BASE and ARCH set.
for_each_target() {
	local target

	for target in $(targets); do
		BASE=${target%/*} ARCH=${target#*/} "$@"
	done
}

# for_each_pmu COMMAND...: on x86-64, call it with PMU set to each of PMUS, unless one
# was named. An arm64 guest has only its own.
for_each_pmu() {
	local pmu

	if [ "$ARCH" = arm64 ]; then
		"$@"
		return
	fi
	for pmu in ${PMU:-${PMUS:-intel amd hybrid}}; do
		PMU=$pmu "$@"
	done
}

guest_name() {
	echo "$BASE $ARCH${PMU:+ $PMU}${TOOL_BASE:+ with perf $TOOL_BASE}"
}

# is_due [GUEST...]: is a suite to run on this guest? MATRIX=main runs it on those that
# are named, as BASE/ARCH or BASE/PMU, and MATRIX=rest on all others.
is_due() {
	local part=rest

	[[ " $* " != *" $BASE/${PMU:-$ARCH} "* ]] || part=main
	[ "${MATRIX:-$part}" = "$part" ]
}
