// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/fold.h"

#include "base/support.h"
#include "code/code.h"
#include "model/branch_filter.h"

#define AT(offset) (0xffffffff81000000 + (offset))
#define F(offset) AT(0x100 + (offset))
#define G(offset) AT(0x200 + (offset))
#define RETPOLINE(offset) AT(0x300 + (offset))
#define RETURN_THUNK AT(0x320)
#define STATIC_CALL AT(0x340)
#define TIMER AT(0x360)
#define SYSCALL AT(0x380)
#define USER 0x401000

#define B(source, destination, kind)                                                        \
	{                                                                                   \
		.from = (source), .to = (destination), .type = BRANCH_##kind, .entries = 1, \
		.cycles = 30000, .flags = BRANCH_HAS_CYCLES                                 \
	}
#define THROUGH_RETPOLINE(to) B(RETPOLINE(0), RETPOLINE(12), CALL), B(RETPOLINE(16), to, RET)
#define FOLD(...)                              \
	fold((struct branch[]){ __VA_ARGS__ }, \
	     sizeof((struct branch[]){ __VA_ARGS__ }) / sizeof(struct branch))

static struct capture capture = { .can.filter = PERF_SAMPLE_BRANCH_ANY };
static struct machine *machine;
static uint8_t text[0x400];

static bool read_text(void *context, uint64_t addr, void *bytes, size_t size)
{
	(void)context;
	if (addr - AT(0) > sizeof(text) - size)
		return false;
	memcpy(bytes, text + (addr - AT(0)), size);
	return true;
}

static void set_up(void)
{
	static const uint8_t f[] = {
		0x74, 0x07, /* je f+9 */
		0xe8, 0xf9, 0x01, 0x00, 0x00, /* call __x86_indirect_thunk_r11 */
		0xff, 0xd1, /* call *%rcx */
		0x75, 0xf5, /* jne f */
		0xff, 0x20, /* jmp *(%rax) */
	};
	struct error error;
	struct memory_file symbols =
		memory_file("ffffffff81000000 T _text\n"
			    "ffffffff81000100 T f\n"
			    "ffffffff810001f0 T __pfx_g\n"
			    "ffffffff81000200 T g\n"
			    "ffffffff81000300 T __x86_indirect_thunk_r11\n"
			    "ffffffff81000320 T __x86_return_thunk\n"
			    "ffffffff81000340 T __SCT__hook\n"
			    "ffffffff81000360 T asm_sysvec_apic_timer_interrupt\n"
			    "ffffffff81000380 T entry_SYSCALL_64\n"
			    "ffffffff810003a0 t f.cold\n"
			    "ffffffff81000400 T _etext\n");

	memset(text, 0x90, sizeof(text));
	memcpy(text + 0x100, f, sizeof(f));
	memcpy(text + 0x3a0, (uint8_t[]){ 0xff, 0xe2 }, 2); /* jmp *%rdx */
	memcpy(text + 0x210, (uint8_t[]){ 0x48, 0xcf, 0x48, 0x0f, 0x07 }, 5); /* iretq; sysretq */
	machine = machine_new(catalog_new());
	machine_set_arch(machine, ARCH_X86_64);
	machine_set_kernel_reader(machine, read_text, NULL);
	cr_assert_eq(machine_load_kallsyms(machine, symbols.path, &error), 0);
}

TestSuite(fold, .init = set_up);

static struct sample fold(struct branch *branches, size_t count)
{
	struct sample sample = { &capture, machine, .branches = branches, .count = count };

	machine_locate(&sample);
	classify_sample(&sample);
	fold_sample(&sample);

	size_t entries = sample.removed[REMOVED_PARTIAL];

	for (size_t i = 0; i < sample.count; i++) {
		entries += branches[i].entries;
		cr_expect_eq(branches[i].edge,
			     machine_edge(machine, 0, branches[i].from, branches[i].to));
	}
	cr_expect_eq(entries, count);
	return sample;
}

static void expect_one(struct sample sample, uint64_t from, uint64_t to, enum branch_type type)
{
	cr_assert_eq(sample.count, 1);
	cr_expect_eq(sample.branches->from, from);
	cr_expect_eq(sample.branches->to, to);
	cr_expect_eq(sample.branches->type, type);
}

static struct site *site(uint64_t addr)
{
	return machine_site(machine, 0, addr);
}

Test(fold, each_kind_of_thunk_becomes_one_branch)
{
	expect_one(FOLD(B(F(2), RETPOLINE(0), CALL), THROUGH_RETPOLINE(G(0))), F(2), G(0),
		   BRANCH_IND_CALL);
	expect_one(FOLD(B(F(20), RETPOLINE(0), UNCOND), THROUGH_RETPOLINE(G(0))), F(20), G(0),
		   BRANCH_IND);
	expect_one(FOLD(B(G(9), RETURN_THUNK, COND), B(RETURN_THUNK, F(7), RET)), G(9), F(7),
		   BRANCH_RET);
	expect_one(FOLD(B(F(30), STATIC_CALL, CALL), B(STATIC_CALL, G(0), UNCOND)), F(30), G(0),
		   BRANCH_CALL);
	expect_one(FOLD(B(F(30), G(0) - 9, CALL)), F(30), G(0), BRANCH_CALL);
}

Test(fold, an_empty_static_call_stays_a_call_and_a_return)
{
	cr_expect_eq(FOLD(B(F(30), STATIC_CALL, CALL), B(STATIC_CALL, F(35), RET)).count, 2);
}

Test(fold, cycles_saturate_and_one_miss_is_a_miss)
{
	struct branch chain[] = { B(F(2), RETPOLINE(0), CALL), THROUGH_RETPOLINE(G(0)) };

	chain[2].flags |= BRANCH_HAS_PREDICTION | BRANCH_MISPREDICTED;
	fold(chain, 3);
	cr_expect_eq(chain->cycles, UINT16_MAX);
	cr_expect(chain->flags & BRANCH_MISPREDICTED);
}

Test(fold, half_a_thunk_is_no_branch)
{
	struct branch broken[] = { B(F(2), RETPOLINE(0), CALL), THROUGH_RETPOLINE(G(0)) };

	broken[1].flags |= BRANCH_AFTER_GAP;
	cr_expect_eq(fold(broken, 3).count, 0);
	cr_expect_eq(FOLD(THROUGH_RETPOLINE(G(0))).count, 0);
	cr_expect_eq(FOLD(B(G(9), RETURN_THUNK, UNCOND)).count, 0);
	expect_one(FOLD(B(G(9), RETURN_THUNK, UNCOND), B(RETURN_THUNK, TIMER, RET)), RETURN_THUNK,
		   TIMER, BRANCH_IRQ);
}

Test(fold, a_filter_keeps_the_half_that_is_true)
{
	capture.can.filter = PERF_SAMPLE_BRANCH_ANY_RETURN;
	expect_one(FOLD(B(RETPOLINE(16), G(0), RET), B(RETURN_THUNK, F(7), RET)), RETURN_THUNK,
		   F(7), BRANCH_RET);
}

Test(fold, evidence_corrects_the_hardware)
{
	expect_one(FOLD(B(USER, SYSCALL, IRQ)), USER, SYSCALL, BRANCH_SYSCALL);
	expect_one(FOLD(B(G(0x12), USER, IRQ)), G(0x12), USER, BRANCH_SYSRET);
	expect_one(FOLD(B(G(0x10), F(9), IRQ)), G(0x10), F(9), BRANCH_ERET);
	expect_one(FOLD(B(F(7), TIMER, IND_CALL)), F(7), TIMER, BRANCH_IRQ);
	expect_one(FOLD(B(F(0), F(9), UNKNOWN)), F(0), F(9), BRANCH_COND);
	expect_one(FOLD(B(F(0), F(11), UNKNOWN)), F(0), F(11), BRANCH_UNKNOWN);
}

Test(fold, straight_runs_and_calls_come_from_the_code)
{
	const struct straight_run *run =
		code_straight_run(machine, 0, site(F(9)), F(9), site(F(11)));

	cr_assert(run->is_known && run->count == 1);
	cr_expect_eq(run->conditionals[0], site(F(9)));
	cr_expect_not(code_straight_run(machine, 0, site(F(0)), F(0), site(F(9)))->is_known);
	cr_expect_not(code_straight_run(machine, 0, site(F(9)), F(9), site(F(10)))->is_known);
	cr_expect_eq(code_call_before(machine, 0, site(F(7)), F(7)), site(F(2)));
	cr_expect_null(code_call_before(machine, 0, site(F(11)), F(11)));
}

Test(fold, indirect_sites_outlast_the_probes_put_on_them)
{
	struct indirect_sites sites = { 0 };

	cr_assert(code_indirect_sites(machine, F(0), &sites));
	cr_assert_eq(sites.count, 4);
	cr_expect(sites.at[0].addr == F(2) && sites.at[0].type == BRANCH_IND_CALL &&
		  sites.at[0].reg == 11);
	cr_expect(sites.at[1].addr == F(7) && sites.at[1].reg == 1);
	cr_expect(sites.at[2].type == BRANCH_IND && sites.at[2].reg == NO_REGISTER);
	cr_expect(sites.at[3].addr == AT(0x3a0) && sites.at[3].reg == 2);
	text[0x102] = 0xcc;
	cr_expect_eq(code_call_before(machine, 0, site(F(9)), F(9)), site(F(7)));
}

Test(fold, code_under_a_probe_is_not_known)
{
	struct indirect_sites sites = { 0 };

	text[0x102] = 0xcc;
	cr_expect_not(code_indirect_sites(machine, F(0), &sites));
	cr_expect_null(code_call_before(machine, 0, site(F(9)), F(9)));
}
