#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# renumber.sh [FOLDER]: rename the patches, so that each has the same name on
# every base. The patches in FOLDER, if given, replace those of BASE.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"

make_scratch
for base in "$MAINLINE" $(backports); do
	folder=$PATCHES/$base
	list_series "$folder" >"$SCRATCH/old"
	[[ $# = 0 || $base != "$BASE" ]] || folder=$1
	mkdir "$SCRATCH/$base"
	ln -s "$(realpath "$folder")" "$SCRATCH/$base.from"
	list_series "$folder" >"$SCRATCH/new"
	pair_lists "$SCRATCH"/{old,new} | sed "s/^/$base\tpatch\t/"
	[ ! -e "$PATCHES/$base/omitted" ] || sed "s/^/$base\tomitted\t/; \$a\\" "$PATCHES/$base/omitted"
done >"$SCRATCH/all"

awk -F '\t' -f "$TOOLS/renumber.awk" "$SCRATCH/all" >"$SCRATCH/names"
renamed=0
while IFS=$'\t' read -r base from to old; do
	cp "$SCRATCH/$base.from/$from" "$SCRATCH/$base/$to"
	[[ $old = @(|"$to") ]] || ((++renamed))
done <"$SCRATCH/names"

for base in $(bases); do
	rsync -r --checksum --delete-after --include='*.patch' --exclude='*' "$SCRATCH/$base/" "$PATCHES/$base"
done
[[ $# != 0 && $renamed = 0 ]] || stage "renamed $renamed files"
