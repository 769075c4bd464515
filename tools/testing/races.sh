#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# races.sh LOG: sort the KCSAN reports in a guest's log. Fail if either access of
# one is on a line that the series adds, or in code inlined there; and on any
# other warning.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../build/lib.sh"
one_target
make_scratch

source=$("$BUILD/source.sh")
changes=$("$BUILD/apply.sh" "$source")/kernel
vmlinux=$("$BUILD/kernel.sh")/vmlinux
log=$(realpath "$1")
cd "$SCRATCH"

find "$changes" -name '*.[ch]' -printf '%P\n' | while read -r file; do
	diff -N --new-line-format="/$file:%dn"$'\n' --{old,unchanged}-line-format= \
		"$source/$file" "$changes/$file" || true
done >added
"$TRIPLET-nm" "$vmlinux" >symbols

# The first frame after "read to ..." or "write to ..." is the access.
grep -A1 -E ' to 0x[0-9a-f]+ of [0-9]+ bytes by ' "$log" |
	sed -En 's/.* ([[:alnum:]_.]+)\+(0x[0-9a-f]+)\/.*/\1 \2/p' | sort -u >accesses
[ -s accesses ] || die "KCSAN found no race at all, not even the stock kernel's: it was not running"

while read -r name offset; do
	awk -v name="$name" '$3 == name { print $1 }' symbols | while read -r address; do
		"$TRIPLET-addr2line" -i -e "$vmlinux" "$(printf %x $((0x$address + offset - 1)))" |
			grep -wFf added | sed "s/^/# ours: $name+$offset at /" || true
	done
done <accesses | tee ours

sed -n 's/.*BUG: KCSAN: data-race in /# race: /p' "$log" | sort -u | tee races | grep perf_ || true
echo "# $(wc -l <races) races in all"
! grep -E 'WARNING:|BUG:' "$log" | grep -v 'BUG: KCSAN' && [ ! -s ours ]
