# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# Sourced by the scripts that turn a series into commits and back. In a tree, an
# empty commit "topic N: name" starts each topic.

# import_series TREE FOLDER
import_series() {
	local topic patch patches any

	any=$(any_topic)
	for patch in "$2"/*.patch; do
		[[ ${patch##*/} = @($any) ]] || die "$patch: its number is in no topic"
	done
	for topic in $(topics); do
		plain_git -C "$1" commit --quiet --allow-empty -m "topic ${topic/-/: }"
		mapfile -t patches < <(topic_patches "$2" "$topic")
		[ ${#patches[@]} = 0 ] || apply_series "$1" "${patches[@]}"
	done
}

# checkout_changed TREE COMMIT OTHER FOLDER: the files of COMMIT that differ in OTHER
checkout_changed() {
	local file

	mkdir "$4"
	while IFS= read -rd '' file; do
		mkdir -p "$(dirname "$4/$file")"
		plain_git -C "$1" cat-file blob "$2:$file" >"$4/$file"
	done < <(plain_git -C "$1" diff -z --name-only --no-renames --diff-filter=d "$3" "$2")
}

# makes_commit TREE COMMIT PATCH: do both git and patch turn its parent into it?
makes_commit() (
	make_scratch
	checkout_changed "$1" "$2" "$2^" "$SCRATCH/wanted"
	checkout_changed "$1" "$2^" "$2" "$SCRATCH/git"
	cp -r "$SCRATCH"/{git,patch}
	GIT_DIR=none plain_git -C "$SCRATCH/git" apply <"$3" &&
		patch --force --fuzz=0 --no-backup-if-mismatch -p1 -d "$SCRATCH/patch" <"$3" &&
		diff -r "$SCRATCH"/{wanted,git} && diff -r "$SCRATCH"/{wanted,patch}
) &>/dev/null

# settle TREE FOLDER COMMIT...: take out of the COMMITs' patches whatever would change
# without meaning. A hunk keeps its line numbers unless EXACT is set, or it would
# then be applied in the wrong place.
settle() {
	local patch commits=("${@:3}") unstable=$SERIES/unstable

	[ -e "$unstable" ] || unstable=/dev/null
	for patch in "$2"/*.patch; do
		awk -f "$TOOLS/trim.awk" "$unstable" "$patch" | awk -f "$TOOLS/bare.awk" >"$patch.bare"
		mv "$patch.bare" "$patch"
	done
	[ "${EXACT:-0}" = 0 ] || return 0

	awk -f "$TOOLS/keep-numbers.awk" "$SERIES"/*.patch new=1 "$2"/*.patch
	for patch in "$2"/*.patch; do
		if ! cmp -s "$patch"{,.kept} && makes_commit "$1" "${commits[0]}" "$patch.kept"; then
			mv "$patch"{.kept,}
		fi
		rm -f "$patch.kept"
		commits=("${commits[@]:1}")
	done
}

# export_series TREE FOLDER: write the commits above the tag "base", numbered by
# topic. Where no topic has been started, a commit is in that of its patch in
# BASE's series, or else in that of the commit before it.
export_series() {
	local commit subject name topic=1 number=100 started='' commits=()
	local -A known

	while IFS=$'\t' read -r name _ subject; do
		known[$subject]=$((10#${name:0:2}))
	done < <(list_series "$SERIES")
	[ -z "$(plain_git -C "$1" rev-list --merges base..)" ] || die "$1 has a merge above the tag base"

	mkdir -p "$2"
	while read -r commit subject; do
		[[ $subject != @(fixup|squash|amend)!* ]] ||
			die "'$subject' is not folded in yet: git rebase -i --autosquash base"
		if [[ $subject =~ ^topic\ ([0-9]+)(:|$) ]]; then
			topic=${BASH_REMATCH[1]} started=1
			grep -q "^$topic-" <<<"$(topics)" || die "'$subject' has no cover letter in patches/topics"
			plain_git -C "$1" diff --quiet "$commit^" "$commit" ||
				die "'$subject' only starts a topic, and the changes in it would be lost"
			continue
		fi
		! plain_git -C "$1" diff --quiet "$commit^" "$commit" || die "'$subject' changes nothing"
		[ -n "$started" ] || topic=${known[$subject]:-$topic}
		((topic >= number / 100)) ||
			die "'$subject' is in topic $topic, but comes after topic $((number / 100))"
		((number = topic > number / 100 ? topic * 100 + 1 : number + 1))
		((number % 100)) || die "topic $topic has more than 99 patches"
		format_patches "$1" "$2" --no-numbered --start-number="$number" -1 "$commit"
		commits+=("$commit")
	done < <(plain_git -C "$1" log --reverse --format='%H %s' base..)
	((number > 100)) || die "$1 has no commit above the tag base"
	settle "$1" "$2" "${commits[@]}"
}

# series_digest FOLDER: of the patches and their topics, whatever their files are called
series_digest() {
	local patch name

	for patch in "$1"/*.patch; do
		name=${patch##*/}
		printf '%s\n' "${name:0:2}" "$(<"$patch")"
	done | digest
}
