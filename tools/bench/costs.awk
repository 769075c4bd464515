# SPDX-License-Identifier: GPL-2.0
# awk -v peer=stock-BASE -f costs.awk stock-BASE... patched-BASE...: the table of what
# costs.sh printed on each kernel. The files are named for the kernels. Fails if a
# switch with a group of 4 costs more than its share of the peer's, or has no figure.

function ratio(a, b) {
	return a + 0 > 0 && b + 0 > 0 ? sprintf("%.3f", a / b) : "-"
}

BEGIN {
	FS = "|"
	share["switch, added, group of 4, cycles"] = 1 / 4
	share["switch, added, group of 4, page-faults"] = 1 / 6
	share["switch, added, group of 4, cpu-clock"] = 1 / 6
}

{
	label[FNR] = $1
	figure[FILENAME, FNR] = $2
}

END {
	for (row = 0; row <= FNR; row++) {
		flag = ""
		printf "%-52s", label[row]
		for (i = 1; i < ARGC; i++) {
			name = stock = ARGV[i]
			sub(/-/, " ", name)
			printf " %12s", row ? figure[ARGV[i], row] : name
			if (!sub(/^patched/, "stock", stock))
				continue
			if (label[row] !~ /no events|inherit alone/)
				stock = peer
			value = row ? ratio(figure[ARGV[i], row], figure[stock, row]) : "ratio"
			printf " %6s", value
			if (label[row] in share && (value == "-" || value + 0 > share[label[row]]))
				failed = flag = " OVER"
		}
		print flag
	}
	exit failed != ""
}
