/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Performance counters for QEMU's emulated x86 CPUs. hooks.patch calls these.
 */
#ifndef I386_TCG_PMU_H
#define I386_TCG_PMU_H

#define PMU_MAX_GENERAL	8
#define PMU_MAX_FIXED	4
#define PMU_FIXED_BIT	32	/* of the first fixed counter, in control and status */
#define PMU_WRAP	BIT_ULL(48)

enum pmu_event {
	PMU_INSTRUCTIONS,
	PMU_BRANCHES,
	PMU_CYCLES,
	PMU_NOTHING,
};

/*
 * Work has a field for each event, so that one addition counts a whole block of
 * translated code. Cycles are on top: their sign tells when to look at the counters.
 */
#define PMU_WORK_BITS		21
#define PMU_WORK(event, n)	((int64_t)(n) * (INT64_C(1) << ((event) * PMU_WORK_BITS)))

struct pmu_counter {
	uint64_t	value;
	uint64_t	select;		/* the register, for a general counter */
	enum pmu_event	event;
	bool		user;
	bool		kernel;
	bool		interrupts;
};

/* Only the CPU's own thread touches this, so CPUs can run in parallel. */
struct pmu_state {
	/* What the counters have not been told of yet, less 'budget' cycles */
	int64_t			work;
	int64_t			budget;

	struct pmu_counter	counters[PMU_MAX_GENERAL + PMU_MAX_FIXED];
	uint64_t		fixed_control;
	uint64_t		control;
	uint64_t		status;

	bool			skidding;
	int64_t			skid_left;	/* instructions until the interrupt */
	uint64_t		random;
	uint32_t		writes;
};

/* A kind of core, and how a guest talks to its counters */
struct pmu_model {
	const char		*name;
	int			version;
	int			general;
	int			fixed;
	bool			masks_interrupt;
	/* The cycles that each instruction takes beyond its price */
	int			slowness;
	/* The model of the CPUs with an odd number, if it is another */
	const struct pmu_model	*odd;

	void (*cpuid)(const struct pmu_model *model, uint32_t leaf, uint32_t *regs);
	/* Returns false if the register is not the PMU's. */
	bool (*msr)(const struct pmu_model *model, struct pmu_state *pmu,
		    uint32_t msr, uint64_t *value, bool write);
};

extern const struct pmu_model pmu_intel, pmu_intel_v2, pmu_hybrid, pmu_amd, pmu_amd_v1;

int64_t pmu_price(const uint8_t *code, int length, bool code64);

bool pmu_realize(X86CPU *cpu, Error **errp);
void pmu_settle(CPUArchState *env);
void pmu_plan(CPUArchState *env);
void pmu_halt(CPUArchState *env);

void pmu_cpuid(CPUArchState *env, uint32_t leaf, uint32_t subleaf);
bool pmu_msr(CPUArchState *env, uint32_t msr, uint64_t *value, bool write);
bool pmu_rdpmc(CPUArchState *env, uint32_t index, uint64_t *value);

static inline void pmu_register(uint64_t *reg, uint64_t *value, bool write)
{
	if (write)
		*reg = *value;
	else
		*value = *reg;
}

void pmu_select(struct pmu_counter *counter, enum pmu_event event);

#endif /* I386_TCG_PMU_H */
