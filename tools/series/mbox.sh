#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Write each topic, or TOPIC, as it would be posted, to a folder in OUT/mbox-BASE:
# its cover letter, its patches, then its selftests and pages as patches to the tree.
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

add_helpers() {
	if ! grep -qx 'TARGETS += perf_events' "${SELFTESTS%/*}/Makefile"; then
		sed -i '/^TARGETS += pidfd$/i TARGETS += perf_events' "${SELFTESTS%/*}/Makefile"
		commit "selftests: Run the perf_events tests with the rest" \
			"The directory is missing from TARGETS, so its tests are only built when asked for by name."
	fi
	cp -r "$TOP/$SELFTESTS"/{Makefile,lib} "$SELFTESTS"
	printf 'CONFIG_%s=y\n' CHECKPOINT_RESTORE FTRACE_SYSCALLS HOTPLUG_CPU PID_NS >>"$SELFTESTS/config"
	commit "selftests/perf_events: Add helpers for testing inherited events" \
		"The tests that follow start threads that take a known number of page faults, read the ring
buffers themselves and check every record. Keep what they share in one place."
}

# The comment on a test's second line says what it is about.
add_selftest() {
	[ -d "$SELFTESTS/lib" ] || add_helpers
	cp "$TOP/$SELFTESTS/$1" "$SELFTESTS"
	echo "${1%.c}" >>"$SELFTESTS/.gitignore"
	commit "selftests/perf_events: Add ${1%.c}" "$(sed -n '2s,^/\* \(.*\) \*/$,\1,p' "$SELFTESTS/$1")"
}

# add_page FILE BODY. The index finds its pages by itself, so no topic edits another's.
add_page() {
	if [ ! -d "$docs" ]; then
		mkdir "$docs"
		sed '/^   :maxdepth:/q' "$TOP/Documentation/index.rst" >"$docs/index.rst"
		printf '   :glob:\n\n   *\n' >>"$docs/index.rst"
		sed -i '/^   perf-security$/i \   perf-inherit/index' "${docs%/*}/index.rst"
	fi
	cp "$TOP/Documentation/$1" "$docs"
	commit "Documentation/perf-inherit: Add $1" "$2"
}

# add_topic NUMBER
add_topic() {
	local file body patches

	mapfile -t patches < <(topic_patches "$SERIES" "$1")
	[ ${#patches[@]} = 0 ] || apply_series . "${patches[@]}"
	while IFS=$'\t' read -r file body; do
		if [[ $file = *.c ]]; then add_selftest "$file"; else add_page "$file" "$body"; fi
	done < <(topic_files "$1")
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
	printf '%s\n' "${SELFTESTS%/*}/Makefile" "$SELFTESTS"/{.gitignore,Makefile,config} "${docs%/*}/index.rst"
} | sparse_base "$source" .

for topic in $(topics); do
	start=$(plain_git rev-parse HEAD)
	add_topic "${topic%%-*}"
	[[ -z ${TOPIC:-} || $topic = "$chosen" ]] || continue
	if [ "$(plain_git rev-parse HEAD)" != "$start" ]; then
		write_thread "$topic" "$start"
	elif [ -n "${TOPIC:-}" ]; then
		die "$BASE has no patch in topic $topic"
	fi
	[ -z "${TOPIC:-}" ] || break
done
deliver "$SCRATCH/mbox${TOPIC:+/$chosen}" "$OUT/mbox-$BASE${TOPIC:+/$chosen}"
