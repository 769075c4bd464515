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

# find_topic NAME: the topic that has this name or number
find_topic() {
	local topic

	for topic in $(topics); do
		[[ $1 = @("$topic"|"${topic%%-*}"|"${topic#*-}") ]] && echo "$topic" && return
	done
	return 1
}

# All of them, unless TOPIC names one
chosen_topics() {
	[ -n "${TOPIC:-}" ] || { topics && return; }
	find_topic "$TOPIC" ||
		die "unknown topic '$TOPIC': TOPIC takes a number or a name from:"$'\n'"$(
			topics | sed 's/-/ /; s/^/  /')"
}

# The selftests that no topic claims. They go with the last, which has everything.
unclaimed_selftests() {
	basename -a "$TOP/$SELFTESTS"/inherit_*.c | grep -vxFf <(cut -sf2 "$TOPICS/files") || true
}

# topic_selftests NUMBER...: a line for each file
topic_selftests() {
	local number last

	last=$(topics | tail -n 1)
	for number; do
		sed -n "s/^$number\t//p" "$TOPICS/files"
		[ "$number" != "${last%%-*}" ] || unclaimed_selftests
	done
}

# page_markers PAGE: a line "NUMBER NAME" for each NAME in its lines ".. topic: NAME",
# which give the text below them to that topic. "none" has no number, and no line.
page_markers() {
	local name topic

	while read -r name; do
		[ "$name" != none ] || continue
		topic=$(find_topic "$name") || die "${1#"$TOP"/}: '.. topic: $name' names no topic"
		echo "${topic%%-*} $name"
	done < <(sed -n 's/^\.\. topic://p' "$1" | sort -u)
}

# posted_page PAGE NUMBER: as it is once the topics up to NUMBER are posted. It is
# empty until one of them has a part in it.
posted_page() {
	local markers

	markers=$(page_markers "$1") || return
	awk -v last="$2" -f "$TOP/tools/series/page.awk" - "$1" <<<"$markers"
}
