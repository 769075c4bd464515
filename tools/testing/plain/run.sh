#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh known|programs|clients: print TAP. "known" boots only the patched kernel. The
# others compare it with the stock one: "programs" adds random ones from SEED to the
# known ones, and "clients" runs Debian's. See README.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../../build/lib.sh"
one_target
make_scratch

here=$TOP/tools/testing/plain
work=$SCRATCH/work
mkdir "$work"

# How many of eight events can count instructions at once, on CPU 0
case ${PMU:-$ARCH} in
x86_64) die "plain programs need counters: set PMU" ;;
intel*) export COUNTERS=5 ;;
hybrid) export COUNTERS=8 ;;
*) export COUNTERS=6 ;;
esac

# The guest's own copy of PAPI is the one to compile against.
build_papi() {
	local root=$SCRATCH/papi base client

	base=$("$BUILD/sysroot.sh")
	client=$("$BUILD/sysroot.sh" "$@")
	cpio --quiet -i -d -D "$root" '*papi*' <"$client/root.cpio"
	"$TRIPLET-gcc" --sysroot="$base/sysroot" -O2 -Wall -Werror -isystem "$root/usr/include" \
		-isystem "$root/usr/include/$TRIPLET" "$here/clients/papi.c" \
		"$root/usr/lib/$TRIPLET"/libpapi.so.*.*.* -Wl,--allow-shlib-undefined -o "$work/papi"
}

command='plain <programs' flavours=(patched stock)
case $1 in
known)
	flavours=(patched)
	command+=' --quick'
	"$here/known.sh"
	;;
programs)
	"$here/known.sh"
	"$here/random.sh" "${SEED:-1}" 200
	;;
clients)
	export GUEST_PACKAGES='libpapi-dev linux-perf'
	# shellcheck disable=SC2086
	build_papi $GUEST_PACKAGES
	cp "$here/clients/guest.sh" "$work"
	command="PMU=$PMU COUNTERS=$COUNTERS ./guest.sh"
	"$here/clients/guest.sh" --list
	;;
esac >"$work/programs"

# An emulated interrupt can seem to take ages, and the kernel would answer with throttling.
# The output waits in a file, so that no other task runs meanwhile.
command="echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent; $command >/out/seen"
export TIMEOUT=${TIMEOUT:-3600}
status=0 results=()
for flavour in "${flavours[@]}"; do
	FLAVOUR=$flavour PARTS=plain PROGRAMS=$work OUT=$SCRATCH/$flavour CPUS=2 ICOUNT=1 \
		"$VM/run.sh" "$command" || status=$?
	results+=("$SCRATCH/$flavour/seen")
done

[ -z "${BUILD_ONLY:-}" ] || exit 0
BASE=$BASE awk -f "$here/judge.awk" "$TOP/Documentation/abi.rst" "$here/differences" \
	"$work/programs" "${results[@]}"
exit "$status"
