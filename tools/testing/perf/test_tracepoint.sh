#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A tracepoint as the leader: its payload is its own.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

leader=syscalls:sys_enter_munmap
sibling=syscalls:sys_enter_mmap

# Each worker maps its pages, touches them and unmaps them, once.
periods_with_callchain_and_raw() {
	record trace -g -e "{$leader,page-faults,$sibling}:S" workload demo 100
	lacks regrouped trace.log
	"$PERF" script -i trace.data -G -F tid,period,event | of_workers trace >trace.samples
	same 5 "$(grep -c " 1 *$leader" trace.samples)"
	same 5 "$(grep -c " 1 *$sibling" trace.samples)"
	same 5 "$(awk 'NR == FNR { all[$1] = $3; next }
		       /page-faults/ && $2 <= all[$1] && $2 > all[$1] - 10' trace.truth trace.samples | wc -l)"
}

script_prints_one_payload() {
	"$PERF" script -i trace.data -G -F trace:tid,event,trace -F sw:tid,event >trace.out
	same 5 "$(of_workers trace <trace.out | grep -c "$leader.*len: ")"
	lacks "$sibling.*len: " trace.out
}

python_sees_one_payload() {
	cat >payload.py <<-'END'
		def process_event(event):
		    print(event["ev_name"].split(":")[0], len(event["raw_buf"]) > 0)

		def trace_unhandled(name, context, fields, event):
		    print(name, len(event["raw_buf"]) > 0)
	END
	same $'page-faults False\nsyscalls__sys_enter_mmap False\nsyscalls__sys_enter_munmap True' \
		"$("$PERF" script -i trace.data -s payload.py | sort -u)"
}

report_sorts_by_payload() {
	"$PERF" report -i trace.data --stdio --no-group -g none -s trace |
		sed -n "/of event '$sibling/,\$p" >sibling.out
	grep -q 'N/A' sibling.out
	lacks 'len: ' sibling.out
	timeout 60 "$PERF" report -i trace.data --stdio --group -g none -s sys_enter_munmap.len \
		--raw-trace >group.out
	same 1 "$(grep -c "0x0*$(printf %x $((500 * 4096)))\\| $((500 * 4096))" group.out)"
}

json_has_one_payload() {
	"$PERF" data convert -i trace.data --to-json trace.json
	grep -q "\"event\": \"$sibling" trace.json
	same 0 "$(awk '/"event":/ { other = !/munmap/ } other && /"len":/ { n++ }
		       END { print n + 0 }' trace.json)"
}

flattened() {
	"$PERF" inject --flatten-groups -i trace.data -o flat.data
	same "$(cat trace.samples)" \
		"$("$STOCK" script -i flat.data -G -F tid,period,event | of_workers trace)"
	"$STOCK" script -i flat.data -G -F trace:tid,event,trace -F sw:tid,event >flat.out
	same "$(grep "$leader" trace.out)" "$(grep "$leader" flat.out)"
	lacks "$sibling.*len: 0x0*[1-9a-f]" flat.out
}

raw_on_an_event_without_any() {
	record_group raw -R workload demo 100
	is_exact raw
	"$PERF" data convert -i raw.data --to-json raw.json
}

run_tests periods_with_callchain_and_raw script_prints_one_payload python_sees_one_payload \
	report_sorts_by_payload json_has_one_payload flattened raw_on_an_event_without_any
