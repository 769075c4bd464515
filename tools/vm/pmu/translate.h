/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The code that counts a block. This is a part of QEMU's x86 translator.
 */

/* The word of an instruction's start that has the work from there to the block's end */
#define WORK_AHEAD	2

/* The block's work is known only at its end, when pmu_end_block() fills it in. */
static void pmu_begin_block(DisasContext *s)
{
	TCGv_i64 work = tcg_temp_local_new_i64(), sum = tcg_temp_new_i64();
	TCGLabel *run;

	tcg_gen_mov_i64(work, tcg_constant_i64(0));
	s->pmu_work_op = tcg_last_op();

	tcg_gen_ld_i64(sum, cpu_env, offsetof(CPUX86State, pmu.work));
	tcg_gen_add_i64(sum, sum, work);
	tcg_gen_st_i64(sum, cpu_env, offsetof(CPUX86State, pmu.work));

	/* Such a block runs one instruction again, and nothing may come between. */
	if (!(tb_cflags(s->base.tb) & CF_NOIRQ)) {
		run = gen_new_label();
		tcg_gen_brcondi_i64(TCG_COND_LT, sum, 0, run);
		gen_helper_pmu_block(cpu_env, work);
		gen_set_label(run);
	}

	tcg_temp_free_i64(sum);
	tcg_temp_free_i64(work);
}

static void pmu_begin_instruction(DisasContext *s)
{
	s->pmu_start_op = tcg_last_op();
	if (s->pmu && s->base.num_insns == 1)
		pmu_begin_block(s);
}

/* Until the block ends, the word has the instruction's own work. */
static void pmu_end_instruction(DisasContext *s, CPUX86State *env)
{
	uint8_t code[X86_MAX_INSN_LENGTH];
	int length = MIN(cur_insn_len(s), sizeof(code));

	if (!s->pmu)
		return;

	for (int i = 0; i < length; i++)
		code[i] = translator_ldub(env, &s->base, s->base.pc_next + i);
	tcg_set_insn_start_param(s->pmu_start_op, WORK_AHEAD, pmu_price(code, length, CODE64(s)));
}

static void pmu_end_block(DisasContext *s)
{
	int64_t ahead = 0;
	TCGOp *op;

	if (!s->pmu)
		return;

	QTAILQ_FOREACH_REVERSE(op, &tcg_ctx->ops, link) {
		if (op->opc != INDEX_op_insn_start)
			continue;

		ahead += tcg_get_insn_start_param(op, WORK_AHEAD);
		tcg_set_insn_start_param(op, WORK_AHEAD, ahead);
	}
	tcg_set_insn_param(s->pmu_work_op, 1, tcgv_i64_arg(tcg_constant_i64(ahead)));
}

/* A string instruction goes round again. It retires once, but each turn takes a cycle. */
static void pmu_repeat(DisasContext *s)
{
	if (!s->pmu)
		return;

	tcg_gen_ld_i64(s->tmp1_i64, cpu_env, offsetof(CPUX86State, pmu.work));
	tcg_gen_subi_i64(s->tmp1_i64, s->tmp1_i64, PMU_WORK(PMU_INSTRUCTIONS, 1));
	tcg_gen_st_i64(s->tmp1_i64, cpu_env, offsetof(CPUX86State, pmu.work));
}
