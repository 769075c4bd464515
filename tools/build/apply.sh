#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# apply.sh SOURCE: git am FLAVOUR's series, and print a folder that holds the
# files it changes: those under tools/ in perf/, the others in kernel/.
# PATCHES is a folder to use in place of patches/.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

source=$1 edits=/dev/null
case $FLAVOUR in
patched | mutant) patches=("${PATCHES:-$TOP/patches}/$BASE"/*.patch) ;;&
mutant) edits=$TOP/tools/testing/mutations.sed ;;
stock) patches=() ;;
nocheck)
	patches=("$TOP/tools/testing/nocheck/$BASE"/*.patch)
	[ ${#patches[@]} -gt 0 ] || die "Linux $BASE has no check to delete"
	;;
esac

apply() {
	mkdir "$1/kernel" "$1/perf"
	[ ${#patches[@]} -gt 0 ] || return 0
	stage "applying ${#patches[@]} patches to ${source##*/} with git am"
	sparse_tree "$source" "$1/kernel" "${patches[@]}" </dev/null
	rm -rf "$1/kernel/.git"
	[ "$FLAVOUR" != mutant ] ||
		sed -Ei -f "$edits" "$1"/kernel/{kernel/events/{core.c,handover.[ch]},arch/x86/events/handover.c}
	[ ! -d "$1/kernel/tools" ] || mv "$1/kernel/tools" "$1/perf"
}

cached "series-${source##*/}-$(cat "$edits" "${patches[@]}" | digest)" apply
