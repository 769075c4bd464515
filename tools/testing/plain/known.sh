#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# known.sh: print the programs whose answers are known. See README.

exact='faults tracepoint breakpoint'
clocks='cpu-clock task-clock'
# QEMU's overflow for instructions can come late.
prompt="$clocks cycles"
timed="$prompt instructions"
# On arm64 the signal comes before the store, which then never completes.
signalled="faults tracepoint $prompt"

# program NAME KINDS STEPS: one for each kind, which stands in for the @.
program() {
	local kind steps=${3//[$'\n\t']/ }

	for kind in $2; do
		echo "$1/$kind: ${steps//@/$kind}"
	done
}

for scope in task bound cpu-wide inherit; do
	program "count/$scope" "$exact $timed" "open a @ off ${scope#task}; work 2;
		read a -> count=0 enabled=0; enable a; work 10; disable a; work 3;
		read a -> count=10 enabled=10 running=10; enable a; work 4; reset a; work 5;
		read a -> count=5 enabled=19 running=19"
done

for scope in task cpu-wide inherit; do
	on=${scope#task}
	program "group/$scope" "$exact $timed" "open a @ off whole $on; open b faults in=a $on;
		open c tracepoint in=a $on; work 2; enable a; work 10; disable c; work 4;
		disable a; work 2; read a -> count=14 b.count=14 c.count=10 enabled=14;
		reset a group; enable a; work 3; read a -> count=3 b.count=3 c.count=0"
done

for scope in task cpu-wide 'bound inherit'; do
	program "sample/${scope#* }" "$exact $timed" "open a @ every=5 ${scope#task}; work 13;
		disable a; work 4; enable a; work 19; stop; read a -> count=32 lost=0;
		records a -> samples=6 gap=4.9..5.1 throttles=0 malformed=0 foreign=0"
done

program leader-sampling "$exact $timed" "open a @ every=4 off whole reads;
	open b minor-faults in=a; enable a; work 22; stop;
	records a -> samples=5 step=4 b.step=4 falls=0"

program period "$exact $timed" "open a @ every=100 off; period a 3; enable a; work 20; stop;
	records a -> samples=6 gap=2.9..3.1"

# As perf stat and perf record follow a command
program children "tracepoint breakpoint $timed" "open a @ inherit; open b @; work 2; fork 10;
	thread 10; exec 19; stop; read a -> count=42..44; read b -> count=2..3"
program on-exec "tracepoint breakpoint $timed" "open a @ inherit off on-exec; work 3; fork 3;
	exec 20; read a -> count=20..21 error=0"
program until-exec "tracepoint breakpoint $timed" "open a @ inherit until-exec; work 3; exec 20;
	read a -> count=4..5"
program until-exec-unswapped "tracepoint $timed" "open a @ inherit until-exec; open b dummy;
	work 3; exec 20; read a -> count=4..5 enabled=4..5"
program threads "$exact $timed" "open a @ inherit; open b @ inherit bound every=4 tasks; spawn;
	turns 5; read a -> count=15; disable a; turns 2; reset a; enable a; turns 3; join; stop;
	read a -> count=9; records b -> samples=6..7 forks=1 exits=1"
program one-cpu "$exact $timed" "open a @ bound; work 10; move 1; work 5; move 0; work 2;
	read a -> count=12 running=12 enabled=17"
program scheduler switches "open a @; open b migrations; spawn; turns 5; move 1; move 0; stop;
	read a -> count=8; read b -> count=2; join"

# Profilers in the process itself
program limit-of-refresh "$signalled" "open a @ every=3 off signal; refresh a 4; work 30;
	read a -> count=12; records a -> samples=4 signals=4 hangups=1"
program async-profiler "$signalled" "open a @ every=5 off signal then-reset then-refresh;
	refresh a 1; work 52; stop; records a -> samples=10 signals=10 hangups=10 gap=4.9..5.1"
program papi "$signalled" "open a @ every=5 off whole signal then-disable then-refresh;
	open b breakpoint in=a; refresh a 1; work 52; stop; read a -> count=52 b.count=52;
	records a -> samples=10 signals=10 gap=4.9..5.1"
program rr "$signalled" "open a @ every=5 signal then-disable then-period then-enable; work 52;
	stop; records a -> samples=10 signals=10 gap=4.9..5.1"
program sigtrap "$signalled" "open a @ every=5 sigtrap until-exec inherit bound; work 12;
	thread 12; stop; records a -> samples=4 signals=4"
program no-storm "$clocks" "open a @ every=50 off signal then-refresh; refresh a 1; work 200;
	stop; records a -> excess=0"

# A page holds 85 samples of 48 bytes.
program overrun tracepoint "open a @ every=1 small; work 100; read a -> count=100 lost=15;
	records a -> samples=85; work 1; stop; records a -> samples=86 lost=15"

program errors faults "open a nonsense -> error=2; open b @ inherit every=5 -> error=0 mmap=22;
	refresh b 1 -> error=22; period b 0 -> error=22; open c @; refresh c 1 -> error=22;
	period c 5 -> error=22; open d @ in=c pinned -> error=22; open e @ in=c bound -> error=22;
	open f @ freq=1000000 -> error=22; open g @ every=1 sigtrap -> error=22;
	open h @ on-exec until-exec -> error=22"

# What the series mends
program twins faults "open a @ every=1; open b @ every=1; work 10; stop;
	records a -> samples=10 foreign=0; records b -> samples=10 foreign=0"
program late-sibling "$clocks" "open a @; open b faults in=a off; work 2; enable b; work 10;
	read b -> count=10"
program lost-in-group tracepoint "open a @ every=1 small inherit bound whole; spawn; work 100;
	read a -> count=100 lost=15; join"
program stat tracepoint "open a @ inherit stat bound; open b breakpoint inherit stat bound off;
	open c dummy inherit stat bound; spawn; turns 5; join; stop; read a -> count=15;
	read b -> count=0; read c -> count=0; records a -> reports=1"

program frequency "$timed" "open a @ freq=1000; work 100; stop; read a -> count=100;
	records a -> gap=0.8..1.1"

# Of eight events, COUNTERS fit at once.
share=$((16 * COUNTERS - 4))..$((16 * COUNTERS + 4))
((COUNTERS < 8)) && last=bytes=0 || last=count=5
program multiplex instructions "$(printf 'open %s @; ' a b c d e f g h) work 128; stop;
	read a -> enabled=128 running=$share count=$share;
	read h -> enabled=128 running=$share count=$share"
program pinned instructions "$(printf 'open %s @ pinned; ' a b c d e f g h) work 5;
	read a -> count=5; read h -> $last"

# The limit allows 10 samples in a tick of 4 units.
program throttled "$prompt" "limit 2500; open a @ every=0.1; work 39; stop;
	read a -> running=39; records a -> samples=95..105 throttles=9..11"
program throttled-clock "$clocks" "limit 2500; open a @ every=0.1; work 39; read a -> count=39;
	sleep 1; work 10; stop; read a -> count=49"
program throttled-group "$prompt" "limit 2500; open a @ every=0.1 whole; open b task-clock in=a;
	open c cycles in=a; work 39; stop; read a -> count=10..11 b.count=10..11 c.count=9..11"
program idle cpu-clock "open a @ freq=4000 cpu-wide; sleep 400; stop;
	read a -> count=400 running=400; records a -> samples=1590..1610 throttles=0"
