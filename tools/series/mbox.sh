#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Write each topic, or TOPIC, as it would be posted, to a folder in OUT/mbox-BASE:
# its cover letter, its patches, then as patches to the tree its selftests, the helpers
# that they are the first to need, and its parts of the pages.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"

chosen=$(chosen_topics)
unposted=$(topics | tail -n 1)
docs=Documentation/admin-guide/perf-inherit
for file in $(unclaimed_selftests); do
	stage "$file has no line in patches/topics/files, so it goes with $unposted"
done

source=$("$BUILD/source.sh")
patches=("$SERIES"/*.patch)
author=$(plain_git mailinfo /dev/null /dev/null <"${patches[0]}")
GIT_COMMITTER_NAME=$(sed -n 's/^Author: //p' <<<"$author")
GIT_COMMITTER_EMAIL=$(sed -n 's/^Email: //p' <<<"$author")
export GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
make_scratch
mkdir "$SCRATCH"/{tree,mbox}
cd "$SCRATCH/tree"

# commit SUBJECT BODY
commit() {
	plain_git add --force .
	plain_git commit --quiet --author="$GIT_COMMITTER_NAME <$GIT_COMMITTER_EMAIL>" \
		-m "$1" -m "$(fmt -w 73 <<<"$2")"
}

add_makefile() {
	if ! grep -qx 'TARGETS += perf_events' "${SELFTESTS%/*}/Makefile"; then
		sed -i '/^TARGETS += pidfd$/i TARGETS += perf_events' "${SELFTESTS%/*}/Makefile"
		commit "selftests: Run the perf_events tests with the rest" \
			"The directory is missing from TARGETS, so its tests are only built when asked for by name."
	fi
	mkdir "$SELFTESTS/lib"
	cp "$TOP/$SELFTESTS/Makefile" "$SELFTESTS"
	printf 'CONFIG_%s=y\n' CHECKPOINT_RESTORE FTRACE_SYSCALLS HOTPLUG_CPU PID_NS >>"$SELFTESTS/config"
	commit "selftests/perf_events: Build the tests of inherited events" \
		"The tests that follow start threads that take a known number of page faults, read the ring
buffers themselves and check every record. Link them with what they share, which goes in lib/."
}

# about FILE: the first paragraph of the comment that begins on its second line
about() {
	awk 'NR > 1 { last = sub(/ *\*\/$/, ""); sub(/^(\/| )\* ?/, "") }
	     NR > 1 && NF { print }
	     last || (NR > 2 && !NF) { exit }' "$1"
}

# add_helpers FILE...: those that they include and the tree lacks, each after what it needs.
# The helper NAME is lib/NAME.h, with any NAME.c and NAME_*.c.
declare -A has_helper
add_helpers() {
	local name files lib=$TOP/$SELFTESTS/lib

	while read -r name; do
		[[ -e $lib/$name.h && -z ${has_helper[$name]:-} ]] || continue
		has_helper[$name]=1
		files=("$lib/$name"@(.h|.c|_*.c))
		add_helpers "${files[@]}"
		cp "${files[@]}" "$SELFTESTS/lib"
		commit "selftests/perf_events: Add lib/$name" "$(about "$lib/$name.h")"
	done < <(sed -En 's,^#include "(lib/)?(.*)\.h"$,\2,p' "$@")
}

add_selftest() {
	[ -d "$SELFTESTS/lib" ] || add_makefile
	add_helpers "$TOP/$SELFTESTS/$1"
	cp "$TOP/$SELFTESTS/$1" "$SELFTESTS"
	echo "${1%.c}" >>"$SELFTESTS/.gitignore"
	commit "selftests/perf_events: Add ${1%.c}" "$(about "$SELFTESTS/$1")"
}

# add_page FILE TOPIC: the parts of it that the topic has. The index finds its pages by itself.
add_page() {
	local verb=Add

	posted_page "$TOP/Documentation/$1" "${2%%-*}" >"$SCRATCH/page"
	[ -s "$SCRATCH/page" ] && ! cmp -s "$SCRATCH/page" "$docs/$1" || return 0
	if [ ! -d "$docs" ]; then
		mkdir "$docs"
		sed '/^\.\. topic:/d; /^   :maxdepth:/q' "$TOP/Documentation/index.rst" | cat -s >"$docs/index.rst"
		printf '   :glob:\n\n   *\n' >>"$docs/index.rst"
		sed -i '/^   perf-security$/i \   perf-inherit/index' "${docs%/*}/index.rst"
	fi
	[ ! -e "$docs/$1" ] || verb=Extend
	cp "$SCRATCH/page" "$docs/$1"
	commit "Documentation/perf-inherit: $verb $1" \
		"Describe what comes with this series, \"$(head -n 1 "$TOPICS/$2.txt")\"."
}

# add_topic TOPIC
add_topic() {
	local file patches

	mapfile -t patches < <(topic_patches "$SERIES" "$1")
	# The backports have nothing of a topic that is only for mainline's perf.
	[[ ${#patches[@]} != 0 || -z $(topic_patches "$PATCHES/$MAINLINE" "$1") ]] || return 0
	[ ${#patches[@]} = 0 ] || apply_series . "${patches[@]}"
	for file in $(topic_selftests "${1%%-*}"); do
		add_selftest "$file"
	done
	for file in "$TOP"/Documentation/!(index).rst; do
		add_page "${file##*/}" "$1"
	done
}

# recipients RANGE: options for git format-patch. Maintainers get To, all others Cc.
recipients() {
	plain_git diff "$1" >"$SCRATCH/diff"
	(cd "$source" && scripts/get_maintainer.pl --no-git --no-git-fallback --no-rolestats --roles \
		"$SCRATCH/diff" 2>"$SCRATCH/log") >"$SCRATCH/names" || die "get_maintainer.pl: $(<"$SCRATCH/log")"
	sed -E 's/^([^(]*@[^ ]*|.*>) \((.*,)?(maintainer|supporter|odd fixer).*/--to=\1/; t
		s/^([^(]*@[^ ]*|.*>) \(.*/--cc=\1/' "$SCRATCH/names" | grep '^--'
}

# write_thread TOPIC START
write_thread() {
	local options=() prefix=PATCH

	[ "$BASE" = "$MAINLINE" ] || prefix+=" $BASE"
	if [ "$1" = "$unposted" ]; then
		prefix="NOT FOR POSTING $prefix"
	else
		recipients "$2.." >"$SCRATCH/options"
		mapfile -t options <"$SCRATCH/options"
	fi
	plain_git branch "$1"
	plain_git config "branch.$1.description" "$(<"$TOPICS/$1.txt")"
	format_patches . "$SCRATCH/mbox/$1" --cover-letter --cover-from-description=subject \
		--subject-prefix="$prefix" "${options[@]}" "$2..$1"
}

# deliver FOLDER PATH
deliver() {
	mkdir -p "${2%/*}"
	[ ! -e "$2" ] || stage "keeping the earlier ${2##*/} as a numbered backup"
	mv -T --backup=numbered "$1" "$2"
	echo "$2"
}

stage "applying the series, the selftests and the documentation to ${source##*/}"
{
	touched_files "${patches[@]}"
	echo .gitattributes # for the names of functions in the hunks' headers
	printf '%s\n' "${SELFTESTS%/*}/Makefile" "$SELFTESTS"/{.gitignore,Makefile,config} "${docs%/*}/index.rst"
} | sparse_base "$source" .

for topic in $(topics); do
	start=$(plain_git rev-parse HEAD)
	add_topic "$topic"
	[[ -z ${TOPIC:-} || $topic = "$chosen" ]] || continue
	if [ "$(plain_git rev-parse HEAD)" != "$start" ]; then
		write_thread "$topic" "$start"
	elif [ -n "${TOPIC:-}" ]; then
		die "$BASE has no patch in topic $topic"
	fi
	[ -z "${TOPIC:-}" ] || break
done
deliver "$SCRATCH/mbox${TOPIC:+/$chosen}" "$OUT/mbox-$BASE${TOPIC:+/$chosen}"
