# SPDX-License-Identifier: GPL-2.0
# awk -f calls.awk STOCK PATCHED: the table of what calls.sh printed on two kernels.
# Fails if a call on plain events is over the target, or has no figure on either.

function row(call, threads, a, b, ratio, flag) {
	printf "%-36s %7s %11s %11s %8s%s\n", call, threads, a, b, ratio, flag
}

BEGIN {
	FS = "|"
	percent = 5
	suffix["read"] = ", SAMPLE_READ"
	suffix["stat"] = ", inherit_stat"
	row("", "threads", "stock", "patched", "ratio")
}

{
	key = $1 FS $2 FS $3
	if (!(key in seen))
		order[++rows] = key
	seen[key] = 1
	if (FILENAME == ARGV[1])
		stock[key] = $4
	else
		patched[key] = $4
}

END {
	for (i = 1; i <= rows; i++) {
		split(order[i], part)
		a = stock[order[i]]
		b = patched[order[i]]
		known = a + 0 > 0 && b + 0 > 0
		if (part[1] != "plain")
			flag = "  no target"
		else if (!known)
			flag = "  MISSING"
		else
			flag = 100 * b > (100 + percent) * a ? "  OVER" : ""
		judged += part[1] == "plain"
		bad += flag ~ /MISSING|OVER/
		row(part[3] suffix[part[1]], part[2], a, b, known ? sprintf("%.3f", b / a) : "-", flag)
	}
	printf "%d of %d calls on plain events cost at most %d%% more than on the stock kernel.\n",
		judged - bad, judged, percent
	exit !judged || bad
}
