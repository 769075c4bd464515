#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build the patched perf against this machine's libraries, and install it in PREFIX.
# shellcheck source=tools/series/lib.sh
. "$(dirname "$0")/lib.sh"

prefix=$(user_path "${PREFIX:-$HOME/.local}")
[[ $prefix =~ $PLAIN_PATH ]] ||
	die "perf cannot be installed in '$prefix': PREFIX must have no spaces or special characters"
{ mkdir -p "$prefix" && [ -w "$prefix" ]; } || die "PREFIX: cannot write to $prefix"

source=$("$BUILD/source.sh")
changes=$("$BUILD/apply.sh" "$source")/perf
name=install-${source##*/}
lock "$name"
cd "$("$BUILD/worktree.sh" "$source" "$changes" "$name")"

stage "building the patched $BASE perf for this machine"
incremental build logged "install-perf-$BASE" clean_env make -C tools/perf -f Makefile.perf \
	-j"$JOBS" O="$PWD/build" CC="ccache gcc" PYTHON=python3 WERROR=0 NO_RUST=1 prefix="$prefix" install
echo "$prefix/bin/perf"
