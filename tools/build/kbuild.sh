# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# Sourced by the scripts that run Kbuild, from the top of a work tree.

# kbuild OBJECTS ARG...: with OBJECTS just below the source, Kbuild's paths are
# relative and ccache can share object files between trees.
kbuild() {
	clean_env make -j"$JOBS" ARCH="$ARCH" CROSS_COMPILE="$TRIPLET-" CC="ccache $TRIPLET-gcc" \
		HOSTCC="ccache gcc" O="$1" "${@:2}"
}

# configure OBJECTS FRAGMENT...: tinyconfig plus the fragments, the last winning
configure() {
	cat "${@:2}" | cmp -s - "$1/fragments" && return
	kbuild "$1" tinyconfig &&
		cat "${@:2}" >>"$1/.config" &&
		kbuild "$1" olddefconfig &&
		cat "${@:2}" >"$1/fragments"
}
