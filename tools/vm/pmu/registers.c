// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The choice of a model, and what the vendors' registers have in common.
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "cpu.h"

/* No real CPU has this. EAX is how often the CPU has written to its PMU. */
#define LEAF_WRITES		0x400000f0

#define SELECT_USER		BIT(16)
#define SELECT_KERNEL		BIT(17)
#define SELECT_EDGE		BIT(18)
#define SELECT_INTERRUPT	BIT(20)
#define SELECT_ENABLE		BIT(22)
#define SELECT_THRESHOLD	MAKE_64BIT_MASK(24, 8)

#define RDPMC_METRICS		BIT(29)
#define RDPMC_FIXED		BIT(30)

static const struct pmu_model *const models[] = {
	&pmu_intel, &pmu_intel_v2, &pmu_hybrid, &pmu_amd, &pmu_amd_v1,
};

bool pmu_realize(X86CPU *cpu, Error **errp)
{
	if (!cpu->pmu_name)
		return true;

	for (int i = 0; i < ARRAY_SIZE(models); i++) {
		if (strcmp(cpu->pmu_name, models[i]->name))
			continue;

		cpu->pmu_model = cpu->apic_id % 2 && models[i]->odd ? models[i]->odd : models[i];
		return true;
	}

	error_setg(errp, "x-pmu: there is no model '%s'", cpu->pmu_name);
	return false;
}

/* @counter->select has been written, and names @event. */
void pmu_select(struct pmu_counter *counter, enum pmu_event event)
{
	bool enabled = counter->select & SELECT_ENABLE;

	counter->event = counter->select & (SELECT_EDGE | SELECT_THRESHOLD) ? PMU_NOTHING : event;
	counter->user = enabled && counter->select & SELECT_USER;
	counter->kernel = enabled && counter->select & SELECT_KERNEL;
	counter->interrupts = counter->select & SELECT_INTERRUPT;
}

/* Add to the answer that CPUID has left in the registers. */
void pmu_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf)
{
	const struct pmu_model *model = env_archcpu(env)->pmu_model;
	uint32_t regs[R_EBX + 1];

	if (!model || (leaf == 7 && subleaf))
		return;

	for (int i = 0; i < ARRAY_SIZE(regs); i++)
		regs[i] = env->regs[i];

	if (leaf == LEAF_WRITES)
		regs[R_EAX] = env->pmu.writes;
	else
		model->cpuid(model, leaf, regs);

	for (int i = 0; i < ARRAY_SIZE(regs); i++)
		env->regs[i] = regs[i];
}

bool pmu_msr(CPUX86State *env, uint32_t msr, uint64_t *value, bool write)
{
	const struct pmu_model *model = env_archcpu(env)->pmu_model;
	bool ours;

	if (!model)
		return false;

	pmu_settle(env);
	ours = model->msr(model, &env->pmu, msr, value, write);
	env->pmu.writes += ours && write;
	pmu_plan(env);

	return ours;
}

/* Returns false if there is no such counter. */
bool pmu_rdpmc(CPUX86State *env, uint32_t index, uint64_t *value)
{
	const struct pmu_model *model = env_archcpu(env)->pmu_model;

	if (!model)
		return false;

	/* Linux takes TopDown for granted on a hybrid's big cores. */
	if (index == RDPMC_METRICS && model->fixed == PMU_MAX_FIXED) {
		*value = 0;
		return true;
	}

	if (index - RDPMC_FIXED < model->fixed)
		index += PMU_MAX_GENERAL - RDPMC_FIXED;
	else if (index >= model->general)
		return false;

	pmu_settle(env);
	*value = env->pmu.counters[index].value;
	pmu_plan(env);

	return true;
}
