# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: GPL-2.0
# Sourced by every script on the host: settings, messages and the cache.
#
# A script that makes something prints its path on stdout, and nothing else.

set -euo pipefail
shopt -s extglob inherit_errexit nullglob
export LC_ALL=C
unset MAKEFLAGS MAKELEVEL MAKEOVERRIDES MFLAGS

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=$TOP/tools/build
VM=$TOP/tools/vm
# The same in this repository and in a kernel tree
SELFTESTS=tools/testing/selftests/perf_events
# A path that the kernel's Makefiles can work with
PLAIN_PATH='^[[:alnum:]/._+@-]+$'

# A suite collects its errors in the file ERRORS.
die() {
	printf 'error: %s\n' "$*" >&2
	[ -z "${ERRORS:-}" ] || printf 'error: %s\n' "$*" >>"$ERRORS"
	exit 1
}

stage() {
	printf '==> %s\n' "$*" >&2
}

# Not every shell expands the tilde in "make NAME=~/path".
user_path() {
	realpath -m -- "${1/#\~\//$HOME/}"
}

bases() {
	find "${PATCHES:-$TOP/patches}/" -mindepth 1 -maxdepth 1 -name '[0-9]*' -type d -printf '%f\n' |
		sort -V | xargs
}

# The newest base, which the others follow
mainline() {
	bases | awk '{ print $NF }'
}

# The bases and architectures that a target covers: all, unless one was named.
chosen_bases() {
	echo "${BASE:-$(bases)}"
}

chosen_arches() {
	echo "${ARCH:-x86_64 arm64}"
}

# The x.y of a kernel tree or tarball
version_of() {
	if [ -d "$1" ]; then
		cat "$1/Makefile"
	else
		tar -xOf "$1" --wildcards --no-wildcards-match-slash --occurrence '*/Makefile'
	fi 2>/dev/null | sed -n 's/^\(VERSION\|PATCHLEVEL\) = //p' | paste -sd.
}

check_settings() {
	local version

	BASE=${BASE:-}
	BASE=${BASE#v}
	BASE=${BASE%.y}
	if [ -n "${KERNEL_SRC:-}" ]; then
		KERNEL_SRC=$(user_path "$KERNEL_SRC")
		[ -e "$KERNEL_SRC" ] || die "KERNEL_SRC: $KERNEL_SRC does not exist"
		if [ "${CHECKED_SRC:-}" != "$KERNEL_SRC" ]; then
			version=$(version_of "$KERNEL_SRC") || true
			[[ $version = *.* ]] ||
				die "KERNEL_SRC: $KERNEL_SRC is not a kernel tree or a tarball of one"
			[ "${BASE:=$version}" = "$version" ] ||
				die "KERNEL_SRC holds Linux $version, but BASE is $BASE"
		fi
		export KERNEL_SRC CHECKED_SRC=$KERNEL_SRC
	fi
	[[ -z $BASE || ($BASE =~ ^[0-9.]+$ && " $(bases) " = *" $BASE "*) ]] ||
		die "unknown base '$BASE': there is a series for each of: $(bases)"
	[[ -z ${TOOL_BASE:-} || ($TOOL_BASE =~ ^[0-9.]+$ && " $(bases) " = *" $TOOL_BASE "*) ]] ||
		die "unknown TOOL_BASE '$TOOL_BASE': there is a perf for each of: $(bases)"

	case ${ARCH:=} in
	'') ;;
	x86_64 | x86-64 | x86 | amd64) ARCH=x86_64 ;;
	arm64 | aarch64) ARCH=arm64 ;;
	*) die "unknown ARCH '$ARCH': use x86_64 or arm64" ;;
	esac

	case ${PMU:=} in
	'') ;;
	intel | intel-v2 | amd | amd-v1 | hybrid)
		[ "${ARCH:=x86_64}" = x86_64 ] ||
			die "PMU=$PMU is for ARCH=x86_64. The $ARCH guest always has its own counters"
		;;
	*) die "unknown PMU '$PMU': use intel, amd or hybrid; or the older intel-v2 or amd-v1" ;;
	esac
	[[ -z ${SKID:-} || ($SKID =~ ^(0|[1-9][0-9]{0,4})$ && $SKID -le 10000) ]] ||
		die "SKID must be 0 to 10000 instructions, not '$SKID'"

	case ${FLAVOUR:=patched} in
	patched | stock | nocheck | mutant) ;;
	*) die "unknown FLAVOUR '$FLAVOUR': use patched, stock, nocheck or mutant" ;;
	esac

	[[ ${JOBS:=$(nproc)} =~ ^[1-9][0-9]*$ ]] || die "JOBS must be a positive number, not '$JOBS'"

	CACHE=$(user_path "${CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-inherit}")
	[[ $CACHE =~ $PLAIN_PATH ]] ||
		die "Kbuild cannot build in '$CACHE':" \
			"set CACHE to a path without spaces or special characters"
	mkdir -p "$CACHE"
	export BASE ARCH PMU FLAVOUR JOBS CACHE
}

# Settle on one base and one architecture.
one_target() {
	: "${BASE:=6.12}" "${ARCH:=x86_64}"
	case $ARCH in
	x86_64) CPU=x86_64 DEB_ARCH=amd64 ;;
	arm64) CPU=aarch64 DEB_ARCH=arm64 ;;
	esac
	TRIPLET=$CPU-linux-gnu
}

digest() {
	sha256sum | cut -c1-16
}

# Digest of the names and contents of the files under some folders
digest_dirs() {
	local dir

	for dir; do
		[ ! -d "$dir" ] || (cd "$dir" && find . -type f -print0 | sort -z | xargs -0r sha256sum)
	done | digest
}

# Hold a lock until the calling (sub)shell ends.
lock() {
	local fd

	mkdir -p "$CACHE/locks"
	exec {fd}>"$CACHE/locks/$1"
	flock -n "$fd" || {
		stage "waiting for another build of $1"
		flock "$fd"
	}
}

# cached NAME FUNCTION: print the folder NAME, which FUNCTION fills if it is
# new. It gets its name only when complete, so an interrupted run leaves none.
cached() (
	dir=$CACHE/out/$1
	if [ ! -d "$dir" ]; then
		lock "$1"
		if [ ! -d "$dir" ]; then
			rm -rf "$dir.part"
			mkdir -p "$dir.part"
			"$2" "$dir.part" >&2
			mv "$dir.part" "$dir"
		fi
	fi
	echo "$dir"
)

# progress NAME: say how far the output on stdin has got. A terminal has one line
# that is rewritten each second; a log gets a new one each half minute.
progress() {
	local line last='' lines=0 start=$SECONDS shown=0 every=30 format='%.79s\n'

	[ ! -t 2 ] || every=1 format='\r%.79s\e[K'
	while read -r -t 1 line || (($? > 128)); do
		[ -z "$line" ] || last=$line lines=$((lines + 1))
		((SECONDS - start >= shown + every)) || continue
		shown=$((SECONDS - start))
		# shellcheck disable=SC2059
		printf "$format" "    $1: $shown s, step $lines: ${last##*[ /]}" >&2
	done
	[[ $shown = 0 || ! -t 2 ]] || printf '\r\e[K' >&2
}

# logged NAME COMMAND...: keep the output, show progress, and show its end on failure.
logged() {
	local log=$CACHE/logs/$1.log

	mkdir -p "$CACHE/logs"
	"${@:2}" 2>&1 </dev/null | tee "$log" | progress "$1" && return
	tail -n 40 "$log" >&2
	printf 'error: %s failed; the whole log is %s\n' "$1" "$log" >&2
	return 1
}

# Run a compiler or make without our settings, some of which Kbuild reads too.
clean_env() {
	env -i PATH="$PATH" HOME="$HOME" LC_ALL=C CCACHE_DIR="$CACHE/ccache" CCACHE_DEPEND=1 \
		KBUILD_BUILD_USER=builder KBUILD_BUILD_HOST=guest "$@"
}

# make_selftests SOURCE OUTPUT ARG...: run the selftests' Makefile against the tree SOURCE.
make_selftests() {
	clean_env make -s -j"$JOBS" -C "$TOP/$SELFTESTS" KSELFTEST_DIR="$1/${SELFTESTS%/*}" \
		OUTPUT="$2" "${@:3}"
}

# incremental DIR COMMAND...: build in DIR, which outlives the run. A build
# that was killed may have left half an object file, so the next starts afresh.
incremental() {
	local status=0

	[ ! -e "$1/.building" ] || rm -rf "$1"
	mkdir -p "$1"
	touch "$1/.building"
	"${@:2}" || status=$?
	rm "$1/.building"
	return "$status"
}

# git, unaffected by the user's settings
plain_git() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
		git -c user.name=builder -c user.email=builder@localhost -c gc.auto=0 "$@"
}

# apply_series TREE PATCH...
apply_series() {
	plain_git -C "$1" am --quiet "${@:2}" >&2 && return
	die "this patch does not apply to Linux $BASE${KERNEL_SRC:+ from $KERNEL_SRC}:" \
		"$(head -n 1 "$1/.git/rebase-apply/final-commit")"
}

# touched_files PATCH...
touched_files() {
	sed -n 's,^diff --git a/\([^ ]*\) .*,\1,p' "$@"
}

# sparse_base SOURCE TREE: make TREE a git repository of just the files named
# on stdin, with the tag "base".
sparse_base() {
	rsync -lp --files-from=- --ignore-missing-args "$1" "$2"
	plain_git -C "$2" init --quiet
	plain_git -C "$2" add --force .
	plain_git -C "$2" commit --quiet -m base
	plain_git -C "$2" tag base
}

# sparse_tree SOURCE TREE PATCH...: also of the files that the patches touch,
# and with the patches applied.
sparse_tree() {
	{ cat && touched_files "${@:3}"; } | sparse_base "$1" "$2"
	apply_series "$2" "${@:3}"
}

# A folder in $SCRATCH, removed when the script ends
make_scratch() {
	mkdir -p "$CACHE/tmp"
	SCRATCH=$(mktemp -d -p "$CACHE/tmp")
	trap 'rm -rf "$SCRATCH"' EXIT
}

check_settings
