# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# Sourced by the scripts that know the topics.

TOPICS=$TOP/patches/topics

# Each topic as NUMBER-NAME, which is the name of its cover letter.
topics() {
	basename -s .txt "$TOPICS"/[1-9]*-*.txt | sort -n
}

# Their numbers, for a pattern's brackets
topic_numbers() {
	topics | cut -c1 | paste -sd ''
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

# The selftests that no topic claims. They go with the last, which has everything.
unclaimed_selftests() {
	basename -a "$TOP/$SELFTESTS"/inherit_*.c | grep -vxFf <(cut -sf2 "$TOPICS/files") || true
}

# topic_files NUMBERS: their selftests and pages, a line "FILE[<tab>BODY]" for each
topic_files() {
	sed -n "s/^[$1]\t//p" "$TOPICS/files"
	[[ $(topic_numbers) != *[$1] ]] || unclaimed_selftests
}
