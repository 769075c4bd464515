#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# drift.sh [--check]: show how each backport differs from mainline's series, and
# then the faults: the differences that no note explains, and the notes that
# explain nothing. With --check, print only the faults, and fail if there is one.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"

chosen=$(chosen_topics)
any=$(any_topic)
make_scratch
cd "$SCRATCH"
touch faults
exec 3>&1
[ "${1:-}" != --check ] || exec >/dev/null

# The name of a patch's file by "BASE SUBJECT", and why a base lacks a patch
declare -A file omitted

# elsewhere NAME: that patch is not in TOPIC.
elsewhere() {
	[[ -n ${TOPIC:-} && $1 = @($any) && $1 != @($(topic_pattern "$chosen")) ]]
}

# fault BASE NAME TEXT...
fault() {
	elsewhere "$2" || echo "patches/$1/$2: ${*:3}" >>faults
}

# show KIND NAME SUBJECT NOTE
show() {
	! elsewhere "$2" || return 0
	printf '\n%-8s%s %s\n' "$1" "${2%%-*}" "$3"
	printf '%s\n' "${4:-(no note)}" | sed 's/^/        /'
}

# Write BASE/NAME.{lines,note} for each patch, and the subjects in BASE/order.
read_series() {
	local patch name subject

	mkdir "$1"
	for patch in "$PATCHES/$1"/*.patch; do
		name=${patch##*/}
		subject=$(split_patch "$patch" "$1/$name")
		[ -n "$subject" ] || die "patches/$1/$name has no subject"
		awk -f "$TOOLS/changed.awk" "$1/$name.diff" >"$1/$name.lines"
		note_of <"$1/$name.message" >"$1/$name.note"
		[[ $name = @($any) ]] || fault "$1" "$name" "its number is in no topic"
		if [ -n "${file[$1 $subject]:-}" ]; then
			fault "$1" "$name" "has the same subject as ${file[$1 $subject]}"
			continue
		fi
		file[$1 $subject]=$name
		echo "$subject"
	done >"$1/order"
}

read_omitted() {
	local subject why name

	omitted=()
	[ -e "$PATCHES/$1/omitted" ] || return 0
	while IFS=$'\t' read -r subject why || [ -n "$subject" ]; do
		[ -n "$subject" ] || continue
		name=${file[$MAINLINE $subject]:-}
		! elsewhere "$name" || continue
		if [ -z "$why" ]; then
			fault "$1" omitted "no tab and reason after '$subject'"
		elif [ -z "$name" ]; then
			fault "$1" omitted "stale: $MAINLINE has no '$subject'"
		elif [ -n "${file[$1 $subject]:-}" ]; then
			fault "$1" omitted "stale: $1 does have '$subject'"
		elif [ "$why" = "$MAINLINE_ONLY" ] && ! is_tool_feature "$PATCHES/$MAINLINE/$name"; then
			fault "$1" omitted "'$subject' is a fix or changes the kernel, so it cannot be" \
				"$MAINLINE_ONLY: make carry TAKE=${name%%-*}"
		fi
		omitted[$subject]=$why
	done <"$PATCHES/$1/omitted"
}

# compare_patch BASE SUBJECT
compare_patch() {
	local name=${file[$1 $2]} model=${file[$MAINLINE $2]:-} note

	note=$(<"$1/$name.note")
	! grep -P "^\[(?!\Q$1\E: )[0-9.]+: " "$1/$name.note" >/dev/null ||
		fault "$1" "$name" "has another base's note"
	[[ -z $model || $name = "$model" ]] ||
		fault "$1" "$name" "is ${model%%-*} on $MAINLINE, or named otherwise: make renumber"

	if [ -z "$model" ]; then
		show extra "$name" "$2" "$note"
		[ -n "$note" ] || fault "$1" "$name" "is not in $MAINLINE, and has no note [$1: why]"
	elif cmp -s "$MAINLINE/$model.lines" "$1/$name.lines"; then
		[ -z "$note" ] || fault "$1" "$name" "stale note: it changes the same lines as on $MAINLINE"
	else
		show differs "$name" "$2" "$note"
		elsewhere "$name" ||
			diff -U2 -F '^in ' "$MAINLINE/$model.lines" "$1/$name.lines" |
			sed '1,2d; s/^@@ .* @@/@@/' || true
		[ -n "$note" ] ||
			fault "$1" "$name" "changes other lines than on $MAINLINE, and has no note [$1: why]"
	fi
}

# compare_order BASE OTHER: the patches that both have
compare_order() {
	local subject

	diff <(grep -xFf "$1/order" "$2/order") <(grep -xFf "$2/order" "$1/order") >moved || true
	while IFS= read -r subject; do
		fault "$1" "${file[$1 $subject]}" "is in another order than on $2"
	done < <(sed -n 's/^> //p' moved)
}

compare_series() {
	local subject name

	echo "=== $1 against $MAINLINE (first column: - only on $MAINLINE, + only on $1)"
	read_omitted "$1"
	while IFS= read -r subject; do
		[ -z "${file[$1 $subject]:-}" ] || continue
		name=${file[$MAINLINE $subject]}
		show missing "$name" "$subject" "${omitted[$subject]:-}"
		[ -n "${omitted[$subject]:-}" ] ||
			fault "$1" "$name" "is missing, and has no line in patches/$1/omitted"
	done <"$MAINLINE/order"
	while IFS= read -r subject; do
		compare_patch "$1" "$subject"
	done <"$1/order"
	compare_order "$1" "$MAINLINE"
	echo
}

# compare_extras BASE OTHER: the patches that two backports have and mainline has not
compare_extras() {
	local subject name

	while IFS= read -r subject; do
		name=${file[$2 $subject]:-}
		[[ -n ${file[$MAINLINE $subject]:-} || -z $name || $name = "${file[$1 $subject]}" ]] ||
			fault "$1" "${file[$1 $subject]}" "is ${name%%-*} on $2, or named otherwise: make renumber"
	done <"$1/order"
}

read_series "$MAINLINE"
for note in "$MAINLINE"/*.note; do
	[ ! -s "$note" ] || fault "$MAINLINE" "$(basename "$note" .note)" "has a backport's note"
done
compared=()
for base in $(chosen_backports); do
	read_series "$base"
	compare_series "$base"
	for other in "${compared[@]}"; do
		compare_extras "$base" "$other"
	done
	compared+=("$base")
done

echo "=== faults, which fail make lint: $(wc -l <faults)"
cat faults >&3
[[ ${1:-} != --check || ! -s faults ]]
