#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Write the series as it would be posted, to OUT/mbox-BASE: the cover letter,
# the patches, then the selftests and the documentation as patches to the tree.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"

source=$("$BUILD/source.sh")
selftests=tools/testing/selftests/perf_events
docs=Documentation/admin-guide/perf-inherit
patches=("$SERIES"/*.patch)
author=$(sed -n 's/^From: //p;T;q' "${patches[0]}")
make_scratch
cd "$SCRATCH"

# commit SUBJECT BODY
commit() {
	plain_git add --force .
	plain_git commit --quiet --author="$author" -m "$1" -m "$(fmt -w 73 <<<"$2")"
}

stage "applying the series, the selftests and the documentation to ${source##*/}"
sparse_tree "$source" . "${patches[@]}" <<EOF
tools/testing/selftests/Makefile
$selftests/.gitignore
$selftests/Makefile
$selftests/config
Documentation/admin-guide/index.rst
EOF

if ! grep -qx 'TARGETS += perf_events' tools/testing/selftests/Makefile; then
	sed -i '/^TARGETS += pidfd$/i TARGETS += perf_events' tools/testing/selftests/Makefile
	commit "selftests: Run the perf_events tests with the rest" \
		"The directory is missing from TARGETS, so its tests are only built when asked for by name."
fi

cp "$TOP/$selftests"/lib_*.[ch] "$selftests"
printf 'CONFIG_%s=y\n' CHECKPOINT_RESTORE FTRACE_SYSCALLS HOTPLUG_CPU PID_NS >>"$selftests/config"
cat >>"$selftests/Makefile" <<'EOF'

$(filter $(OUTPUT)/inherit_%,$(TEST_GEN_PROGS)): $(wildcard lib_*.c)
EOF
# shellcheck disable=SC2016  # for make
sed -i '/^include \.\.\/lib\.mk/i LOCAL_HDRS += $(wildcard lib_*.h)' "$selftests/Makefile"
commit "selftests/perf_events: Add helpers for testing inherited events" \
	"The tests that follow start threads that take a known number of page faults, read the ring
buffers themselves and check every record. Keep what they share in one place."

for file in "$TOP/$selftests"/inherit_*.c; do
	name=$(basename "$file" .c)
	cp "$file" "$selftests"
	echo "$name" >>"$selftests/.gitignore"
	sed -i "/^LOCAL_HDRS/i TEST_GEN_PROGS += $name" "$selftests/Makefile"
	# The comment on a test's second line says what it is about.
	commit "selftests/perf_events: Add $name" "$(sed -n '2s,^/\* \(.*\) \*/$,\1,p' "$file")"
done

mkdir "$docs"
cp "$TOP"/Documentation/*.rst "$docs"
sed -i '/^   perf-security$/i \   perf-inherit/index' Documentation/admin-guide/index.rst
commit "Documentation: Describe leader sampling on inherited events" \
	"Cover its use, the ABI with proposed wording for perf_event_open(2), the invariants of the
fast context switch, what it costs and how it is tested."

email=${author#*<}
GIT_COMMITTER_NAME=${author% <*} GIT_COMMITTER_EMAIL=${email%>} \
	format_patches . "$SCRATCH/.mbox" --cover-letter --subject-prefix="PATCH $BASE"
cover=.mbox/0000-cover-letter.patch
tail -n +3 "$TOP/patches/cover-letter.txt" >.blurb
sed -i -e "s/\*\*\* SUBJECT HERE \*\*\*/$(head -n 1 "$TOP/patches/cover-letter.txt")/" \
	-e '/\*\*\* BLURB HERE \*\*\*/{r .blurb' -e 'd}' "$cover"

mkdir -p "$OUT"
[ ! -e "$OUT/mbox-$BASE" ] || stage "keeping the earlier mbox-$BASE as a numbered backup"
mv -T --backup=numbered .mbox "$OUT/mbox-$BASE"
echo "$OUT/mbox-$BASE"
