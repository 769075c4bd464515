# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: GPL-2.0
# Sourced by the scripts that work on a series: its bases, its topics and its files.
# shellcheck source=tools/build/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../build/lib.sh"
# shellcheck source=tools/series/topics.sh
. "$TOP/tools/series/topics.sh"
NAMED_BASE=$BASE
one_target

PATCHES=$(user_path "${PATCHES:-$TOP/patches}")
SERIES=$PATCHES/$BASE
TOOLS=$TOP/tools/series
OUT=$(user_path "${OUT:-$TOP/out}")
# A paragraph of a backport's message, like "[6.1: why]"
NOTE='^\[[0-9]+\.[0-9]+: .*\]$'
MAINLINE=$(mainline)
# The reason in a backport's file "omitted" for a new feature of the tool
MAINLINE_ONLY='mainline only'

# The bases that follow mainline, newest first
backports() {
	bases | tr ' ' '\n' | tac | tail -n +2
}

# All of them, unless BASE names one
chosen_backports() {
	if [[ $NAMED_BASE = @(|"$MAINLINE") ]]; then backports; else echo "$NAMED_BASE"; fi
}

# is_tool_feature PATCH: it changes only tools/, and is in no topic of fixes.
is_tool_feature() {
	local name=${1##*/}

	! grep -qx "$((10#${name:0:2}))-.*fixes" <<<"$(topics)" &&
		! grep -qv '^tools/' <<<"$(touched_files "$1")"
}

# The subjects of mainline's patches whose numbers are in TAKE
taken_subjects() {
	local number numbers subject

	read -ra numbers <<<"$(tr , ' ' <<<"${TAKE:-}")"
	for number in "${numbers[@]}"; do
		subject=$(list_series "$PATCHES/$MAINLINE" |
			awk -F '\t' -v n="$number" 'n ~ /^[0-9]+$/ && substr($1, 1, 4) + 0 == n + 0 { print $3 }')
		[ -n "$subject" ] || die "TAKE: '$number' is not the number of a patch in patches/$MAINLINE"
		echo "$subject"
	done
}

# split_patch PATCH STEM: print its subject, and write STEM.message and STEM.diff.
split_patch() {
	plain_git mailinfo "$2.message" "$2.diff" <"$1" | sed -n 's/^Subject: //p'
}

# list_series FOLDER: a line "NAME<tab>DATE<tab>SUBJECT" for each patch
list_series() {
	local patch header

	for patch in "$1"/*.patch; do
		header=$(plain_git mailinfo /dev/null /dev/null <"$patch") || true
		[[ $header =~ Subject:\ ([^$'\n']+).Date:\ ([^$'\n']+) ]] ||
			die "$patch lacks a subject or a date"
		printf '%s\t%s\t%s\n' "${patch##*/}" "${BASH_REMATCH[2]}" "${BASH_REMATCH[1]}"
	done
}

# pair_lists OLD NEW: add to each line of the list NEW the name and the subject
# that its patch has in the list OLD, if any. A patch that was reworded is known
# by its date.
pair_lists() {
	awk -F '\t' -v OFS='\t' '
		pass == 1 { stays[$3] }
		pass == 2 { old[$3] = $1 OFS $3 }
		pass == 2 && !($3 in stays) { gone[$2, ++count[$2]] = old[$3] }
		pass == 3 { print $0, ($3 in old ? old[$3] : gone[$2, ++taken[$2]]) }
	' pass=1 "$2" pass=2 "$1" pass=3 "$2"
}

# The notes of the message on stdin
note_of() {
	awk -v RS= "/$NOTE/"
}

# format_patches TREE FOLDER ARGUMENT...: export commits, without their ids or git's version.
format_patches() {
	plain_git -C "$1" format-patch --quiet --zero-commit --no-signature --abbrev=12 -o "$2" "${@:3}"
}
