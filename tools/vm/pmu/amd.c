// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * AMD's core counters, after volume 2 of its Architecture Programmer's Manual.
 * Version 2 is PerfMonV2. There is no IBS, BRS or LBR, and no merged pair.
 */
#include "qemu/osdep.h"
#include "cpu.h"

#define MSR_STATUS		0xc0000300
#define MSR_CONTROL		0xc0000301
#define MSR_STATUS_CLEAR	0xc0000302
/* Each counter has its select register, and then its value. */
#define MSR_PAIRS		0xc0010200

#define SELECT_EVENT		(MAKE_64BIT_MASK(32, 4) | 0xff)
#define SELECT_GUEST_ONLY	BIT_ULL(40)
#define SELECT_HOST_ONLY	BIT_ULL(41)

#define CPUID_PERFMON_V2	BIT(0)

static enum pmu_event event_of(uint64_t select)
{
	if ((select & (SELECT_GUEST_ONLY | SELECT_HOST_ONLY)) == SELECT_GUEST_ONLY)
		return PMU_NOTHING;

	switch (select & SELECT_EVENT) {
	case 0x76:
		return PMU_CYCLES;
	case 0xc0:
		return PMU_INSTRUCTIONS;
	case 0xc2:
		return PMU_BRANCHES;
	default:
		return PMU_NOTHING;
	}
}

static bool global_msr(struct pmu_state *pmu, uint32_t msr, uint64_t *value, bool write)
{
	switch (msr) {
	case MSR_STATUS:
		*value = pmu->status;
		return true;
	case MSR_CONTROL:
		pmu_register(&pmu->control, value, write);
		return true;
	case MSR_STATUS_CLEAR:
		if (write)
			pmu->status &= ~*value;
		*value = 0;
		return true;
	default:
		return false;
	}
}

static bool amd_msr(const struct pmu_model *model, struct pmu_state *pmu,
		    uint32_t msr, uint64_t *value, bool write)
{
	uint32_t offset = msr - MSR_PAIRS;
	struct pmu_counter *counter;

	if (offset / 2 >= model->general)
		return model->version >= 2 && global_msr(pmu, msr, value, write);

	counter = &pmu->counters[offset / 2];
	pmu_register(offset % 2 ? &counter->value : &counter->select, value, write);
	counter->value %= PMU_WRAP;
	pmu_select(counter, event_of(counter->select));
	return true;
}

static void amd_cpuid(const struct pmu_model *model, uint32_t leaf, uint32_t *regs)
{
	if (leaf == 0x80000001)
		regs[R_ECX] |= CPUID_EXT3_PERFCORE;

	if (leaf == 0x80000022 && model->version >= 2) {
		regs[R_EAX] = CPUID_PERFMON_V2;
		regs[R_EBX] = model->general;
	}
}

const struct pmu_model pmu_amd = {
	.name = "amd", .version = 2, .general = 6, .cpuid = amd_cpuid, .msr = amd_msr,
};

const struct pmu_model pmu_amd_v1 = {
	.name = "amd-v1", .version = 1, .general = 6, .cpuid = amd_cpuid, .msr = amd_msr,
};
