#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print the folder of a guest kernel. FRAGMENTS names more files in kernel/.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/build/kbuild.sh
. "$BUILD/kbuild.sh"
one_target

source=$("$BUILD/source.sh")
changes=$("$BUILD/apply.sh" "$source")/kernel
read -ra names <<<"guest $ARCH ${FRAGMENTS:-}"
fragments=()
for name in "${names[@]}"; do
	[ -f "$TOP/kernel/$name.config" ] || die "there is no kernel/$name.config"
	fragments+=("$TOP/kernel/$name.config")
done
variant=$(IFS=- && echo "${names[*]:1}")
[ "$ARCH" = arm64 ] && image=arm64/boot/Image || image=x86/boot/bzImage

compile() {
	configure "$objects" "${fragments[@]}" && kbuild "$objects" "${image##*/}"
}

build() {
	local name=kernel-$FLAVOUR-${source##*/}

	lock "$name"
	stage "building the $FLAVOUR $BASE kernel ($variant); the first time takes minutes"
	cd "$("$BUILD/worktree.sh" "$source" "$changes" "$name")"
	objects=build-$variant
	incremental "$objects" logged "kernel-$FLAVOUR-$BASE-$variant" compile
	cp "$objects/arch/$image" "$1/image"
	cp "$objects"/{.config,vmlinux} "$1"
}

cached "kernel-${source##*/}-$variant-$({
	digest_dirs "$changes"
	cat "${fragments[@]}"
	declare -f kbuild configure compile build
	"$TRIPLET-gcc" --version
} | digest)" build
