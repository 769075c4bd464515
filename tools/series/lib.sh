# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: GPL-2.0
# Sourced by the scripts that turn a series into commits and back.
# shellcheck source=tools/vm/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../vm/lib.sh"
one_target

SERIES=$TOP/patches/$BASE
OUT=$(user_path "${OUT:-$TOP/out}")

# format_patches TREE FOLDER OPTION...: export the commits since the tag "base",
# with nothing in them that changes when a neighbour does.
format_patches() {
	plain_git -C "$1" format-patch --quiet --zero-commit --no-signature --abbrev=12 \
		-o "$2" "${@:3}" base
}
