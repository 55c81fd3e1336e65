// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The graphs of arm64's kernel functions. The words are what GNU as makes of the comments. */
#include "base/support.h"
#include "code/exclusive.h"

#define TEXT 0xffff800080000000
#define MODULE 0xffff800070000000
#define NOP 0xd503201f
#define RET 0xd65f03c0

enum {
	TABLE_AT = 0x100,
};

static uint8_t text[0x200], module[0x200];

static bool read_text(void *context, uint64_t addr, void *bytes, size_t size)
{
	uint64_t offset = addr - (addr < TEXT ? MODULE : TEXT);

	(void)context;
	if (offset > sizeof(text) || size > sizeof(text) - offset)
		return false;
	memcpy(bytes, (addr < TEXT ? module : text) + offset, size);
	return true;
}

static struct machine *machine_with(const char *symbols)
{
	struct machine *machine = machine_new(catalog_new());
	struct error error;

	machine_set_arch(machine, ARCH_ARM64);
	machine_set_kernel_reader(machine, read_text, NULL);
	cr_assert_eq(machine_load_kallsyms(machine, memory_file(symbols).path, &error), 0);
	return machine;
}

static struct graph *graph_of(const uint32_t *code, size_t size)
{
	char symbols[128];

	memcpy(text, code, size);
	snprintf(symbols, sizeof(symbols), "%lx T _text\n%lx T f\n%lx T _etext\n", TEXT, TEXT,
		 TEXT + size);
	return graph_read(machine_with(symbols), TEXT);
}

/* @expected are instructions' numbers. */
static void expect_targets(const struct graph *graph, size_t jump, const size_t *expected,
			   size_t count)
{
	cr_assert(graph);
	cr_assert_eq(graph->vertices[jump].target_count, count);
	cr_expect_not(graph->has_calls);
	for (size_t i = 0; i < count; i++)
		cr_expect_eq(graph->vertices[jump].targets[i], &graph->vertices[expected[i]]);
}

Test(arm64_graph, gccs_table_has_signed_bytes_and_ends_where_the_check_says)
{
	static const uint32_t code[] = {
		0x7100081f, 0x54000069, /* cmp w0, #2; b.ls 1f */
		0x128002a0, RET, /* mov w0, #-22 */
		0x90000001, 0x91040021, /* 1: adrp x1, f; add x1, x1, #0x100 */
		0x38604820, 0x10000061, /* ldrb w0, [x1, w0, uxtw]; adr x1, 2f */
		0x8b208820, 0xd61f0000, /* add x0, x1, w0, sxtb #2; br x0 */
		0x52800020, RET, /* 2: mov w0, #1 */
	};

	memcpy(text + TABLE_AT, (int8_t[]){ 0, -8, 1, 0 }, 4);
	expect_targets(graph_of(code, sizeof(code)), 9, (size_t[]){ 10, 2, 11 }, 3);
}

Test(arm64_graph, clangs_table_is_found_outside_its_loop)
{
	static const uint32_t code[] = {
		0x90000009, 0x91040129, /* adrp x9, f; add x9, x9, #0x100 */
		0xf100051f, 0x540000c8, /* 1: cmp x8, #1; b.hi 3f */
		0x1000008a, 0x3868692b, /* adr x10, 2f; ldrb w11, [x9, x8] */
		0x8b0b094a, 0xd61f0140, /* add x10, x10, x11, lsl #2; br x10 */
		0x17fffffa, RET, /* 2: b 1b; 3: */
	};

	memcpy(text + TABLE_AT, (uint8_t[]){ 1, 0 }, 2);
	expect_targets(graph_of(code, sizeof(code)), 7, (size_t[]){ 9, 8 }, 2);
}

Test(arm64_graph, a_jump_through_an_argument_leaves_the_function)
{
	static const uint32_t code[] = { 0xf8607821,
					 0xd61f0020 }; /* ldr x1, [x1, x0, lsl #3]; br x1 */

	cr_expect_eq(graph_of(code, sizeof(code))->vertices[1].way_out, WAY_INDIRECT);
}

Test(arm64_graph, the_hook_an_exclusive_sequence_and_the_next_functions_data_are_known)
{
	static const uint32_t code[] = {
		0xaa1e03e9, NOP, /* mov x9, x30 */
		0x885f7c01, 0x34000061, /* 1: ldxr w1, [x0]; cbz w1, 2f */
		0x88027c01, 0x35ffffa2, /* stxr w2, w1, [x0]; cbnz w2, 1b */
		RET,	    NOP, /* 2: */
		0x34000020, 0xffff8000, /* an address whose low half reads as a cbz */
	};
	const struct graph *graph = graph_of(code, sizeof(code));

	cr_assert(graph);
	cr_expect_eq(graph->body, TEXT + 8);
	cr_assert_eq(graph->count, 8);
	for (size_t i = 0; i < graph->count; i++) {
		cr_expect_eq(code_is_exclusive(graph->machine, TEXT + 4 * i), i >= 2 && i <= 4,
			     "%zu", i);
		cr_expect_not(vertex_is_conditional(&graph->vertices[i]), "%zu", i);
	}
}

Test(arm64_graph, a_kprobe_may_hide_a_branch)
{
	static const uint32_t code[] = { NOP, 0xd4200080, RET }; /* brk #4 */

	cr_expect_null(graph_of(code, sizeof(code)));
}

Test(arm64_graph, a_kprobe_before_the_hook_hides_nothing)
{
	static const uint32_t plain[] = { 0xd4200080 /* brk #4 */, NOP, RET };
	static const uint32_t padded[] = { 0xd4200080, 0xaa1e03e9 /* mov x9, x30 */, NOP, RET };
	const struct graph *graph = graph_of(plain, sizeof(plain));

	cr_assert(graph);
	cr_expect_eq(graph->vertices[0].next, &graph->vertices[1]);
	cr_expect_not(graph->vertices[0].effect.clobbers & 0xff, "the arguments are intact");
	cr_expect(graph_of(padded, sizeof(padded)));
}

Test(arm64_graph, a_module_calls_through_its_veneer_and_keeps_no_assemblers_label)
{
	static const uint32_t code[] = {
		NOP,	    NOP, /* before the first function */
		0x94000002, RET, /* bl 1f */
		0x90080010, 0x91010210,
		0xd61f0200, /* 1: adrp x16, _text; add x16, x16, #0x40; br x16 */
	};
	struct machine *machine = machine_with("ffff800080000000 T _text\n"
					       "ffff800080000040 T callee\n"
					       "ffff800080000080 T _etext\n"
					       "ffff800070000000 t $x\t[m]\n"
					       "ffff800070000008 t caller\t[m]\n"
					       "ffff80007000000c t $d\t[m]\n"
					       "ffff80007000000c t .L14472\0021\t[m]\n"
					       "ffff800070000010 t last\t[m]\n"
					       "ffff800070000020 d data\t[m]\n");

	memcpy(module, code, sizeof(code));

	const struct graph *graph = graph_read(machine, MODULE + 8);

	cr_assert(graph);
	cr_expect_eq(graph->count, 2);
	cr_expect_eq(graph->entry->callee, TEXT + 0x40);
	cr_expect_eq(machine_site(machine, 0, MODULE + 8)->offset, 8);
}
