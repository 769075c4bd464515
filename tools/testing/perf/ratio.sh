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

# own THREAD STACK CYCLES INSTRUCTIONS [PERIOD]: for fabricate, so many samples of each. The
# cycles come last.
own() {
	local i

	for ((i = 0; i < $4; i++)); do
		echo "${KIND:-own} $1 $2 ${5:-1000} 1"
	done
	for ((i = 0; i < $3; i++)); do
		echo "${KIND:-own} $1 $2 1000 0"
	done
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

# tui TEXT [KEYS TEXT]... -- ARG...: what perf's browser shows, up to the last TEXT. Each
# KEYS is typed once the TEXT before it is there.
tui() {
	python3 - "$PERF" "$@" >screen <<-'END'
		import os, pty, signal, sys
		end = sys.argv.index("--")
		steps, command = [""] + sys.argv[2:end], sys.argv[1:2] + sys.argv[end + 1:]
		pid, fd = pty.fork()
		if not pid:
		    size = dict(LINES="24", COLUMNS=os.environ.get("WIDTH", "100"))
		    os.execvpe(command[0], command, dict(os.environ, TERM="vt100", **size))
		signal.alarm(int(os.environ.get("PATIENCE", "120")))
		for keys, text in zip(steps[::2], steps[1::2]):
		    os.write(fd, keys.encode())
		    screen = b""
		    while text.encode() not in screen:
		        warned = b"Press any key" in screen
		        screen += os.read(fd, 4096)
		        if not warned and b"Press any key" in screen:
		            os.write(fd, b" ")
		    sys.stdout.buffer.write(screen)
		    sys.stdout.flush()
		os.kill(pid, signal.SIGKILL)
	END
	sed 's/\x1b[[(][0-9;?]*[A-Za-z]/ /g' screen | tr -s ' '
}

# browse LAST OPTION...: the text of perf report's browser, once it shows the function LAST.
browse() {
	tui "[.] $1" -- report --tui --kallsyms /dev/null --no-children "${@:2}"
}
