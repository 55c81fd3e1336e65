// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pt-steps PERIOD PROGRAM...: single-steps an x86-64 program, and writes the raw stream that Intel
 * PT would, tracing user space. A PSB comes every PERIOD instructions, and now and then an
 * interrupt. The file `branches` gets each taken branch as "FROM TO", and `maps` the mappings. */
#include <err.h>

#ifndef __x86_64__

int main(void)
{
	errx(1, "pt-steps needs an x86-64 machine");
}

#else

#include <Zydis/Zydis.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pt-encode.h"

enum {
	RETURN_STACK_SIZE = 64,
	OUTCOMES_PER_PACKET = 6,
	INTERRUPT_PERIOD = 1009
};

struct tracer {
	FILE *branches;
	struct pt_packet_tnt outcomes;
	uint64_t last_ip, returns[RETURN_STACK_SIZE];
	size_t return_count;
};

static void flush_outcomes(struct tracer *tracer)
{
	if (tracer->outcomes.bit_size)
		emit((struct pt_packet){ ppt_tnt_8, .payload.tnt = tracer->outcomes });
	tracer->outcomes = (struct pt_packet_tnt){ 0 };
}

static void add_outcome(struct tracer *tracer, bool is_taken)
{
	tracer->outcomes.payload = tracer->outcomes.payload << 1 | is_taken;
	if (++tracer->outcomes.bit_size == OUTCOMES_PER_PACKET)
		flush_outcomes(tracer);
}

/* An @ip of 0 is suppressed. */
static void emit_ip(struct tracer *tracer, enum pt_packet_type type, uint64_t ip)
{
	uint64_t changed = ip ^ tracer->last_ip;
	enum pt_ip_compression form = changed >> 32   ? pt_ipc_sext_48
				      : changed >> 16 ? pt_ipc_update_32
						      : pt_ipc_update_16;

	flush_outcomes(tracer);
	emit((struct pt_packet){ type, .payload.ip = { ip ? form : pt_ipc_suppressed, ip } });
	if (ip)
		tracer->last_ip = ip;
}

/* @ip is 0 while tracing is off. */
static void synchronise(struct tracer *tracer, uint64_t ip)
{
	flush_outcomes(tracer);
	tracer->last_ip = tracer->return_count = 0;
	emit_bare(ppt_psb);
	emit((struct pt_packet){ ppt_mode, .payload.mode = { pt_mol_exec, .bits.exec.csl = 1 } });
	if (ip)
		emit_ip(tracer, ppt_fup, ip);
	emit_bare(ppt_psbend);
}

static void visit_kernel(struct tracer *tracer, uint64_t back_at, bool wants_sync)
{
	emit_ip(tracer, ppt_tip_pgd, 0);
	if (wants_sync)
		synchronise(tracer, 0);
	emit_ip(tracer, ppt_tip_pge, back_at);
}

static void trace_step(struct tracer *tracer, const ZydisDecodedInstruction *insn, uint64_t from,
		       uint64_t to)
{
	ZydisInstructionCategory kind = insn->meta.category;
	uint64_t next = from + insn->length;
	bool jumps = kind == ZYDIS_CATEGORY_CALL || kind == ZYDIS_CATEGORY_UNCOND_BR;
	bool returns = kind == ZYDIS_CATEGORY_RET, tests = kind == ZYDIS_CATEGORY_COND_BR;

	if (jumps || returns || (tests && to != next))
		fprintf(tracer->branches, "0x%" PRIx64 " 0x%" PRIx64 "\n", from, to);
	if (kind == ZYDIS_CATEGORY_CALL && tracer->return_count == RETURN_STACK_SIZE)
		errx(1, "the program's calls nest too deeply");
	if (kind == ZYDIS_CATEGORY_CALL)
		tracer->returns[tracer->return_count++] = next;
	if (tests)
		add_outcome(tracer, to != next);
	else if (returns && tracer->return_count && tracer->returns[--tracer->return_count] == to)
		add_outcome(tracer, true);
	else if (returns || (jumps && !insn->raw.imm[0].is_relative))
		emit_ip(tracer, ppt_tip, to);
	else if (kind == ZYDIS_CATEGORY_SYSCALL)
		visit_kernel(tracer, to, false);
}

static ZydisDecodedInstruction instruction_at(pid_t child, uint64_t ip)
{
	long words[] = { ptrace(PTRACE_PEEKTEXT, child, ip, NULL),
			 ptrace(PTRACE_PEEKTEXT, child, ip + sizeof(long), NULL) };
	ZydisDecodedInstruction insn;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(
		    ZydisDecoderDecodeInstruction(&decoder, NULL, words, sizeof(words), &insn)))
		errx(1, "no instruction at 0x%" PRIx64, ip);
	return insn;
}

/* Returns where the child stopped, or 0 if it is about to exit. */
static uint64_t await_stop(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status) || WSTOPSIG(status) != SIGTRAP)
		errx(1, "the program cannot be stepped");
	if (status >> 16 == PTRACE_EVENT_EXIT)
		return 0;
	return (uint64_t)ptrace(PTRACE_PEEKUSER, child, offsetof(struct user, regs.rip), NULL);
}

/* Returns once the child is somewhere else: a repeated instruction stops in each round. */
static uint64_t step(pid_t child, uint64_t from)
{
	uint64_t to;

	do
		ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
	while ((to = await_stop(child)) == from);
	return to;
}

static void trace_child(struct tracer *tracer, pid_t child, uint64_t period)
{
	uint64_t ip = await_stop(child);

	ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL);
	synchronise(tracer, 0);
	emit_ip(tracer, ppt_tip_pge, ip);
	for (uint64_t count = 1; ip; count++) {
		ZydisDecodedInstruction insn = instruction_at(child, ip);
		uint64_t to = step(child, ip);

		if (count % period == 0)
			synchronise(tracer, ip);
		if (count % INTERRUPT_PERIOD == 0) {
			emit_ip(tracer, ppt_fup, ip);
			visit_kernel(tracer, ip, count / INTERRUPT_PERIOD % 4 == 0);
		}
		if (to)
			trace_step(tracer, &insn, ip, to);
		ip = to;
	}
	emit_ip(tracer, ppt_tip_pgd, 0);
}

static FILE *open_or_die(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		err(1, "%s", path);
	return file;
}

static void copy_maps(pid_t child)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/maps", child);

	FILE *in = open_or_die(path, "re"), *out = open_or_die("maps", "we");

	for (int byte; (byte = getc(in)) != EOF;)
		putc(byte, out);
	fclose(in);
	fclose(out);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: pt-steps PERIOD PROGRAM...");

	pid_t child = fork();

	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execv(argv[2], argv + 2);
		err(1, "%s", argv[2]);
	}

	struct tracer tracer = { .branches = open_or_die("branches", "we") };

	trace_child(&tracer, child, strtoull(argv[1], NULL, 0));
	copy_maps(child);
	return fclose(tracer.branches) || fflush(stdout);
}

#endif
