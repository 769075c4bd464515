// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Intel's architectural performance monitoring, after volume 3B of its Software
 * Developer's Manual. There is no PEBS, LBR, BTS or TopDown.
 */
#include "qemu/osdep.h"
#include "cpu.h"

#define MSR_COUNTER		0xc1
#define MSR_SELECT		0x186
#define MSR_FIXED_COUNTER	0x309
#define MSR_CAPABILITIES	0x345
#define MSR_FIXED_CONTROL	0x38d
#define MSR_STATUS		0x38e
#define MSR_CONTROL		0x38f
#define MSR_STATUS_RESET	0x390
#define MSR_WIDE_COUNTER	0x4c1

#define CAPABILITY_WIDE_WRITES	BIT(13)
#define CPUID_7_EDX_HYBRID	BIT(15)
/* Of the seven architectural events: cache references, cache misses, branch misses */
#define MISSING_EVENTS		(BIT(3) | BIT(4) | BIT(6))
#define CORE_TYPE_ATOM		0x20
#define CORE_TYPE_CORE		0x40

static const struct pmu_model atom;

static enum pmu_event event_of(uint64_t select)
{
	switch (select & 0xffff) {
	case 0x003c:
	case 0x013c:	/* reference cycles */
		return PMU_CYCLES;
	case 0x00c0:
		return PMU_INSTRUCTIONS;
	case 0x00c4:
		return PMU_BRANCHES;
	default:
		return PMU_NOTHING;
	}
}

static void control_fixed(const struct pmu_model *model, struct pmu_state *pmu)
{
	static const enum pmu_event events[PMU_MAX_FIXED] = {
		PMU_INSTRUCTIONS, PMU_CYCLES, PMU_CYCLES, PMU_NOTHING,
	};

	for (int i = 0; i < model->fixed; i++) {
		struct pmu_counter *counter = &pmu->counters[PMU_MAX_GENERAL + i];
		int bits = extract64(pmu->fixed_control, 4 * i, 4);

		counter->event = events[i];
		counter->kernel = bits & BIT(0);
		counter->user = bits & BIT(1);
		counter->interrupts = bits & BIT(3);
	}
}

static bool counter_msr(const struct pmu_model *model, struct pmu_state *pmu,
			uint32_t msr, uint64_t *value, bool write)
{
	struct pmu_counter *counter;

	if (msr - MSR_SELECT < model->general) {
		counter = &pmu->counters[msr - MSR_SELECT];
		pmu_register(&counter->select, value, write);
		pmu_select(counter, event_of(counter->select));
		return true;
	}

	if (msr - MSR_COUNTER < model->general) {
		counter = &pmu->counters[msr - MSR_COUNTER];
		*value = (int32_t)*value;
	} else if (msr - MSR_WIDE_COUNTER < model->general) {
		counter = &pmu->counters[msr - MSR_WIDE_COUNTER];
	} else if (msr - MSR_FIXED_COUNTER < model->fixed) {
		counter = &pmu->counters[PMU_MAX_GENERAL + msr - MSR_FIXED_COUNTER];
	} else {
		return false;
	}

	pmu_register(&counter->value, value, write);
	counter->value %= PMU_WRAP;
	return true;
}

static bool intel_msr(const struct pmu_model *model, struct pmu_state *pmu,
		      uint32_t msr, uint64_t *value, bool write)
{
	switch (msr) {
	case MSR_CAPABILITIES:
		*value = CAPABILITY_WIDE_WRITES;
		return true;
	case MSR_FIXED_CONTROL:
		pmu_register(&pmu->fixed_control, value, write);
		control_fixed(model, pmu);
		return true;
	case MSR_CONTROL:
		pmu_register(&pmu->control, value, write);
		return true;
	case MSR_STATUS:
		*value = pmu->status;
		return true;
	case MSR_STATUS_RESET:
		if (write)
			pmu->status &= ~*value;
		/* A real skid is over long before a handler gets this far. */
		if (!pmu->status)
			pmu->skidding = false;
		*value = 0;
		return true;
	default:
		return counter_msr(model, pmu, msr, value, write);
	}
}

static void intel_cpuid(const struct pmu_model *model, uint32_t leaf, uint32_t *regs)
{
	/* Each core of an Alder Lake names only the counters that all of them have. */
	const struct pmu_model *common = model->odd ?: model;

	switch (leaf) {
	case 1:
		if (model->version > 2)
			regs[R_ECX] |= CPUID_EXT_PDCM;
		break;
	case 7:
		if (common == &atom)
			regs[R_EDX] |= CPUID_7_EDX_HYBRID;
		break;
	case 0xa:
		regs[R_EAX] = common->version | common->general << 8 | 48 << 16 | 7 << 24;
		regs[R_EBX] = MISSING_EVENTS;
		regs[R_ECX] = common->version >= 5 ? BIT(common->fixed) - 1 : 0;
		regs[R_EDX] = common->fixed | 48 << 5;
		break;
	case 0x1a:
		if (common == &atom)
			regs[R_EAX] = (model == &atom ? CORE_TYPE_ATOM : CORE_TYPE_CORE) << 24 | 1;
		break;
	}
}

#define INTEL .masks_interrupt = true, .cpuid = intel_cpuid, .msr = intel_msr

const struct pmu_model pmu_intel = {
	INTEL, .name = "intel", .version = 4, .general = 4, .fixed = 3,
};

/* What a hypervisor shows of it, with no writes wider than 32 bits */
const struct pmu_model pmu_intel_v2 = {
	INTEL, .name = "intel-v2", .version = 2, .general = 4, .fixed = 3,
};

const struct pmu_model pmu_hybrid = {
	INTEL, .name = "hybrid", .version = 5, .general = 8, .fixed = 4, .odd = &atom,
};

static const struct pmu_model atom = {
	INTEL, .version = 5, .general = 6, .fixed = 3, .slowness = 1,
};
