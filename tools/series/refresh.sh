#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Replace patches/BASE with the commits in TREE.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/series/commits.sh
. "$TOOLS/commits.sh"

tree=$(user_path "${TREE:-$TOP/linux-$BASE}")
setting() {
	plain_git -C "$tree" config "series.$1" "${@:2}"
}

base=$(setting base 2>/dev/null) || die "$tree was not made by make tree"
[ "$base" = "$BASE" ] || die "$tree holds Linux $base, but BASE is $BASE"
# A tree without topics has a digest of the whole folder.
[[ $(setting digest) = @("$(series_digest "$SERIES")"|"$(digest_dirs "$SERIES")") ]] ||
	die "patches/$BASE has changed since $tree was made, and that would be lost:" \
		"make a new tree and cherry-pick your commits into it"
plain_git -C "$tree" symbolic-ref --quiet HEAD >/dev/null ||
	die "$tree is not on a branch: finish the rebase first"
[ -z "$(plain_git -C "$tree" status --porcelain --untracked-files=no)" ] ||
	die "$tree has changes that are not committed"

make_scratch
export_series "$tree" "$SCRATCH"
patches=("$SCRATCH"/*.patch)
BASE=$BASE "$TOOLS/renumber.sh" "$SCRATCH"
setting digest "$(series_digest "$SERIES")"
stage "wrote ${#patches[@]} patches to patches/$BASE"
[ "$BASE" != "$MAINLINE" ] || stage "make carry takes the change to the other bases"
