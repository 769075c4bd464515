#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# apt.sh get|cache ARGS...: apt for ARCH, with the machine's sources but a
# state of its own in which nothing is installed. It needs no privilege. With
# ALL_SUITES=1 the sources are the suites that have a base, on the machine's mirrors.
# With SOURCES=1 they are bookworm's source packages.
# shellcheck source=tools/build/lib.sh
. "$(dirname "$0")/lib.sh"
one_target

name=$DEB_ARCH${ALL_SUITES:+-suites}${SOURCES:+-sources}
own_list=${ALL_SUITES:-}${SOURCES:-}
state=$CACHE/apt/$name
answer=$state/answers/$(digest <<<"$*")

fresh() {
	[ -n "$(find "$state" -maxdepth 1 -name updated -mtime -1)" ]
}

# mirror LABEL: where the machine gets that archive from, if it does
mirror() {
	# shellcheck disable=SC2016  # for apt
	ALL_SUITES='' SOURCES='' "$0" get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n '1s,/$,,p'
}

all_suites() {
	local main security suite
	local deb="deb${SOURCES:+-src} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"

	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	for suite in ${main:+bookworm ${ALL_SUITES:+trixie}}; do
		echo "$deb $main $suite main"
		[ -n "${SOURCES:-}" ] || echo "$deb $main $suite-backports main"
		echo "$deb ${security:-$main-security} $suite-security main"
	done
}

mkdir -p "$state"/{lists/partial,archives/partial,answers}
# A question has the same answer until the lists are next read, a day later.
fresh && [ "$answer" -nt "$state/updated" ] && exec cat "$answer"
lock "apt-$name"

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
[ -z "$own_list" ] || cat >>"$state/apt.conf" <<EOF
#clear APT::Default-Release;
Dir::Etc::SourceList "$state/sources.list";
Dir::Etc::SourceParts "/dev/null";
EOF

if ! fresh; then
	[ -z "$own_list" ] || all_suites >"$state/sources.list"
	stage "reading Debian's package lists for $name"
	apt-get -c "$state/apt.conf" -qq update >&2 || stage "some lists could not be updated"
	! compgen -G "$state/lists/*@(Packages|Sources)*" >/dev/null || touch "$state/updated"
fi
[[ $1 = cache || $* = *--print-uris* ]] || exec apt-get -c "$state/apt.conf" "${@:2}"
"apt-$1" -c "$state/apt.conf" "${@:2}" >"$answer.part"
mv "$answer.part" "$answer"
cat "$answer"
