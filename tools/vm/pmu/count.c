// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Counting, and the overflow interrupt.
 *
 * A block of translated code adds its work to pmu->work as it starts, and takes
 * back what it does not get to. The counters catch up only when something can
 * tell: a register is used, the privilege level changes, or the budget runs out.
 * A block in which a counter overflows, or the interrupt falls due, is run one
 * instruction at a time, so both happen at an exact instruction.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "hw/i386/apic.h"

/* Each field of the work must have room for this, and for one more block. */
#define MAX_BUDGET	BIT(PMU_WORK_BITS - 2)

static const struct pmu_model *model_of(CPUX86State *env)
{
	return env_archcpu(env)->pmu_model;
}

static void unpack(CPUX86State *env, int64_t work, int64_t *events)
{
	for (int event = 0; event < PMU_NOTHING; event++) {
		events[event] = sextract64(work, 0, PMU_WORK_BITS);
		work = (work - events[event]) >> PMU_WORK_BITS;
	}
	events[PMU_CYCLES] += model_of(env)->slowness * events[PMU_INSTRUCTIONS];
}

static uint64_t bit_of(int index)
{
	return BIT_ULL(index < PMU_MAX_GENERAL ? index : index - PMU_MAX_GENERAL + PMU_FIXED_BIT);
}

static bool is_counting(CPUX86State *env, int index)
{
	const struct pmu_counter *counter = &env->pmu.counters[index];

	if (!(env->hflags & HF_CPL_MASK ? counter->user : counter->kernel))
		return false;

	/* Version 1 has no global control. */
	return counter->event != PMU_NOTHING &&
	       (model_of(env)->version < 2 || env->pmu.control & bit_of(index));
}

/* From half the CPU's skid to one and a half times it, alike in every run */
static int64_t next_skid(CPUX86State *env)
{
	uint32_t skid = env_archcpu(env)->pmu_skid;

	env->pmu.random = env->pmu.random * 6364136223846793005ULL + 1;
	return (skid + 1) / 2 + (env->pmu.random >> 33) % (skid + 1);
}

/* Bring the counters up to date. pmu_plan() must follow, after any change to them. */
void pmu_settle(CPUX86State *env)
{
	struct pmu_state *pmu = &env->pmu;
	int64_t events[PMU_NOTHING];

	if (!model_of(env))
		return;

	pmu->work += PMU_WORK(PMU_CYCLES, pmu->budget);
	pmu->budget = 0;
	unpack(env, pmu->work, events);

	/* An instruction was counted and then faulted. The next one pays that off. */
	if (events[PMU_INSTRUCTIONS] < 0 || events[PMU_BRANCHES] < 0 || events[PMU_CYCLES] < 0)
		return;

	pmu->work = 0;
	pmu->skid_left -= events[PMU_INSTRUCTIONS];

	for (int i = 0; i < ARRAY_SIZE(pmu->counters); i++) {
		struct pmu_counter *counter = &pmu->counters[i];

		if (!is_counting(env, i))
			continue;

		counter->value += events[counter->event];
		if (counter->value < PMU_WRAP)
			continue;

		counter->value -= PMU_WRAP;
		pmu->status |= bit_of(i);
		if (counter->interrupts && !pmu->skidding) {
			pmu->skidding = true;
			pmu->skid_left = next_skid(env);
		}
	}
}

/* How many more of each event it takes until there is something to do */
static void events_left(CPUX86State *env, int64_t *left)
{
	struct pmu_state *pmu = &env->pmu;

	for (int event = 0; event < PMU_NOTHING; event++)
		left[event] = MAX_BUDGET;

	if (pmu->skidding)
		left[PMU_INSTRUCTIONS] = MAX(pmu->skid_left, 0);

	for (int i = 0; i < ARRAY_SIZE(pmu->counters); i++) {
		const struct pmu_counter *counter = &pmu->counters[i];

		if (counter->interrupts && is_counting(env, i))
			left[counter->event] = MIN(left[counter->event], PMU_WRAP - counter->value);
	}
}

/* No event comes faster than cycles, so a budget of cycles bounds them all. */
void pmu_plan(CPUX86State *env)
{
	struct pmu_state *pmu = &env->pmu;
	int64_t left[PMU_NOTHING];

	if (!model_of(env))
		return;

	events_left(env, left);
	left[PMU_CYCLES] /= 1 + model_of(env)->slowness;
	pmu->budget = MIN(MIN(left[PMU_INSTRUCTIONS], left[PMU_BRANCHES]), left[PMU_CYCLES]);
	pmu->work -= PMU_WORK(PMU_CYCLES, pmu->budget);
}

/* The caller leaves the translated code next. */
static void interrupt(CPUX86State *env)
{
	env->pmu.skidding = false;
	env_cpu(env)->can_do_io = 1;

	qemu_mutex_lock_iothread();
	apic_deliver_pmi(env_archcpu(env)->apic_state, model_of(env)->masks_interrupt);
	qemu_mutex_unlock_iothread();
}

/* A CPU that sleeps runs no instructions to skid over. */
void pmu_halt(CPUX86State *env)
{
	pmu_settle(env);
	if (env->pmu.skidding)
		interrupt(env);
	pmu_plan(env);
}

static bool needs_steps(CPUX86State *env, int64_t work)
{
	int64_t events[PMU_NOTHING], left[PMU_NOTHING];

	unpack(env, work, events);
	events_left(env, left);

	return events[PMU_INSTRUCTIONS] > 1 &&
	       (events[PMU_INSTRUCTIONS] > left[PMU_INSTRUCTIONS] ||
		events[PMU_CYCLES] >= left[PMU_CYCLES]);
}

/* The block that is about to start has added @work, and that used up the budget. */
void helper_pmu_block(CPUX86State *env, uint64_t work)
{
	struct pmu_state *pmu = &env->pmu;
	CPUState *cpu = env_cpu(env);
	bool leave = true;

	pmu->work -= work;
	pmu_settle(env);

	if (pmu->skidding && pmu->skid_left <= 0)
		interrupt(env);
	else if (needs_steps(env, work))
		cpu->cflags_next_tb = curr_cflags(cpu) | 1;
	else
		leave = false;

	pmu_plan(env);
	pmu->work += work;
	if (leave)
		cpu_loop_exit_restore(cpu, GETPC());
}
