# SPDX-License-Identifier: GPL-2.0
# awk -f costs.awk stock-BASE... patched-BASE...: the table of what costs.sh printed
# on each kernel. The files are named for the kernels, and stock-6.12 is among them.

function ratio(a, b) {
	return a + 0 > 0 && b + 0 > 0 ? sprintf("%.3f", a / b) : "-"
}

BEGIN { FS = "|" }

{
	label[FNR] = $1
	figure[FILENAME, FNR] = $2
}

END {
	for (row = 0; row <= FNR; row++) {
		printf "%-52s", label[row]
		for (i = 1; i < ARGC; i++) {
			name = stock = ARGV[i]
			sub(/-/, " ", name)
			printf " %12s", row ? figure[ARGV[i], row] : name
			if (!sub(/^patched/, "stock", stock))
				continue
			if (label[row] !~ /no events|inherit alone/)
				stock = "stock-6.12"
			printf " %6s", row ? ratio(figure[ARGV[i], row], figure[stock, row]) : "ratio"
		}
		print ""
	}
}
