#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Compile the kernel files that the series touches with W=1 and sparse, before
# and after it, and fail on an error or a warning that is new.
# shellcheck source=tools/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=tools/vm/kbuild.sh
. "$VM/kbuild.sh"
one_target

source=$("$VM/source.sh")
objects=build-$ARCH
fragments=("$TOP"/kernel/{guest,"$ARCH"}.config)
files=(kernel/events/{core,ring_buffer,handover})
case $ARCH in
arm64) files+=(drivers/perf/arm_pmu{,v3} arch/arm64/kernel/perf_event) ;;
x86_64) files+=(arch/x86/events/core) ;;
esac

compile() {
	local file targets=()

	for file in "${files[@]}"; do
		[ ! -e "$file.c" ] || targets+=("$file.o")
	done
	configure "$objects" "${fragments[@]}" && kbuild "$objects" prepare &&
		kbuild "$objects" -s W=1 C=2 "${targets[@]}" 2>&1 | tee "$1"
}

collect() {
	local name=warnings-${source##*/}

	lock "$name"
	stage "checking the $FLAVOUR $BASE kernel for warnings ($ARCH)"
	cd "$("$VM/worktree.sh" "$source" "$changes" "$name")"
	incremental "$objects" logged "warnings-$BASE-$ARCH" compile "$1/all"
	! grep 'sparse is not available' "$1/all" || die "this sparse is too old for Linux $BASE"
	sed -En 's/:[0-9]+:[0-9]+: (warning|error)/: \1/p' "$1/all" | sort >"$1/list"
}

warnings() {
	changes=$("$VM/apply.sh" "$source")/kernel
	cached "warnings-${source##*/}-$ARCH-$({
		digest_dirs "$changes"
		cat "${fragments[@]}" "$TOP/tools/testing/warnings.sh"
	} | digest)" collect
}

before=$(FLAVOUR=stock warnings)
after=$(FLAVOUR=patched warnings)
! comm -13 "$before/list" "$after/list" | grep .
