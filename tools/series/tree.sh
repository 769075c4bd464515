#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Make TREE: a git repository of BASE, with the series as commits above the tag "base".
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/series/commits.sh
. "$TOOLS/commits.sh"

tree=$(user_path "${TREE:-$TOP/linux-$BASE}")
[ ! -e "$tree" ] || die "$tree exists: remove it, or name a new folder with TREE="
source=$("$BUILD/source.sh")

stage "making a git tree of ${source##*/}"
mkdir -p "$(dirname "$tree")"
part=$(mktemp -d "$tree.XXXX")
trap 'rm -rf "$part"' EXIT
cp -a "$source/." "$part"
# Debian ignores the whole top level, which would hide the files that a patch adds.
sed -i '\,^/\*$,d' "$part/.gitignore"
plain_git -C "$part" init --quiet --initial-branch=series
plain_git -C "$part" -c core.compression=1 add --force .
plain_git -C "$part" commit --quiet -m "${source##*/}"
plain_git -C "$part" tag base
import_series "$part" "$SERIES"
plain_git -C "$part" config series.base "$BASE"
plain_git -C "$part" config series.digest "$(series_digest "$SERIES")"
mv "$part" "$tree"
stage "edit the commits in $tree, then: make refresh BASE=$BASE${TREE:+ TREE=${tree@Q}}"
