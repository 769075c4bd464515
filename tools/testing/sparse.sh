#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sparse.sh FILE...: fail on what sparse says about these C programs of the guest
# and their headers, but for the headers of the system and of BASE's tree.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/../build/lib.sh"

source=$("$BUILD/source.sh")
status=0

# kselftest_harness.h defines a fixture's two functions without declaring them.
ours() {
	awk -v tree="$source/" '/:[0-9]+:[0-9]+: (warning|error): / && index($0, tree) != 1 &&
		!/^\/usr\// && !/symbol .[a-z_]+_(setup|teardown). was not declared/'
}

for file; do
	output=$(cgcc -no-compile -I"$TOP/$SELFTESTS" -I"$source/${SELFTESTS%/*}" "$file" 2>&1) ||
		die "sparse cannot check $file: $output"
	! ours <<<"$output" | grep . || status=1
done
exit "$status"
