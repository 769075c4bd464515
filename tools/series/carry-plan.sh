#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# carry-plan.sh OLD TREE SOURCE MAINLINE-SOURCE: make TREE, a git repository of
# the files of BASE that the series touch, with a plan to bring BASE's series
# from mainline's patches in the folder OLD to its present ones. .git/carry/todo
# has a line for each commit to make:
#
#	MESSAGE OTHERWISE PICK...
#
# Each is a commit. MESSAGE gives the author and the message, and the PICKs give
# the changes. OTHERWISE, unless it is "-", will do in their place.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/series/commits.sh
. "$TOOLS/commits.sh"

old=$1 tree=$2 source=$3 model=$4 state=$2/.git/carry
make_scratch
cd "$SCRATCH"

# By "old|new|ours SUBJECT"; "ours" is the series of BASE.
declare -A commit_of topic_of
# The subject on mainline now, by the old one, and the reverse
declare -A renamed former
# Mainline's patches that BASE goes without, and the plan's lines by what they follow
declare -A omitted after
# By the subject on mainline now: the name of the file, and whether TAKE asks for it
declare -A file_of taken

# load old|new|ours REPOSITORY FOLDER
load() {
	local commit subject topic

	plain_git -C "$2" checkout --quiet --detach base
	import_series "$2" "$3"
	plain_git -C "$2" update-ref "refs/carry/$1" HEAD
	list_series "$3" >"$1.list"
	while read -r commit subject; do
		[[ $subject != 'topic '+([0-9]):* ]] || topic=$subject
		commit_of[$1 $subject]=$commit topic_of[$1 $subject]=$topic
		echo "$subject"
	done < <(plain_git -C "$2" log --reverse --format='%H %s' base..) >"$1.order"
}

# amendment OLD NEW: print a commit that does to OLD what mainline did, if anything.
amendment() {
	local before

	plain_git -C mainline checkout --quiet --force --detach "$2^"
	plain_git -C mainline cherry-pick --no-commit -X theirs "$1" &>/dev/null ||
		plain_git -C mainline add --all
	! plain_git -C mainline diff --cached --quiet "$2" || return 0
	before=$(plain_git -C mainline commit-tree -m before "$(plain_git -C mainline write-tree)")
	plain_git -C mainline update-ref "refs/carry/$2" \
		"$(plain_git -C mainline commit-tree -m "the change on $MAINLINE" -p "$before" "$2^{tree}")"
	plain_git -C "$tree" fetch --quiet --no-tags "$PWD/mainline" "refs/carry/$2:refs/carry/$2"
	plain_git -C "$tree" rev-parse "refs/carry/$2"
}

message() {
	plain_git -C "$tree" show --no-patch --format=%B "$1"
}

changed_lines() {
	plain_git -C "$tree" show --format= "$1" | awk -f "$TOOLS/changed.awk"
}

# reworded OLD NEW OURS: print a commit whose message is that of OURS, with what
# mainline changed in its own. The note stays.
reworded() {
	local name email date

	message "$1" >old.message
	message "$2" >new.message
	! cmp -s old.message new.message || { echo "$3" && return; }
	message "$3" | awk -v RS= -v ORS='\n\n' "!/$NOTE/" >ours.message
	plain_git merge-file --theirs {ours,old,new}.message
	IFS=$'\t' read -r name email date < <(
		plain_git -C "$tree" show --no-patch --format='%an%x09%ae%x09%aI' "$2")
	{ cat ours.message && echo && message "$3" | note_of; } | plain_git stripspace |
		GIT_AUTHOR_NAME=$name GIT_AUTHOR_EMAIL=$email GIT_AUTHOR_DATE=$date \
			plain_git -C "$tree" commit-tree "$3^{tree}"
}

# plan_patch SUBJECT: the line for a patch that mainline has now
plan_patch() {
	local was=${former[$1]:-$1} new=${commit_of[new $1]} otherwise=- amended='' message
	local old=${commit_of[old $was]:-} ours=${commit_of[ours $1]:-${commit_of[ours $was]:-}}

	[ -z "$old" ] || amended=$(amendment "$old" "$new")
	if [[ -z $ours && -n ${omitted[$1]:-} ]]; then
		[ -z "$amended" ] || stage "$BASE goes on without '$1', which has changed"
	elif [[ -z $ours$old${taken[$1]:-} ]] && is_tool_feature "$PATCHES/$MAINLINE/${file_of[$1]}"; then
		printf '%s\t%s\n' "$1" "$MAINLINE_ONLY" >>"$state/omitted"
		stage "$BASE goes without '$1', as a new feature of the tool." \
			"To carry it after all: make carry TAKE=${file_of[$1]%%-*}"
	elif [ -z "$ours" ]; then
		echo "$new - $new"
	elif [ -z "$old" ]; then
		[ "$(changed_lines "$new")" = "$(changed_lines "$ours")" ] ||
			stage "$BASE keeps its own '$1' as it is, since FROM has no such patch to compare" \
				"with. It differs from that of $MAINLINE: see make drift"
		echo "$ours - $ours"
	else
		[ "$(changed_lines "$old")" != "$(changed_lines "$ours")" ] || otherwise=$new
		message=$(reworded "$old" "$new" "$ours")
		echo "$message $otherwise $ours $amended"
	fi
}

touched_files {"$old","$PATCHES/$MAINLINE","$SERIES"}/*.patch >files
echo .gitattributes >>files # for the same hunk headers as from make refresh
sparse_base "$model" mainline <files
sparse_base "$source" "$tree" <files
BASE=$MAINLINE KERNEL_SRC='' load old mainline "$old"
BASE=$MAINLINE KERNEL_SRC='' load new mainline "$PATCHES/$MAINLINE"
load ours "$tree" "$SERIES"
plain_git -C "$tree" fetch --quiet --no-tags "$PWD/mainline" 'refs/carry/*:refs/carry/*'
mkdir "$state"

while IFS=$'\t' read -r name _ subject _ was; do
	file_of[$subject]=$name
	[ -z "$was" ] || renamed[$was]=$subject former[$subject]=$was
done < <(pair_lists old.list new.list)

while IFS= read -r subject; do
	taken[$subject]=1
done < <(taken_subjects)

[ ! -e "$SERIES/omitted" ] || while IFS=$'\t' read -r subject why || [ -n "$subject" ]; do
	[[ -n $subject && (-n ${renamed[$subject]:-} || -z ${commit_of[old $subject]:-}) ]] || continue
	subject=${renamed[$subject]:-$subject}
	[ -z "${taken[$subject]:-}" ] || continue
	omitted[$subject]=1
	printf '%s\t%s\n' "$subject" "$why"
done <"$SERIES/omitted" >"$state/omitted"

# A patch that mainline never had follows the nearest one before it that stays in its topic.
while IFS= read -r subject; do
	now=${renamed[$subject]:-$subject} commit=${commit_of[ours $subject]}
	if [ -n "${commit_of[new $now]:-}" ]; then
		[ "${topic_of[new $now]}" != "${topic_of[ours $subject]}" ] || anchor=$now
	elif [ -z "${commit_of[old $subject]:-}" ]; then
		after[$anchor]+="$commit - $commit"$'\n'
	else
		stage "$BASE drops '$subject', as $MAINLINE has"
	fi
done <ours.order

while IFS= read -r subject; do
	if [[ $subject = 'topic '+([0-9]):* ]]; then
		echo "${commit_of[new $subject]} -"
	else
		plan_patch "$subject"
	fi
	printf %s "${after[$subject]:-}"
done <new.order >"$state/todo"

plain_git -C "$tree" checkout --quiet -B carry base
plain_git -C "$tree" update-ref refs/carry/done base
plain_git -C "$tree" config merge.conflictStyle diff3
series_digest "$SERIES" >"$state/digest"
cp -r "$PATCHES/$MAINLINE" "$state/mainline"
