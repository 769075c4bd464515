# SPDX-License-Identifier: GPL-2.0
# awk -v last=NUMBER -f page.awk MARKERS PAGE: see posted_page() in topics.sh. What is
# above the first marker goes with the first part.

FILENAME == ARGV[1] { if (NF && $1 <= last + 0) posted[$2]; next }
/^\.\. topic:/ {
	sub(/^\.\. topic:/, "")
	hidden = !($1 in posted)
	any += !hidden
	# A marker ends a paragraph, and leaves one blank line.
	gap = "\n"
	marked = 1
	next
}
hidden || (marked && !NF) { next }
!NF { gap = gap "\n"; next }
{
	text = text (text == "" ? "" : gap) $0 "\n"
	gap = marked = ""
}
END { if (any) printf "%s", text }
