#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every command, and every way to store a recording, gives the same sums.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

script() {
	record_group demo -s workload demo 100
	is_exact demo
	sums <demo.samples >demo.sums
}

report() {
	same "$(cat demo.sums)" "$(report_sums demo)"
}

# by_function: "FUNCTION PAGE-FAULTS MINOR-FAULTS" of the workers, from perf script.
by_function() {
	"$PERF" script -i demo.data -F period,event,ip,sym | awk '
		NR == FNR { name[$2]; next }
		$NF in name { if ($2 ~ /^page/) a[$NF] += $1; else b[$NF] += $1 }
		END { for (f in name) print f, a[f], b[f] }' demo.truth - | sort
}

report_group() {
	by_function >demo.functions
	in_a_function 500 "$(awk '$1 == "write_output" { print $2 }' demo.functions)"
	same "$(cat demo.functions)" "$("$PERF" report -i demo.data --group --stdio -F period,sym |
		awk 'NR == FNR { name[$2]; next } $4 in name { print $4, $1, $2 }' demo.truth - | sort)"
}

annotate() {
	same "$(grep '^write_output' demo.functions)" \
		"$("$PERF" annotate -i demo.data --stdio --group --show-total-period write_output |
			awk '$3 == ":" && $1 ~ /^[0-9]+$/ { a += $1; b += $2 }
			     END { print "write_output", a, b }')"
}

diff_periods() {
	same "$(cat demo.sums)" "$("$PERF" diff -p -s pid demo.data demo.data | awk '
		/^# Event/ { event = $3; gsub(/\047/, "", event); sub(/:.*/, "", event) }
		/^ +[0-9]/ { print $NF + 0, $2, event }' | sums)"
}

python_script() {
	cat >periods.py <<-'END'
		def process_event(event):
		    print(event["sample"]["tid"], event["sample"]["period"], event["ev_name"])
	END
	same "$(cat demo.sums)" "$("$PERF" script -i demo.data -s periods.py | tidy | sums)"
}

raw_dump() {
	same "$(cat demo.sums)" "$("$PERF" report -i demo.data -D | awk '
		/PERF_RECORD_SAMPLE/ { match($0, /\/[0-9]+:/); tid = substr($0, RSTART + 1) + 0 }
		$2 == "delta:" { print tid, $4, $3 }' | tidy | sums)"
}

json() {
	"$PERF" data convert -i demo.data --to-json demo.json
	same "$(cat demo.sums)" "$(python3 -c '
import json
for s in json.load(open("demo.json"))["samples"]:
    print(s["tid"], s["period"], s["event"])' | tidy | sums)"
}

# major-faults never moves, so it is never delivered.
script_metric() {
	record metric -c "$PERIOD" -e '{page-faults,major-faults,task-clock}:S' workload demo 20
	"$PERF" script -i metric.data -F tid,period,event,metric | awk '
		$3 ~ /^page-faults/ { faults = $2; samples++ }
		$3 ~ /^task-clock/ { ns = $2 }
		$2 == "metric:" && $4 ~ /sec$/ && $3 > 0 {
			rate = $3 * ($4 ~ /^K/ ? 1e3 : $4 ~ /^M/ ? 1e6 : 1) / (faults * 1e9 / ns)
			right += rate > 0.99 && rate < 1.01
		}
		END { print samples; print right + 0 }' >metric.counts
	same "$(head -n 1 metric.counts)" "$(tail -n 1 metric.counts)"
	holds "$(head -n 1 metric.counts) > 30"
}

record_counts() {
	"$PERF" report -i "$1.data" --stats | sed -n '/^Aggregated/,/stats:$/p' |
		grep 'SAMPLE\|READ\|FORK\|EXIT' | awk '{ print $1, $3 }'
}

inject() {
	"$PERF" inject -b -i demo.data -o injected.data
	same "$(cat demo.sums)" "$(samples injected | sums)"
	same "$(threads demo)" "$(threads injected)"
}

inject_drops_no_record() {
	record idle -s -e '{major-faults/period=1000000/,page-faults/period=10/}:S' workload demo 20
	"$PERF" inject -i idle.data -o copy.data
	same "$(record_counts idle)" "$(record_counts copy)"
}

pipe_mode() {
	taskset 1 "$PERF" record -o - -c "$PERIOD" -e "$GROUP" bash -c 'workload demo 100 >pipe.truth' |
		"$PERF" inject | "$PERF" script -i - -F tid,period,event | tidy >pipe.samples
	same "$(true_sums pipe)" "$(sums <pipe.samples | of_workers pipe)"
}

# stored NAME OPTION...: also through --flatten-groups, which must parse it all.
stored() {
	record_group "$@" -s workload demo 50
	"$PERF" script -i "$1.data" -G -F tid,period,event | tidy | sums >"$1.sums"
	same "$(true_sums "$1")" "$(of_workers "$1" <"$1.sums")"
	"$PERF" inject --flatten-groups -i "$1.data" -o "$1-flat.data"
	same "$(cat "$1.sums")" "$(PERF=$STOCK report_sums "$1-flat")"
}

compressed() {
	stored zstd -z
	same '0 0' "$(threads zstd | summary remainder)"
}

parallel_writers() {
	stored dir --threads
	same '0 0' "$(threads dir | summary remainder)"
}

# Each sample in a worker's function has its callers, for the sibling too.
callers_have_the_periods() {
	local name faults siblings

	for name in "$1" "$1-flat"; do
		read -r faults siblings < <("$PERF" script -i "$name.data" -F period,event,ip,sym | awk -v RS= '
			$4 != "write_output" || !/start_process/ { next }
			/page-faults/ { faults += $1 }
			/minor-faults/ { siblings++ }
			END { print faults, siblings }')
		in_a_function 250 "$faults"
		same "$((faults / PERIOD))" "$siblings"
	done
}

call_graph_fp() {
	stored fp --call-graph fp
	callers_have_the_periods fp
}

call_graph_dwarf() {
	stored dwarf --call-graph dwarf,1024
	callers_have_the_periods dwarf
}

run_tests script report report_group annotate diff_periods python_script raw_dump json \
	script_metric inject inject_drops_no_record pipe_mode compressed parallel_writers \
	call_graph_fp call_graph_dwarf
