# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the tests of --ratio.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"
trap 'rm -rf "$WORK" /tmp/perf-$$.map' EXIT

# report NAME OPTION...
report() {
	"$PERF" report -i "$1.data" --stdio --kallsyms /dev/null -g none --no-children "${@:2}"
}

rows() {
	report "$@" -q | squeeze
}

# Leave the ratios, the counts and the keys, with single spaces.
squeeze() {
	sed 's/\[\.\] \(fn_\)\?//; s/[-+]\?[0-9.]*%//g' | awk 'NF { $1 = $1; print }'
}

# within INTERVAL NUMBER: the first is written as by perf, LOW..HIGH.
within() {
	awk -v low="${1%..*}" -v high="${1#*..}" -v number="$2" 'BEGIN {
		exit !(low ~ /^[0-9]/ && number ~ /^[0-9]/ && low <= number + 0 &&
		       (high == "inf" || number + 0 <= high + 0))
	}' && return
	echo "'$2' is not within '$1'" >&2
	return 1
}

# browse LAST OPTION...: the text of perf report's browser, once it shows the function LAST.
browse() {
	python3 - "$1" "$PERF" report --tui --kallsyms /dev/null --no-children "${@:2}" \
		>screen <<-'END'
		import os, pty, signal, sys
		pid, fd = pty.fork()
		if not pid:
		    os.execvpe(sys.argv[2], sys.argv[2:], dict(os.environ, TERM="vt100", LINES="24", COLUMNS="100"))
		signal.alarm(120)
		screen = b""
		while b"[.] " + sys.argv[1].encode() not in screen:
		    warned = b"Press any key" in screen
		    screen += os.read(fd, 4096)
		    if not warned and b"Press any key" in screen:
		        os.write(fd, b" ")
		os.kill(pid, signal.SIGKILL)
		sys.stdout.buffer.write(screen)
	END
	sed 's/\x1b[[(][0-9;?]*[A-Za-z]/ /g' screen | tr -s ' '
}
