#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# recheck.sh COMPILER ARG...: ccache, for a build whose result is linked and never run.
# With RECHECK=1, a C file that is rebuilt only because a header has changed is checked
# for errors, which takes less than half as long, and its last object is linked again.

[[ $# -ge 5 && ${*: -4:2} = '-c -o' && ${*: -1} = *.c ]] || exec ccache "$@"
object=${*: -2:1} source=${*: -1}

if [[ ${RECHECK:-} = 1 && $object.kept -nt $source ]]; then
	"$@" -fsyntax-only && exec cp "$object.kept" "$object"
else
	# Kbuild edits the object in place.
	ccache "$@" && exec cp "$object" "$object.kept"
fi
