#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report --totals-by
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# rows: the table without its heading and comments, with single spaces
rows() {
	awk 'NR > 1 && $1 != "#" { $1 = $1; print }'
}

# adds_up COLUMN: the rows and the line "other" make the total of the first event.
adds_up() {
	awk -v column="$1" '
		$2 == "other" { n += $4 }
		$2 == "total" { total = $4 }
		NR > 1 && $1 != "#" { n += $column }
		END { exit !(n && n == total) }'
}

by_thread() {
	record_group demo -s workload demo 100
	totals_by tid demo >tid.table
	same 'PID TID Command Tasks page-faults minor-faults sampled' \
		"$(head -n 1 tid.table | sed 's/:S//g' | xargs)"
	same "$(awk '{ print $1, "workload", $3 }' demo.truth | sort -k3nr)" \
		"$(rows <tid.table | cut -d' ' -f2,3,5 | of_workers demo)"
	adds_up 5 <tid.table
}

sampled_is_the_share_in_the_samples() {
	same "$(awk -v period="$PERIOD" '{ printf "%d %.2f%%\n", $1, 100 * ($3 - $3 % period) / $3 }' \
		demo.truth | sort)" "$(rows <tid.table | cut -d' ' -f2,7 | of_workers demo | sort)"
}

by_process() {
	same "$(rows <tid.table | awk '{ tasks[$1]++; n[$1] += $5 }
		END { for (pid in n) print pid, "workload", tasks[pid], n[pid] }' | sort -k4nr)" \
		"$(totals_by pid demo | rows | cut -d' ' -f1-4)"
}

# Each program touches 1,000 pages or a multiple, and starts with under 200 faults.
by_command() {
	cp "$(command -v workload)" small
	cp small large
	record_group build -s bash -c 'for i in 1 2 3; do ./small touch 1000; done; ./large touch 5000; :'
	totals_by comm build >comm.table
	same "$(lines 'large 1 5' 'small 3 3' 'bash 1 0')" \
		"$(rows <comm.table | awk '{ print $1, $2, int($3 / 1000) }')"
	adds_up 3 <comm.table
}

last_name_of_a_thread_and_command_of_a_process() {
	record_group named -s bash -c 'echo -n first >/proc/self/comm; echo -n last >/proc/self/comm'
	same last "$(totals_by comm named | rows | cut -d' ' -f1)"
	same last "$(totals_by tid named | rows | cut -d' ' -f3)"
	same bash "$(totals_by pid named | rows | cut -d' ' -f2)"
}

# It adds up the records of each thread, and names the samples by the last rename.
stock_perf_gets_the_same_sums_across_an_exec() {
	record lone -s -c "$PERIOD" -e page-faults bash -c 'exec workload touch 300'
	totals_by comm lone >lone.table
	same 'workload bash' "$(rows <lone.table | cut -d' ' -f1 | xargs)"
	same "$(summary total <lone.table | cut -d' ' -f2)" \
		"$(PERF=$STOCK threads lone | awk '$1 > 0 && $1 != "#" { n += $3 } END { print n }')"
	same 'bash workload' "$("$STOCK" script -i lone.data -F comm | uniq | xargs)"
}

reused_pid_has_a_row_each_time() {
	record_group reuse -s workload reuse
	same "$(cut -d' ' -f1,3 reuse.truth | sort)" \
		"$(totals_by pid reuse | rows | cut -d' ' -f1,4 | of_workers reuse | sort)"
}

# leaves KEY NAME COLUMN FIELD EXPECTED OPTION...: that FIELD of the rows that are left
leaves() {
	totals_by "$1" "$2" "${@:6}" >filtered
	same "$5" "$(rows <filtered | cut -d' ' -f"$4" | xargs)"
	same 1 "$(grep -c '^# other' filtered)"
	adds_up "$3" <filtered
}

filters_keep_the_balance() {
	local thread child

	thread=$(awk '$2 == "build_index" { print $1 }' demo.truth)
	child=$(awk '$2 == "pack_blocks" { print $1 }' demo.truth)
	leaves comm build 3 1 'small bash' --comms bash,small
	leaves comm build 3 1 large --percent-limit 50
	leaves tid demo 5 2 "$thread" --tid "$thread"
	leaves pid demo 4 1 "$child" --pid "$child"
}

ratio_of_two_counts() {
	record clock -s -e '{task-clock,page-faults}:S' workload demo 100
	totals_by tid clock --ratio task-clock/faults --ratio faults/faults | rows >ratios
	same 6 "$(awk '($7 * $6 / $5 - 1) ^ 2 < 0.006 ^ 2 && $8 == "1.00"' ratios | wc -l)"
	refuses "no event 'cycles'" report -i clock.data --totals-by comm --ratio cycles/faults
}

names_stay_text() {
	record_group odd -s python3 -c '
import os, sys
for name in sys.argv[1:]:
    if not os.fork():
        with open("/proc/self/comm", "w") as comm:
            comm.write(name)
        os._exit(0)
    os.wait()' 'a,b' 'say "hi"' $'two\nlines' '=1+1' '# total' '007'
	totals_by comm odd -t , >odd.csv
	same "$(lines "'# total" "'007" "'=1+1" 'a,b' python3 'say "hi"' 'two|lines')" "$(python3 -c '
import csv
rows = list(csv.reader(open("odd.csv", newline=""), strict=True))
assert all(len(row) == 5 and row == [cell.strip() for cell in row] for row in rows)
print(*sorted(row[0].replace("\n", "|") for row in rows[1:] if row[0][0] != "#"), sep="\n")')"
	same 7 "$(totals_by comm odd | rows | wc -l)"
}

# Wide, with an escape, cut in mid-character by the kernel, turned around, and a fake escape.
names_are_printable_and_aligned() {
	# shellcheck disable=SC2016
	record_group wide -s bash -c 'for name; do (echo -n "$name" >/proc/self/comm); done' - \
		日本語 $'a\e[2Jb' a日本語日本 $'b\xe2\x80\xaec' 'c\x41'
	totals_by comm wide -t , | sed 1d | cut -d, -f1 | grep -v '^#' | sort >wide.names
	same "$(lines 日本語 'a\x1b[2Jb' 'a日本語日\xe6\x9c' 'b\xe2\x80\xaec' 'c\x5cx41' bash | sort)" \
		"$(<wide.names)"
	same 1 "$(totals_by comm wide | python3 -X utf8 -c '
import sys, unicodedata
lines = sys.stdin.buffer.read().decode().splitlines()
assert all(line.isprintable() for line in lines)
print(len({sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line)
           for line in lines if "remainder" not in line}))')"
}

file_without_samples() {
	record none -s -n -e page-faults workload demo 100
	same "$(cut -d' ' -f1,3 none.truth | sort)" \
		"$(totals_by tid none | rows | cut -d' ' -f2,5 | of_workers none | sort)"
}

in_a_pipe() {
	"$PERF" record -o - -s -e "$GROUP" bash -c 'workload demo 100 >pipe.truth' |
		"$PERF" report -i - --totals-by tid >pipe.table
	same "$(cut -d' ' -f1,3 pipe.truth | sort)" \
		"$(rows <pipe.table | cut -d' ' -f2,5 | of_workers pipe | sort)"
}

# shellcheck disable=SC2016  # for the inner shell
carries_the_marks() {
	throttled record fast -s -c 200000 -e '{cpu-clock,task-clock}:S' workload spin 20000000
	totals_by comm fast 2>fast.err | tee fast.table
	cat fast.log fast.err
	same throttled "$(marks <fast.table)"
	grep -q 'not all exact' fast.err

	record_group lost -s -m 1 bash -c 'kill -STOP $PPID; workload many 200; kill -CONT $PPID'
	totals_by comm lost -t , | tr -d '"' | marks | grep lost
}

key_as_people_type_it() {
	same "$(totals_by comm demo)" "$(totals_by COMM demo)"
	same "$(totals_by comm demo)" "$(totals_by ' Command ' demo --no-children -g none)"
	same "$(totals_by pid demo)" "$(totals_by process demo)"
	same "$(totals_by tid demo)" "$(totals_by TID demo)"
}

wrong_requests() {
	local option

	for option in --hierarchy --children --call-graph --branch-stack --mem-mode --hide-unresolved; do
		refuses "can't take $option" report -i demo.data --totals-by comm "$option"
	done
	totals_by comm demo -n 2>&1 >/dev/null | grep 'ignores --show-nr-samples'
	refuses 'takes comm, pid' report -i demo.data --totals-by dso
	refuses "can't take --time" report -i demo.data --totals-by comm --time 10%/1
	refuses "can't take .*--fields" report -i demo.data --totals-by comm --fields comm
	refuses "can't be used together" report -i demo.data --totals-by comm -T
	record_group bare workload touch
	refuses 'perf record -s' report -i bare.data --totals-by comm
}

run_tests by_thread sampled_is_the_share_in_the_samples by_process by_command \
	last_name_of_a_thread_and_command_of_a_process reused_pid_has_a_row_each_time \
	stock_perf_gets_the_same_sums_across_an_exec \
	filters_keep_the_balance ratio_of_two_counts names_stay_text names_are_printable_and_aligned \
	file_without_samples in_a_pipe carries_the_marks key_as_people_type_it wrong_requests
