#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Check the style of everything in the repository, the types of its C, and that
# the backports have not drifted.
# shellcheck source=tools/testing/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tools/series/topics.sh
. "$TOP/tools/series/topics.sh"
cd "$TOP"

# The most lines that a patch may add
MAX_ADDED=600

mapfile -t c_files < <(find tools -name '*.[ch]' | sort)
mapfile -t scripts < <(find .ci tools -type f \( -name '*.sh' -o -name init -o -name run \) | sort)

# The compiler has had them with -Wall -Werror, in building the guest's programs.
sparse_tools() {
	local file programs=()

	# The fuzzer is built inside perf and the counters inside QEMU, and only a guest
	# has the headers of PAPI and of the real programs.
	for file in "${c_files[@]}"; do
		[[ $file != *.c || $file = */@(@(fuzz|clients|pmu|real)/*|xzmt.c) ]] || programs+=("$file")
	done
	BASE=$base "$TESTING/sparse.sh" "${programs[@]}"
}

docs() {
	local page

	for page in Documentation/*.rst; do
		[ "$page" = Documentation/index.rst ] || # Sphinx's toctree
			rst2html --strict "$page" >/dev/null || return
	done
}

# Each marker names a topic, and a page is whole after each thread that adds to it.
posted_docs() {
	local page markers number numbers

	for page in Documentation/!(index).rst; do
		markers=$(page_markers "$page") || return
		mapfile -t numbers < <(grep -o '^[0-9]*' <<<"$markers" | sort -nu)
		for number in "${numbers[@]}"; do
			posted_page "$page" "$number" | rst2html --strict >/dev/null ||
				{ echo "# in $page, as posted with topic $number" && return 1; }
		done
	done
}

# small_enough PATCH...
small_enough() {
	awk -v most="$MAX_ADDED" 'FNR == 1 { in_hunk = 0 }
		/^diff --git / { in_hunk = 0 }
		/^@@ / { in_hunk = 1 }
		in_hunk && /^\+/ { added[FILENAME]++ }
		END {
			for (patch in added) {
				if (added[patch] <= most)
					continue
				print patch ": adds " added[patch] " lines"
				failed = 1
			}
			exit failed
		}' "$@"
}

warnings() {
	! is_due "${MAIN_KERNELS[@]}" || check "no new warning, $BASE $ARCH" "$TESTING/warnings.sh"
}

for base in $(chosen_bases); do
	source=$(BASE=$base "$BUILD/source.sh")
	check "checkpatch, patches/$base" checkpatch --patch "patches/$base"/*.patch
	check "no patch adds over $MAX_ADDED lines, patches/$base" small_enough "patches/$base"/*.patch
done
TOPIC='' check "no drift from mainline's series" "$TOP/tools/series/drift.sh" --check
check "checkpatch, C files" checkpatch --file "${c_files[@]}"
check "sparse, C files" sparse_tools
check shellcheck shellcheck -x "${scripts[@]}"
check reStructuredText docs
check "the pages as they are posted" posted_docs
for_each_target warnings
summary >/dev/null
