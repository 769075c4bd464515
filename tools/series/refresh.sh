#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Replace patches/BASE with the commits in TREE.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"

tree=$(user_path "${TREE:-$TOP/linux-$BASE}")
setting() {
	plain_git -C "$tree" config "series.$1" "${@:2}"
}

base=$(setting base 2>/dev/null) || die "$tree was not made by make tree"
[ "$base" = "$BASE" ] || die "$tree holds Linux $base, but BASE is $BASE"
[ "$(setting digest)" = "$(digest_dirs "$SERIES")" ] ||
	die "patches/$BASE has changed since $tree was made, and that would be lost:" \
		"make a new tree and cherry-pick your commits into it"
plain_git -C "$tree" symbolic-ref --quiet HEAD >/dev/null ||
	die "$tree is not on a branch: finish the rebase first"
[ -z "$(plain_git -C "$tree" status --porcelain --untracked-files=no)" ] ||
	die "$tree has changes that are not committed"

make_scratch
format_patches "$tree" "$SCRATCH" --no-numbered
patches=("$SCRATCH"/*.patch)
[ ${#patches[@]} -gt 0 ] || die "$tree has no commit above the tag base"
rm -f "$SERIES"/*.patch
cp "${patches[@]}" "$SERIES"
setting digest "$(digest_dirs "$SERIES")"
stage "wrote ${#patches[@]} patches to patches/$BASE"
