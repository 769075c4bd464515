#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# apt.sh get|cache ARGS...: apt for ARCH, with the machine's sources but a
# state of its own in which nothing is installed. It needs no privilege.
# shellcheck source=tools/vm/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

state=$CACHE/apt/$DEB_ARCH
answer=$state/answers/$(digest <<<"$*")

fresh() {
	[ -n "$(find "$state" -maxdepth 1 -name updated -mtime -1)" ]
}

mkdir -p "$state"/{lists/partial,archives/partial,answers}
# A question has the same answer until the lists are next read, a day later.
fresh && [ "$answer" -nt "$state/updated" ] && exec cat "$answer"
lock "apt-$DEB_ARCH"

# The machine's hooks would act on the machine's own state.
cat >"$state/apt.conf" <<EOF
#clear APT::Update;
#clear DPkg;
#clear APT::Architectures;
APT::Architecture "$DEB_ARCH";
APT::Architectures { "$DEB_ARCH"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Debug::NoLocking "true";
Dir::State "$state";
Dir::State::status "/dev/null";
Dir::Cache "$state";
Dir::Cache::pkgcache "pkgcache.bin";
EOF

if ! fresh; then
	stage "reading Debian's package lists for $DEB_ARCH"
	apt-get -c "$state/apt.conf" -qq update >&2 || stage "some lists could not be updated"
	! compgen -G "$state/lists/*Packages*" >/dev/null || touch "$state/updated"
fi
[[ $1 = cache || $* = *--print-uris* ]] || exec apt-get -c "$state/apt.conf" "${@:2}"
"apt-$1" -c "$state/apt.conf" "${@:2}" >"$answer.part"
mv "$answer.part" "$answer"
cat "$answer"
