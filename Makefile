# SPDX-License-Identifier: GPL-2.0
# The only entry point. "make help" prints the lines that start with ##.

VARIABLES := BASE ARCH KERNEL_SRC RELEASE CACHE JOBS INSTALL_PACKAGES FLAVOUR CPUS \
	     TIMEOUT PROGRAMS OUT CMD TREE CONFIG PREFIX SUITES SEED DURATION TASKS RECORDS KCSAN CHECKS \
	     THREADS TOPIC FROM PACKAGES PMU SKID EXACT TAKE TOOL_BASE

# The scripts get these as typed: make must not expand a "$" in them.
$(foreach v,$(VARIABLES),$(if $(filter-out undefined,$(origin $v)),\
	$(eval override $v := $$(value $v))$(eval export $v)))
MAKEOVERRIDES :=

# Targets that cover every architecture unless told otherwise need all packages.
NEED         := tools/build/packages.sh
NEED_ONE     := ARCH="$${ARCH:-x86_64}" $(NEED)
LINTERS      := perl shellcheck sparse python3-docutils
PACKAGING    := build-essential debhelper dwarves kmod libssl-dev lz4 zstd
# Only for QEMU with x86 counters
EMULATOR     := dpkg-dev libfdt-dev libglib2.0-dev libpixman-1-dev meson ninja-build zlib1g-dev
PERF_LIBS    := g++ libdw-dev libslang2-dev libtraceevent-dev libzstd-dev python3-dev \
		python3-setuptools asciidoc xmlto

.SILENT:
.NOTPARALLEL:
.PHONY: help demo shell test test-rest lint test-teeth test-native test-builds test-regress \
	stress fuzz bench bench-report tree refresh carry drift renumber mbox deb install-perf clean

help:
	sed -n 's/^## \?//p' Makefile

## Try it
##   demo          build and boot the patched kernel, check counts, and show ratios
##   shell         a prompt in the guest; PROGRAMS=folder is copied in, CMD='...' runs
##                 instead of the prompt, and files left in /out are copied to OUT=folder.
##                 PACKAGES='gcc make' adds Debian packages
demo:
	$(NEED_ONE) $${PMU:+$(EMULATOR)}
	ICOUNT=$${PMU:+1} PARTS="tool bench $${PMU:+real}" tools/vm/run.sh /opt/bench/demo.sh

shell:
	$(NEED_ONE) $${PMU:+$(EMULATOR)}
	tools/vm/shell.sh

##
## Take it
##   deb           the patched kernel as Debian packages in OUT (out/), from CONFIG
##                 (the running kernel's)
##   install-perf  the patched perf and its man pages, under PREFIX (~/.local)
##   mbox          a thread to post for each topic, or for TOPIC, in OUT (out/)
deb:
	$(NEED_ONE) $(PACKAGING)
	tools/series/deb.sh

install-perf:
	$(NEED) --no-guest $(PERF_LIBS)
	tools/series/install-perf.sh

mbox:
	$(NEED_ONE)
	tools/series/mbox.sh

##
## Test it (every base, architecture and kind of counters, unless BASE, ARCH or PMU names one)
##   test          lint, the selftests, plain programs, perf tests, mainline's perf on the
##                 older kernels and a short stress run; SUITES picks. By default each
##                 suite runs in a few of the guests
##   test-rest     the same suites, in all the other guests
##   lint          checkpatch, shellcheck, no drift, no patch that adds over 600 lines, and
##                 no new warning from W=1 or sparse
##   test-teeth    the same tests must fail: SUITES=stock on kernels without the series,
##                 SUITES=mutations on one that breaks each invariant in turn
##   test-native   the selftests, on the running kernel
##   test-builds   point releases, each patch by itself, each prefix of the topics, the
##                 series without its scripts, unusual configs, ways to install and post,
##                 and mainline's perf on Debian 12 and 13; SUITES picks
##   test-regress  stock against patched, without the series' features. SUITES=programs:
##                 random ones, from SEED; clients: Debian's PAPI and perf; upstream: the
##                 kernel's own selftests and perf test
##   stress        torture a debug kernel: SEED, DURATION (seconds), TASKS, RECORDS,
##                 KCSAN=1, CHECKS=leaks|none
##   fuzz          perf's parsing of records and formulas, under ASan and UBSan: DURATION
##   bench         stock against patched. SUITES=record: through perf record, on 2 and 64
##                 CPUs; costs: a switch, a sample and a fork; ratios: their accuracy and
##                 cost; calls: each ioctl, read() and close(), with THREADS='1000 10000';
##                 per-thread: perf stat --per-thread against plain perf stat;
##                 metrics, with PMU: a report with 20 of them against the plain one
##   bench-report  how perf report scales with the number of threads
test:
	$(NEED) $(LINTERS) $(EMULATOR) valgrind
	MATRIX=main tools/testing/run.sh

test-rest:
	$(NEED) $(LINTERS) $(EMULATOR) valgrind
	MATRIX=rest tools/testing/run.sh

lint:
	$(NEED) $(LINTERS)
	SUITES=lint tools/testing/run.sh

test-teeth:
	ARCH= PMU= $(NEED) $(EMULATOR)
	tools/testing/teeth.sh

test-native:
	tools/testing/native.sh

test-builds:
	$(NEED) $(LINTERS) $(PACKAGING) $(PERF_LIBS) gcc-arm-linux-gnueabi mmdebstrap
	tools/testing/builds.sh

test-regress:
	$(NEED) $(EMULATOR)
	tools/testing/regress.sh

stress:
	$(NEED) $(EMULATOR)
	tools/testing/stress.sh

fuzz:
	$(NEED_ONE)
	tools/testing/fuzz/run.sh

bench:
	[ -n "$$PMU" ] || export ARCH=arm64; $(NEED) $${PMU:+$(EMULATOR) valgrind}
	tools/bench/run.sh

bench-report:
	$(NEED_ONE)
	tools/bench/scale.sh

##
## Change it
##   tree          a git tree with the series as commits, in TREE (linux-BASE/)
##   refresh       export that tree's commits to patches/BASE. An unchanged hunk keeps its
##                 line numbers, unless EXACT=1
##   carry         take a change in mainline's series, since the commit FROM (HEAD), to
##                 the other bases; it stops at a conflict, and goes on when run again.
##                 A new feature of the tool stays behind, unless TAKE has its number
##   drift         how the backports differ from mainline's series; BASE, TOPIC narrow it
##   renumber      give each patch the same file name on every base, as refresh does
##   clean         delete what has been fetched and built
tree:
	$(NEED_ONE)
	tools/series/tree.sh

refresh:
	tools/series/refresh.sh

carry:
	$(NEED_ONE)
	tools/series/carry.sh

renumber:
	tools/series/renumber.sh

drift:
	tools/series/drift.sh

clean:
	tools/build/clean.sh

##
## Variables
##   BASE=6.1|6.12|7.3      the kernel to patch (6.12)
##   TOOL_BASE=7.3          give the guest this base's perf (BASE's)
##   ARCH=x86_64|arm64      the guest's architecture (x86_64)
##   PMU=intel|amd|hybrid   give the x86-64 guest these counters, in a QEMU that is built
##                          for it; intel-v2 and amd-v1 are older ones. For bench, in
##                          place of arm64
##   SKID=n                 their overflows come about n instructions late (20)
##   KERNEL_SRC=path        your own tree or tarball, which is only read (Debian's source)
##   RELEASE=version        which of Debian's point releases (the newest)
##   TOPIC=name|number      one of the topics in patches/topics (all)
##   FLAVOUR=stock          boot the kernel without the series
##   CPUS=n TIMEOUT=s       the guest's CPUs (2), and when it counts as hung (900)
##   CACHE=path JOBS=n      where to build (~/.cache/perf-inherit), and how many jobs
##   INSTALL_PACKAGES=0     only name the missing packages
