# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
# Sourced after lib.sh, to run suites side by side. Their messages appear at
# once, and their results in order when collect is called.

groups=() names=()
mkfifo "$SCRATCH/tokens"
exec {tokens}<>"$SCRATCH/tokens"
printf "%${JOBS}s" '' >&"$tokens"
trap 'kill -- "${groups[@]/#/-}" 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT

# spawn NAME COMMAND...: in the background, as a process group that ends with this script.
spawn() {
	set -m
	"${@:2}" </dev/null >"$SCRATCH/job-${#groups[@]}" &
	set +m
	groups+=("$!") names+=("$1")
}

holding_token() (
	trap 'printf " " >&"$tokens"' EXIT
	"$@"
)

# queue NAME COMMAND...: a suite that starts once fewer than JOBS of these are running.
queue() {
	read -r -N 1 -u "$tokens"
	spawn "$1" holding_token suite "$@"
}

collect() {
	local job status

	for job in "${!groups[@]}"; do
		status=0
		wait "${groups[job]}" || status=$?
		unset 'groups[job]'
		[ ! -s "$SCRATCH/job-$job" ] || echo "# ${names[job]}" | cat - "$SCRATCH/job-$job"
		[ "$status" = 0 ] || result "$status" "${names[job]}"
	done
}
