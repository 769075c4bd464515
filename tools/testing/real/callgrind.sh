#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print a folder with PROGRAM.branches for each real program: "SYMBOL BRANCHES INSTRUCTIONS".
# This runs the guest's x86-64 programs here, as callgrind would take minutes in a guest.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../../build/lib.sh"
[ "$(uname -m)" = x86_64 ] || die "callgrind needs an x86-64 machine for the guest's programs"

ROOT=$("$BUILD/sysroot.sh")/sysroot
folders=$("$BUILD/programs.sh" real)/usr/local/bin:$("$BUILD/programs.sh" bench)/usr/local/bin
# shellcheck source=tools/testing/real/programs.sh
. "$TOP/tools/testing/real/programs.sh"

# callgrind says how often each instruction ran, and objdump which are branches, and where.
true_branches() {
	local command binary

	command_of "$1"
	binary=$(PATH=$folders command -v "$1")
	valgrind -q --tool=callgrind \
		--callgrind-out-file="$SCRATCH/profile" --dump-instr=yes --dump-line=no \
		--compress-pos=no --compress-strings=no "$binary" "${command[@]:1}"
	objdump -d --no-show-raw-insn "$binary" | awk -v object="ob=$binary" '
		NR == FNR && /^[0-9a-f]+ <.*>:$/ { name = substr($2, 2, length($2) - 3) }
		NR == FNR && $1 ~ /:$/ {
			at = "0x" substr($1, 1, length($1) - 1)
			owner[at] = name
			branch[at] = /\t(bnd |notrack |repz )?(j[a-z]+|call|ret|loop[a-z]*)( |$)/
			if (/\trep /)
				string[at] = last
			last = at
		}
		NR == FNR { next }
		/^ob=/ { ours = $0 == object }
		/^calls=/ { getline; next }
		ours && /^0x/ { ran[$1] += $2 }
		END {
			# A string instruction retires as often as the one before it.
			for (at in ran) {
				n = at in string ? (string[at] in ran ? ran[string[at]] : 0) : ran[at]
				all[owner[at]] += n
				branches[owner[at]] += n * branch[at]
			}
			for (name in all)
				printf "%s %.0f %.0f\n", name, branches[name], all[name]
		}' - "$SCRATCH/profile"
}

build() {
	local name

	stage "counting the branches of real programs with callgrind"
	make_scratch
	for name in "${PROGRAM_NAMES[@]}"; do
		true_branches "$name" >"$1/$name.branches"
	done
}

cached "callgrind-$({ echo "$folders" && cat "$0"; } | digest)" build
