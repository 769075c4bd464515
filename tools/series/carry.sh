#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Do to the other bases what has been done to mainline's series since the commit
# FROM. Each is rebuilt in linux-BASE-carry. That is left behind at a conflict,
# and the next run goes on with it. A new feature of the tool is not carried, unless
# TAKE has its number.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/series/commits.sh
. "$TOOLS/commits.sh"
make_scratch

in_tree() {
	plain_git -C "$tree" "$@"
}

# Where the mainline series that was last carried to BASE is kept. It counts
# until the next commit, or until something else changes BASE's series.
last_carried() {
	echo "$CACHE/carried/$({
		echo "$SERIES"
		git -C "$PATCHES" rev-parse HEAD
		series_digest "$SERIES"
	} | digest)"
}

# KERNEL_SRC and RELEASE are for the base that was named.
source_of() (
	[ "$1" = "$NAMED_BASE" ] || unset KERNEL_SRC RELEASE
	BASE=$1 "$BUILD/source.sh"
)

# Plan for every base before any can stop, so that going on needs no variable.
start() {
	local from old source model trees

	from=$(git -C "$PATCHES" rev-parse --quiet --verify --end-of-options "${FROM:-HEAD}^{commit}") ||
		die "FROM: '${FROM:-HEAD}' is not a commit of the repository that holds patches/"
	taken_subjects >"$SCRATCH/taken"
	mkdir "$SCRATCH/from"
	git -C "$PATCHES" archive "$from" "$MAINLINE" | tar -xC "$SCRATCH/from" ||
		die "FROM: '${FROM:-HEAD}' has no patches/$MAINLINE"

	for BASE in $(chosen_backports); do
		SERIES=$PATCHES/$BASE
		old=$(last_carried)
		[[ -z ${FROM:-} && -d $old ]] || old=$SCRATCH/from/$MAINLINE
		if [[ ! -s $SCRATCH/taken && $(series_digest "$old") = "$(series_digest "$PATCHES/$MAINLINE")" ]]; then
			stage "nothing to carry to $BASE; if the change is committed, FROM= names the commit before it"
			continue
		fi
		stage "comparing the series of $MAINLINE, before and after, with that of $BASE"
		source=$(source_of "$BASE")
		model=$(source_of "$MAINLINE")
		"$TOOLS/carry-plan.sh" "$old" "$SCRATCH/linux-$BASE-carry" "$source" "$model"
	done
	trees=("$SCRATCH"/linux-*-carry)
	[ ${#trees[@]} = 0 ] || mv "${trees[@]}" "$TOP"
}

# stop PROBLEM FILES
stop() {
	die "$BASE, '$subject': $1"$'\n'"  ${2//$'\n'/$'\n'  }"$'\n'"Resolve that in $tree, git add the files, and run" \
		"make carry again. To give up, remove linux-*-carry."
}

unmerged() {
	in_tree diff --name-only --diff-filter=U
}

# applies COMMIT...: cleanly, on top of the last finished commit
applies() {
	local commit

	in_tree reset --quiet --hard refs/carry/done
	for commit; do
		in_tree cherry-pick --no-commit "$commit" &>/dev/null || return
	done
}

# pick_or_stop COMMIT...: at a conflict, the file "left" gets the remaining ones.
pick_or_stop() {
	while [ $# != 0 ]; do
		if ! in_tree cherry-pick --no-commit "$1" &>"$SCRATCH/log"; then
			[ -n "$(unmerged)" ] || die "$BASE, '$subject': $(<"$SCRATCH/log")"
			echo "${@:2}" >"$state/left"
			stop "there is a conflict, on applying \"$(in_tree show --no-patch --format=%s "$1")\", in" \
				"$(unmerged)"
		fi
		shift
	done
}

resume() {
	local files left

	files=$(in_tree diff --name-only | uniq)
	[ -z "$files" ] || stop "these files are not added yet" "$files"
	! files=$(in_tree grep -lE '^(<{7}|>{7}) ') || stop "conflict markers are left in" "$files"
	in_tree reset --quiet --soft refs/carry/done # in case it was committed too
	read -ra left <"$state/left"
	pick_or_stop "${left[@]}"
}

follow_plan() {
	local step picks subject

	while read -ra step <"$state/todo"; do
		picks=("${step[@]:2}")
		subject=$(in_tree show --no-patch --format=%s "${step[0]}")
		if [ -e "$state/left" ]; then
			resume
		elif ! applies "${picks[@]}" && { [ "${step[1]}" = - ] || ! applies "${step[1]}"; }; then
			in_tree reset --quiet --hard
			pick_or_stop "${picks[@]}"
		fi
		if [ ${#picks[@]} != 0 ] && in_tree diff --cached --quiet; then
			stage "$BASE goes without '$subject', which changes nothing there"
		else
			in_tree commit --quiet --allow-empty --reuse-message="${step[0]}"
		fi
		in_tree update-ref refs/carry/done HEAD
		rm -f "$state/left"
		sed -i 1d "$state/todo"
	done
}

finish() {
	local record

	export_series "$tree" "$SCRATCH/$BASE"
	[ ! -e "$state/omitted" ] || cp "$state/omitted" "$SERIES"
	"$TOOLS/renumber.sh" "$SCRATCH/$BASE"
	record=$(last_carried)
	mkdir -p "${record%/*}"
	rm -rf "$record"
	mv "$state/mainline" "$record"
	rm -rf "$tree"
	stage "carried the change to patches/$BASE"
}

unfinished=("$TOP"/linux-*-carry)
[ ${#unfinished[@]} != 0 ] || start
for BASE in $(backports); do
	SERIES=$PATCHES/$BASE tree=$TOP/linux-$BASE-carry
	state=$tree/.git/carry
	[ -d "$tree" ] || continue
	[ "$(<"$state/digest")" = "$(series_digest "$SERIES")" ] ||
		die "patches/$BASE has changed since this carry began, and that would be lost:" \
			"remove $tree and start again"
	follow_plan
	finish
done
BASE=$NAMED_BASE TOPIC='' "$TOOLS/drift.sh" --check ||
	stage "make lint fails until those are mended; make drift shows the differences"
