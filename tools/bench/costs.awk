# SPDX-License-Identifier: GPL-2.0
# awk -v peer=stock-BASE -v pmu=PMU -f costs.awk stock-BASE... patched-BASE...: the table
# of what costs.sh or record.sh printed on each kernel. The files are named for the kernels.
# Fails if a row that has a target misses it, or has no figure.

function ratio(a, b) {
	return a + 0 > 0 && b + 0 > 0 ? sprintf("%.3f", a / b) : "-"
}

BEGIN {
	FS = "|"
	share["switch, added, group of 4, cycles"] = 1 / 4
	share["switch, added, group of 4, page-faults"] = 1 / 6
	share["switch, added, group of 4, cpu-clock"] = 1 / 6
	share["switch, :S"] = share["switch, -s and :S"] = share["switch, gator's attrs"] = 1 / 3
	share["switch, first thread and a worker"] = 1 / 3
	if (pmu) {
		share["switch, :S"] = share["switch, -s and :S"] = 1 / 5
		share["PMU writes in 100 switches, :S"] = 1 / 8
		share["PMU writes in 100 switches, -s and :S"] = 1 / 8
	}
	share["switch, -s -e cycles"] = share["PMU writes in 100 switches, -s -e cycles"] = 1
	share["sample"] = 1.1
	share["thread and exit, 64 CPUs"] = share["bytes for each thread, 64 CPUs"] = 1 / 20
	most["descriptors to attach to 200 threads, 64 CPUs"] = 1024
	most["IPIs for 100 exits, -s and :S"] = 10
}

{
	label[FNR] = $1
	row_of[$1] = FNR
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

			value = figure[ARGV[i], row]
			if (label[row] in most && (value == "-" || value + 0 > most[label[row]]))
				failed = flag = " OVER"

			small = label[row]
			if (small in share && sub(/64 CPUs/, "2 CPUs", small) &&
			    value + 0 > 1.1 * figure[ARGV[i], row_of[small]])
				failed = flag = " NOT FLAT"
		}
		print flag
	}
	exit failed != ""
}
