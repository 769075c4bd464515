#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# warnings.sh [arm]: of the kernel's C files that the series changes, compile those
# that ARCH's guest has, or 32-bit Arm would. Use W=1 and sparse, before and after
# the series, and fail on an error or a warning that is new. Each file is named in
# a line "# compiled FILE". With PLAIN=1, compile them only once, as a build would, and
# fail on any warning. C_FILES, if set, lists the only ones to compile.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../build/lib.sh"
# shellcheck source=tools/build/kbuild.sh
. "$BUILD/kbuild.sh"
one_target

source=$("$BUILD/source.sh")
target=${1:-$ARCH}
[[ $target = "$ARCH" || $target = arm ]] || die "usage: warnings.sh [arm]"
objects=build-$target
# Newer kernels use a keyword that the last release of sparse lacks.
checks=(W=1 C=2 CF=-D__typeof_unqual__=__typeof__)
[ -z "${PLAIN:-}" ] || checks=()
fragments=("$TOP"/kernel/{guest,"$target"}.config)
series=$(FLAVOUR=patched "$BUILD/apply.sh" "$source")/kernel
mapfile -t changed < <(find "$series" -name '*.c' -printf '%P\n' | sort)
[ -z "${C_FILES:-}" ] || read -ra changed <<<"$C_FILES"

# is_configured FILE: whether its folder's makefile lists it. Kbuild would compile it anyway.
# shellcheck disable=SC2016  # for make
is_configured() {
	local dir=${1%/*} name=${1##*/} makefile=${1%/*}/Kbuild

	[[ -e $1 && ($1 != arch/* || $1 = "arch/${target%_64}"/*) ]] || return
	[ -e "$makefile" ] || makefile=$dir/Makefile
	clean_env make -sf "$objects/.config" -f "$makefile" srctree=. src="$dir" obj="$dir" \
		--eval 'list: ; @echo $(foreach o,$(obj-y) $(lib-y),$o $($(o:.o=-y)) $($(o:.o=-objs)))' \
		list | tr ' ' '\n' | grep -xF "${name%.c}.o" >/dev/null
}

# compile RESULTS
compile() (
	[ "$target" != arm ] || ARCH=arm TRIPLET=arm-linux-gnueabi
	configure "$objects" "${fragments[@]}" && kbuild "$objects" prepare || exit

	targets=()
	touch "$1"/{all,files}
	for file in "${changed[@]}"; do
		is_configured "$file" || continue
		echo "$file" >>"$1/files"
		targets+=("${file%.c}.o")
		# An object that is up to date would not give its warnings again.
		rm -f "$objects/${targets[-1]}"
	done
	[ ${#targets[@]} = 0 ] || kbuild "$objects" -s "${checks[@]}" "${targets[@]}" 2>&1 | tee "$1/all"
)

collect() {
	local name=warnings-${source##*/}

	lock "$name"
	stage "checking the $FLAVOUR $BASE kernel for warnings ($target)"
	cd "$("$BUILD/worktree.sh" "$source" "$changes" "$name")"
	incremental "$objects" logged "warnings-$BASE-$target" compile "$1"
	! grep 'sparse is not available' "$1/all" || die "this sparse is too old for Linux $BASE"
	sed -En 's/:[0-9]+:[0-9]+: (warning|error)/: \1/p' "$1/all" | sort >"$1/list"
}

warnings() {
	changes=$("$BUILD/apply.sh" "$source")/kernel
	cached "warnings-${source##*/}-$target-$({
		digest_dirs "$changes"
		echo "${changed[@]}" "${checks[@]}"
		cat "${fragments[@]}" "$TOP/tools/testing/warnings.sh"
	} | digest)" collect
}

before=/dev/null
[ -n "${PLAIN:-}" ] || before=$(FLAVOUR=stock warnings)/list
after=$(FLAVOUR=patched warnings)
sed 's/^/# compiled /' "$after/files"
! comm -13 "$before" "$after/list" | grep .
