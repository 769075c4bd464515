# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# Sourced by the scripts that know the topics.

TOPICS=$TOP/patches/topics

# Each topic as NUMBER-NAME, which is the name of its cover letter.
topics() {
	basename -s .txt "$TOPICS"/[1-9]*-*.txt | sort -n
}

# topic_pattern TOPIC...: matches the file names of their patches. A TOPIC may be just its number.
topic_pattern() {
	echo "@($(printf '%02d\n' "${@%%-*}" | paste -sd '|'))[0-9][0-9]-*.patch"
}

# topic_patches FOLDER TOPIC...: a line for each
topic_patches() {
	local patch pattern

	pattern=$(topic_pattern "${@:2}")
	for patch in "$1"/$pattern; do
		echo "$patch"
	done
}

# Matches the file name of a patch in any topic
any_topic() {
	local all

	mapfile -t all < <(topics)
	topic_pattern "${all[@]}"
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

# topic_files NUMBER...: their selftests and pages, a line "FILE[<tab>BODY]" for each
topic_files() {
	local number last

	last=$(topics | tail -n 1)
	for number; do
		sed -n "s/^$number\t//p" "$TOPICS/files"
		[ "$number" != "${last%%-*}" ] || unclaimed_selftests
	done
}
