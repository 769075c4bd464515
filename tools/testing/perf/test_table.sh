#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The forms of perf report --totals-by that only mainline's perf has: sorted, folded,
# readable and JSON.
# shellcheck source=tools/testing/perf/lib.sh
. "$(dirname "$0")/lib.sh"

# column N: of the rows of a table, on one line
column() {
	awk -v n="$1" 'NR > 1 && $1 != "#" { print $n }' | xargs
}

# json CODE: run it in Python, with the JSON of stdin as j.
json() {
	python3 -X utf8 -c "import json, sys; j = json.loads(sys.stdin.buffer.read().decode()); $1"
}

# named NAME NAME...: record a child with each of those names.
named() {
	record_group "$1" -s python3 -c '
import os, sys
for name in sys.argv[1:]:
    if not os.fork():
        os.write(os.open("/proc/self/comm", os.O_WRONLY), os.fsencode(name))
        os._exit(0)
    os.wait()' "${@:2}"
}

# "faulty" has the most faults, "caller" the most system calls, and "many" the most tasks.
sorts_by_any_column() {
	cp "$(command -v workload)" faulty
	cp "$(type -P true)" many
	cp "$(command -v dd)" caller
	record mix -s -n -e page-faults,syscalls:sys_enter_read bash -c './faulty touch 3000
		./caller if=/dev/zero of=/dev/null count=500; ./many; ./many; ./many; :'
	same faulty "$(totals_by comm mix | column 1 | cut -d' ' -f1)"
	same caller "$(totals_by comm mix --sort syscalls:sys_enter_read | column 1 | cut -d' ' -f1)"
	same 'bash caller faulty many' "$(totals_by comm mix --sort comm | column 1)"
	same 'many bash caller faulty' "$(totals_by comm mix --sort ' Tasks, command' | column 1)"
	same "$(totals_by pid mix | column 1 | xargs -n 1 | sort -n | xargs)" \
		"$(totals_by pid mix -s pid | column 1)"
	same "$(totals_by comm mix -s page-faults)" "$(totals_by comm mix -s FAULTS)"
	same "$(totals_by comm mix -s page-faults)" "$(totals_by comm mix -s %page-faults)"
}

sorts_by_a_ratio() {
	local ratio=syscalls:sys_enter_read/faults

	totals_by comm mix --sort "$ratio" | tee by-ratio
	same caller "$(column 1 <by-ratio | cut -d' ' -f1)"
	same "$(column 5 <by-ratio | xargs -n 1 | sort -gr | xargs)" "$(column 5 <by-ratio)"
	same "$(<by-ratio)" "$(totals_by comm mix --ratio "$ratio" --sort ratio)"
	same "$(<by-ratio)" "$(totals_by comm mix --ratio "$ratio" --sort "${ratio%/*} / page-faults")"
}

share_and_limit_go_by_the_sorted_event() {
	totals_by comm mix --sort syscalls:sys_enter_read | tee shares
	same %syscalls:sys_enter_read "$(awk 'NR == 1 { print $5 }' shares)"
	same "$(awk -v total="$(summary total <shares | cut -d' ' -f3)" \
		'NR > 1 && $1 != "#" { printf "%.2f%%\n", 100 * $4 / total }' shares | xargs)" \
		"$(column 5 <shares)"
	same caller "$(totals_by comm mix --sort syscalls:sys_enter_read --percent-limit 50 | column 1)"
	totals_by comm mix >plain
	lacks %page-faults plain
}

wrong_column_gets_the_right_ones() {
	refuses "no column is called 'cycles'" report -i mix.data --totals-by pid --sort tasks,cycles
	same 'page-faults syscalls:sys_enter_read comm pid tasks sampled alive' \
		"$(sed -n 's/^  //p' refusal | xargs)"
	refuses "no column is called 'pid'" report -i mix.data --totals-by comm --sort pid
	refuses 'longer than 1024' report -i mix.data --totals-by comm --sort "$(printf 'comm,%.0s' {1..300})"
	refuses 'takes comm, pid, tid or tree' report -i mix.data --totals-by dso
	refuses '--json needs --totals-by' report -i mix.data --json
	refuses 'comm or tid' report -i mix.data --totals-by tree --fold-names
	refuses "can't be used together" report -i mix.data --totals-by comm --json -t ,
}

folds_names_that_differ_in_a_number() {
	named pool worker-{1..12} pool-2-io-{7,8} cc1 cc worker-x
	totals_by comm pool --fold-names --sort comm | tee folded
	same 'cc cc1 pool-2-io-* python3 worker-* worker-x' "$(column 1 <folded)"
	same '1 1 2 1 12 1' "$(column 2 <folded)"
	same "$(totals_by comm pool | awk '/^worker-[0-9]/ { n += $3 } END { print n }')" \
		"$(awk '$1 == "worker-*" { print $3 }' folded)"
}

folds_threads_only_within_a_process() {
	record_group threads -s python3 -c '
import os, threading
def name(n):
    open("/proc/thread-self/comm", "w").write(f"io{n}")
child = os.fork()
for n in range(3 if child else 2):
    threading.Thread(target=name, args=(n,)).start()
child and os.wait()'
	same "$(lines '- io* 2' '- io* 3')" \
		"$(totals_by tid threads --fold-names | awk '$3 ~ /^io/ { print $2, $3, $4 }' | sort)"
}

readable_counts_are_the_same_counts() {
	record clock -s -n -e task-clock,page-faults workload touch 3000
	totals_by comm clock --human-readable | tee readable
	same 'task-clock(ms)' "$(awk 'NR == 1 { print $3 }' readable)"
	same "$(totals_by comm clock --json | json 'c = j["total"]["counts"]
print("1 {:,.2f} {:,}".format(c["task-clock"] / 1e6, c["page-faults"]))')" \
		"$(summary total <readable | cut -d' ' -f1-3)"
	same "$(totals_by comm clock -t ,)" "$(totals_by comm clock -t , --human-readable)"
}

json_has_what_csv_has() {
	same "$(totals_by tid mix -t , | sed '1d; /^#/d' | cut -d, -f1-6)" \
		"$(totals_by tid mix --json | json '
for r in j["rows"]:
    print(r["pid"], r["tid"], r["command"], r["tasks"], *map(r["counts"].get, j["events"]), sep=",")')"
	totals_by comm mix --json --comms many --ratio faults/faults | json '
assert j["exact"] is True and j["marks"] == [] and j["rows"][0]["ratios"] == {"faults/faults": 1}
n = [part["counts"]["page-faults"] for part in (j["rows"][0], j["other"], j["remainder"], j["total"])]
assert all(n[:2]) and sum(n[:3]) == n[3] and abs(j["rows"][0]["share"] - 100 * n[0] / n[3]) < 1e-5'
}

json_has_the_marks_and_no_false_zero() {
	record user -s -n -e page-faults,page-faults,context-switches:u workload touch
	totals_by comm user --json | json '
assert j["exact"] is False and [mark["kind"] for mark in j["marks"]] == ["kernel only"]
assert j["marks"][0]["text"].startswith("context-switches:u was limited")
counts = j["rows"][0]["counts"]
assert counts["context-switches:u"] is None and counts["page-faults"] == counts["page-faults #2"] > 0'
}

names_stay_text_in_json() {
	named odd 'say "hi"' $'two\nlines' 'back\slash' $'a\e[2Jb' 日本語 $'cut\xe6\x9c' '", "pid": 1'
	totals_by comm odd --json | json '
names = {"python3", "say \"hi\"", "two\nlines", "back\\slash", r"a\x1b[2Jb", "\u65e5\u672c\u8a9e",
         r"cut\xe6\x9c", "\", \"pid\": 1"}
assert {row["command"] for row in j["rows"]} == names, j'
}

run_tests sorts_by_any_column sorts_by_a_ratio share_and_limit_go_by_the_sorted_event \
	wrong_column_gets_the_right_ones folds_names_that_differ_in_a_number \
	folds_threads_only_within_a_process readable_counts_are_the_same_counts json_has_what_csv_has \
	json_has_the_marks_and_no_false_zero names_stay_text_in_json
