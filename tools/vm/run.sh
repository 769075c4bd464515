#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh [COMMAND]: build what is needed and run COMMAND, or a prompt, in a
# guest with FLAVOUR's kernel. PARTS lists what else the guest gets, and the
# folder PROGRAMS becomes its working folder. BUILD_ONLY stops short of booting.
# The guest's perf, patched or stock, is that of TOOL_BASE if there is one.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../build/lib.sh"
one_target

# perf_of FLAVOUR. KERNEL_SRC and RELEASE are for the kernel's base.
perf_of() (
	[ "${TOOL_BASE:-$BASE}" = "$BASE" ] || unset KERNEL_SRC RELEASE
	BASE=${TOOL_BASE:-$BASE} FLAVOUR=$1 "$BUILD/perf.sh"
)

make_scratch
if [ -n "${PROGRAMS:-}" ]; then
	PROGRAMS=$(user_path "$PROGRAMS")
	[ -d "$PROGRAMS" ] || die "PROGRAMS: $PROGRAMS is not a folder"
	[ "$(du -smL "$PROGRAMS" | cut -f1)" -le 500 ] ||
		die "PROGRAMS: $PROGRAMS holds over 500 MB, and the guest keeps it in memory"
	cp -rL "$PROGRAMS" "$SCRATCH/work"
fi

image=${KERNEL_IMAGE:-$("$BUILD/kernel.sh")/image}
folders=()
for part in ${PARTS-tool bench}; do
	case $part in
	tool) folders+=("$(perf_of patched)") ;;
	tables-tool) folders+=("$(TABLES=1 perf_of patched)") ;;
	stock-tool)
		stock=$(perf_of stock)
		install -D "$stock/usr/bin/perf" "$SCRATCH/usr/bin/perf-stock"
		mkdir -p "$SCRATCH/opt"
		cp -r "$stock/usr/libexec/perf-core" "$SCRATCH/opt/perf-core-stock"
		;;
	*) folders+=("$("$BUILD/programs.sh" "$part")") ;;
	esac
done

[ -z "$PMU" ] || "$BUILD/qemu.sh" >/dev/null
[ -z "${BUILD_ONLY:-}" ] || exit 0
stage "booting the $FLAVOUR $BASE kernel ($ARCH${PMU:+, $PMU}${FRAGMENTS:+, $FRAGMENTS}${TOOL_BASE:+, perf $TOOL_BASE})"
"$VM/boot.sh" "$image" "${1:-}" "${folders[@]}" "$SCRATCH"
