# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced in the guest, and for callgrind: the real programs and their work. ROOT is where
# the guest's files are.
export LC_ALL=C PYTHONHASHSEED=0 PYTHONHOME=${ROOT:-}/usr

# shellcheck disable=SC2034
PROGRAM_NAMES=(xzmt python sqlite neighbours)

JOB='
import os
words = open(os.__file__).read().split() * 2
table = {"%s-%d" % (word, n): [n, word.upper()] for n, word in enumerate(words * 3)}
sorted(table, key=lambda key: (table[key][1], len(key)))
'

QUERY="create table t(k, v);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 25000)
insert into t select i * 7919 % 1000, printf('%0500d', i * i) from n;
create index by_k on t(k);
select k, count(*), max(v) from t group by k order by 3;"

# command_of PROGRAM: set the array "command". Each runs for a few hundred million instructions.
# shellcheck disable=SC2034
command_of() {
	case $1 in
	xzmt) command=(xzmt "${ROOT:-}/usr/bin/bash" 200000) ;;
	python) command=(python -B -S -c "$JOB") ;;
	sqlite) command=(sqlite "$QUERY") ;;
	neighbours) command=(neighbours 200000) ;;
	esac
}
