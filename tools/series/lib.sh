# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: GPL-2.0
# Sourced by the scripts that work on a series: its bases, its topics and its files.
# shellcheck source=tools/build/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../build/lib.sh"
NAMED_BASE=$BASE
one_target

PATCHES=$(user_path "${PATCHES:-$TOP/patches}")
SERIES=$PATCHES/$BASE
TOPICS=$TOP/patches/topics
OUT=$(user_path "${OUT:-$TOP/out}")
# The newest base, which the others follow
MAINLINE=$(bases)
MAINLINE=${MAINLINE##* }

# The bases that follow mainline, newest first
backports() {
	bases | tr ' ' '\n' | tac | tail -n +2
}

# All of them, unless BASE names one
chosen_backports() {
	if [[ $NAMED_BASE = @(|"$MAINLINE") ]]; then backports; else echo "$NAMED_BASE"; fi
}

# Each topic as NUMBER-NAME, which is the name of its cover letter.
topics() {
	basename -s .txt "$TOPICS"/[1-9]-*.txt
}

# All of them, unless TOPIC has a name or a number
chosen_topics() {
	local topic

	[ -n "${TOPIC:-}" ] || { topics && return; }
	for topic in $(topics); do
		[[ $TOPIC = @("$topic"|"${topic%%-*}"|"${topic#*-}") ]] && echo "$topic" && return
	done
	die "unknown topic '$TOPIC': TOPIC takes a number or a name from:"$'\n'"$(
		topics | sed 's/-/ /; s/^/  /')"
}

# split_patch PATCH STEM: print its subject, and write STEM.message and STEM.diff.
split_patch() {
	plain_git mailinfo "$2.message" "$2.diff" <"$1" | sed -n 's/^Subject: //p'
}

# note_of: the paragraphs like "[6.1: why]" of the message on stdin
note_of() {
	awk -v RS= '/^\[[0-9]+\.[0-9]+: .*\]$/'
}

# format_patches TREE FOLDER OPTION...: export the commits since the tag "base",
# with nothing in them that changes when a neighbour does.
format_patches() {
	plain_git -C "$1" format-patch --quiet --zero-commit --no-signature --abbrev=12 \
		-o "$2" "${@:3}" base
}
