# SPDX-License-Identifier: GPL-2.0
# awk -f keep-numbers.awk OLD-PATCH... new=1 PATCH...: write each PATCH to PATCH.kept,
# where a hunk that the old series has too keeps the line numbers that it had there.
# git am and patch look for a hunk's text around its number, so that need only be near.

BEGIN { NEAR = 100 }

function start(header) {
	return substr(header, 5) + 0
}

function flush(	key, was) {
	if (header == "")
		return
	key = header
	sub(/^@@[^@]*@@/, "", key)
	key = file "\n" key "\n" body
	key = key SUBSEP (++seen[out != "", key])
	if (out == "") {
		old[key] = header
	} else {
		was = key in old ? old[key] : header
		printf "%s\n%s", ((start(was) - start(header)) ^ 2 <= NEAR ^ 2 ? was : header), body >out
	}
	header = body = ""
}

FNR == 1 {
	flush()
	close(out)
	out = new ? FILENAME ".kept" : ""
	file = ""
}
header != "" && /^[-+ \\]/ { body = body $0 "\n"; next }
{ flush() }
/^diff --git / { file = $0 }
file != "" && /^@@ / { header = $0; next }
out != "" { print >out }
END { flush() }
