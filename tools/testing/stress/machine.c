// SPDX-License-Identifier: GPL-2.0
/* What changes under all recorders: CPUs, the throttling limit and the fast path. */
#include "lib/path.h"
#include "stress.h"

static void pause_for(__u64 *seed, unsigned int max_msecs)
{
	usleep(1000 * random_below(seed, max_msecs));
}

/* Kernels without CPU hotplug or without the fast path lack the file. */
static int optional(const char *what, int err)
{
	return err && err != -ENOENT ? complain("cannot change %s: %s", what, strerror(-err)) : 0;
}

static int cycle_cpu(__u64 *seed)
{
	int cpu = 1 + random_below(seed, nr_cpus() - 1);
	int err = set_cpu_online(cpu, false);

	if (!err) {
		pause_for(seed, 100);
		err = set_cpu_online(cpu, true);
		count(&totals->hotplugs, 1);
	}
	return optional("a CPU", err);
}

int run_machine(__u64 seed)
{
	int err = 0;

	while (!err && !stopping()) {
		/* The lowest is above any frequency that is asked for. */
		int rate = 250 << random_below(&seed, 4);
		long level = one_in(&seed, 6) ? FAST_OFF : FAST_DEFAULT;

		err = optional("the sample rate limit", set_max_sample_rate(rate)) ?:
		      optional("the fast path", change_setting(FAST_SWITCH, level));
		pause_for(&seed, 1000);
		if (!err && one_in(&seed, 4))
			err = cycle_cpu(&seed);
	}
	return err;
}
