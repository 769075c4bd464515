#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# run.sh [COMMAND]: build what is needed and run COMMAND, or a prompt, in a
# guest with FLAVOUR's kernel. PARTS lists what else the guest gets, and the
# folder PROGRAMS becomes its working folder. BUILD_ONLY stops short of booting.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../build/lib.sh"
one_target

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
	tool) folders+=("$(FLAVOUR=patched "$BUILD/perf.sh")") ;;
	stock-tool)
		stock=$(FLAVOUR=stock "$BUILD/perf.sh")
		install -D "$stock/usr/bin/perf" "$SCRATCH/usr/bin/perf-stock"
		mkdir -p "$SCRATCH/opt"
		cp -r "$stock/usr/libexec/perf-core" "$SCRATCH/opt/perf-core-stock"
		;;
	*) folders+=("$("$BUILD/programs.sh" "$part")") ;;
	esac
done

[ -z "$PMU" ] || "$BUILD/qemu.sh" >/dev/null
[ -z "${BUILD_ONLY:-}" ] || exit 0
stage "booting the $FLAVOUR $BASE kernel ($ARCH${PMU:+, $PMU}${FRAGMENTS:+, $FRAGMENTS})"
"$VM/boot.sh" "$image" "${1:-}" "${folders[@]}" "$SCRATCH"
