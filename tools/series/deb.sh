#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build the patched kernel with the kernel's own bindeb-pkg, from CONFIG, and
# put the packages in OUT.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/build/kbuild.sh
. "$BUILD/kbuild.sh"

config=$(user_path "${CONFIG:-/boot/config-$(uname -r)}")
[ -f "$config" ] || die "there is no kernel config at $config: name one with CONFIG="
make_scratch
zcat -f "$config" | tr -d '\r' >"$SCRATCH/config"
[ "$ARCH" = arm64 ] && symbol=ARM64 || symbol=X86_64
grep -qx "CONFIG_$symbol=y" "$SCRATCH/config" ||
	die "$config is not a kernel config for ARCH=$ARCH: it lacks CONFIG_$symbol=y"
grep -qx CONFIG_PERF_EVENTS=y "$SCRATCH/config" || die "$config lacks CONFIG_PERF_EVENTS=y"

source=$("$BUILD/source.sh")
changes=$("$BUILD/apply.sh" "$source")/kernel
name=deb-${source##*/}
lock "$name"
cd "$("$BUILD/worktree.sh" "$source" "$changes" "$name")"
objects=build-$ARCH

# A distribution's config names signing keys that only the distribution has.
for option in MODULE_SIG_KEY SYSTEM_TRUSTED_KEYS SYSTEM_REVOCATION_KEYS; do
	key=$(scripts/config --file "$SCRATCH/config" --state "$option")
	[[ $key = @(|undef|n|certs/signing_key.pem|pkcs11:*) || -e $key ]] && continue
	stage "$key does not exist, so CONFIG_$option gets its default"
	scripts/config --file "$SCRATCH/config" --undefine "$option"
done

package() {
	cp "$SCRATCH/config" "$objects/.config" && kbuild "$objects" olddefconfig &&
		kbuild "$objects" LOCALVERSION=-perf-inherit bindeb-pkg
}

stage "building packages of the patched $BASE kernel; a distribution's config takes hours"
rm -f ./*.deb
incremental "$objects" logged "deb-$BASE-$ARCH" package
mkdir -p "$OUT"
cp ./*.deb "$OUT"
for deb in *.deb; do
	echo "$OUT/$deb"
done
