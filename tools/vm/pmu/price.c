// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What an instruction counts for. Documentation/testing.rst states this model.
 */
#include "qemu/osdep.h"
#include "cpu.h"

#define WORK(branches, cycles)							\
	(PMU_WORK(PMU_INSTRUCTIONS, 1) + PMU_WORK(PMU_BRANCHES, branches) +	\
	 PMU_WORK(PMU_CYCLES, cycles))

#define PLAIN		WORK(0, 1)
#define BRANCH		WORK(1, 2)
#define MULTIPLY	WORK(0, 3)
#define DIVIDE		WORK(0, 20)

static bool is_prefix(uint8_t byte, bool code64)
{
	switch (byte) {
	case 0x26: case 0x2e: case 0x36: case 0x3e:
	case 0x64 ... 0x67:
	case 0xf0: case 0xf2: case 0xf3:
		return true;
	case 0x40 ... 0x4f:
		return code64;
	default:
		return false;
	}
}

int64_t pmu_price(const uint8_t *code, int length, bool code64)
{
	int next, operation;

	for (; length > 1 && is_prefix(*code, code64); length--)
		code++;

	next = length > 1 ? code[1] : 0;
	operation = extract32(next, 3, 3);

	switch (*code) {
	case 0x70 ... 0x7f:	/* jcc */
	case 0xc2 ... 0xc3:	/* ret */
	case 0xe0 ... 0xe3:	/* loop, jrcxz */
	case 0xe8:		/* call */
	case 0xe9: case 0xeb:	/* jmp */
		return BRANCH;
	case 0x69: case 0x6b:
		return MULTIPLY;
	case 0x0f:
		if (next >= 0x80 && next <= 0x8f)
			return BRANCH;
		return next == 0xaf ? MULTIPLY : PLAIN;
	case 0xf6 ... 0xf7:
		if (operation >= 6)
			return DIVIDE;
		return operation >= 4 ? MULTIPLY : PLAIN;
	case 0xff:		/* call and jmp, through a pointer */
		return operation == 2 || operation == 4 ? BRANCH : PLAIN;
	default:
		return PLAIN;
	}
}
