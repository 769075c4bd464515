#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# releases.sh [own]: print the versions of BASE that RELEASE can name, newest
# first: those in Debian's bookworm and trixie suites, with their security
# updates and backports. With "own", those in the machine's apt sources, but for
# backports, which come and go.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

export ARCH=x86_64 ALL_SUITES=1 # the package is the same for all
[ "${1:-}" != own ] || ALL_SUITES=''
# apt takes a name that it does not know for a pattern, and 6.1 would match 6.12.
"$BUILD/apt.sh" cache -q madison "linux-source-$BASE" |
	awk -v name="linux-source-$BASE" -v all="$ALL_SUITES" \
		'$1 == name && / Packages$/ && (all || !/-backports\//) && !seen[$3]++ { print $3 }'
