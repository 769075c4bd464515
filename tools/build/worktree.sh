#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# worktree.sh SOURCE CHANGES NAME: print the work tree NAME, which is SOURCE
# with the files in CHANGES laid over it. Only a file whose contents change gets
# a new time, so builds in it are incremental. The caller holds the lock NAME.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"

source=$1 changes=$2 tree=$CACHE/work/$3

if [ ! -d "$tree" ]; then
	rm -rf "$tree.part"
	mkdir -p "$CACHE/work"
	cp -al "$source" "$tree.part"
	mv "$tree.part" "$tree"
fi

find "$changes" -type f -printf '%P\n' >>"$tree/.changed"
sort -u -o "$tree/.changed" "$tree/.changed"
while read -r file; do
	from=$changes/$file
	[ -e "$from" ] || from=$source/$file
	cmp -s "$from" "$tree/$file" && continue
	rm -f "$tree/$file" # it may be a link into SOURCE
	mkdir -p "$(dirname "$tree/$file")"
	[ ! -e "$from" ] || cp "$from" "$tree/$file"
done <"$tree/.changed"
echo "$tree"
