// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a dump's registers to branches in the order in which they were taken. */
#include <strings.h>

#include "base/bits.h"
#include "base/parse.h"
#include "base/text.h"
#include "decode/lbr.h"

enum {
	ARCH_CAPABILITY = 0x3f,
	AMD_V2_ON = 1 << 6,
	BRS_ON = 1 << 2,
	BRS_HAS_RECORDS = 1 << 5,
	AMD_DEPTH = 16
};

#define AMD_BAD_RECORD (1ULL << 61)
#define BRS_POISON 0xfffffffffffffffeULL

static bool has(const struct lbr_dump *dump, enum lbr_control control)
{
	return dump->has_controls & BIT(control);
}

static int find_model(const struct lbr_dump *dump, const char *cpuid, struct lbr_stack *stack,
		      struct error *error)
{
	uint64_t signature = dump->controls[LBR_CPUID];

	if (cpuid && (!lbr_parse_hex(cpuid, &signature) || signature > UINT32_MAX)) {
		fail_usage(error, "--cpuid cannot be '%s'", cpuid);
		return error_fix(error, "give EAX of CPUID leaf 1, such as 0x906e0");
	}
	stack->model = lbr_model_of_signature((uint32_t)signature);
	return 0;
}

static int parse_format(const char *text, const char *option, enum lbr_format *format,
			struct error *error)
{
	uint64_t number;

	if (parse_unsigned(text, &number) && number < LBR_FORMAT_ARCH) {
		*format = (enum lbr_format)number;
		return 0;
	}
	for (*format = LBR_FORMAT_ARCH; *format < LBR_FORMAT_UNKNOWN; (*format)++)
		if (strcasecmp(text, lbr_format_name(*format)) == 0)
			return 0;
	fail_usage(error, "%s cannot be '%s'", option, text);
	return error_fix(error, "give 0 to 7, arch, amd or brs");
}

static enum lbr_format format_in_dump(const struct lbr_dump *dump, const struct lbr_model *model)
{
	uint64_t stated = dump->controls[LBR_CAPABILITIES] & ARCH_CAPABILITY,
		 config = dump->controls[LBR_AMD_CONFIG];
	enum lbr_format usual = model ? model->format : LBR_FORMAT_UNKNOWN;

	if (dump->bank == BANK_ARCH || has(dump, LBR_ARCH_CTL) || stated == ARCH_CAPABILITY)
		return LBR_FORMAT_ARCH;
	if (config & (AMD_V2_ON | BRS_ON | BRS_HAS_RECORDS))
		return config & AMD_V2_ON ? LBR_FORMAT_AMD : LBR_FORMAT_BRS;
	if (dump->bank == BANK_AMD)
		return usual >= LBR_FORMAT_AMD ? usual : LBR_FORMAT_UNKNOWN;
	if (has(dump, LBR_CAPABILITIES) && !(model && text_equal(model->name, "Xeon Phi")))
		return stated < LBR_FORMAT_ARCH ? (enum lbr_format)stated : LBR_FORMAT_UNKNOWN;
	return dump->bank == BANK_MODEL_SPECIFIC && usual >= LBR_FORMAT_ARCH ? LBR_FORMAT_UNKNOWN
									     : usual;
}

static unsigned int slots_in(const struct lbr_dump *dump)
{
	unsigned int count = LBR_MAX_DEPTH;

	while (count && !dump->slot_has[count - 1])
		count--;
	return count;
}

static unsigned int depth_of(const struct lbr_dump *dump, const struct lbr_stack *stack)
{
	unsigned int slots = slots_in(dump), depth = stack->model ? stack->model->depth : 0;

	if (stack->format == LBR_FORMAT_ARCH)
		return (unsigned int)MAX(MIN(dump->controls[LBR_ARCH_DEPTH], LBR_MAX_DEPTH), slots);
	if (stack->format > LBR_FORMAT_ARCH)
		return MAX(AMD_DEPTH, slots);
	for (depth = MAX(depth, 1); depth < slots;)
		depth *= 2;
	return depth;
}

/* The slot of the record that is @age older than the newest, or LBR_MAX_DEPTH if there is none. */
static unsigned int slot_of(const struct lbr_dump *dump, const struct lbr_stack *stack,
			    unsigned int age)
{
	uint64_t config = dump->controls[LBR_AMD_CONFIG];
	unsigned int next = (unsigned int)bit_field(config, 16, 4),
		     filled = next ? next : AMD_DEPTH;

	if (stack->format < LBR_FORMAT_ARCH)
		return (unsigned int)(dump->controls[LBR_TOS] - age) % stack->depth;
	if (stack->format != LBR_FORMAT_BRS)
		return age;
	return age < filled && (!has(dump, LBR_AMD_CONFIG) || config & BRS_HAS_RECORDS)
		       ? filled - 1 - age
		       : LBR_MAX_DEPTH;
}

static bool is_record(const struct lbr_dump *dump, enum lbr_format format, unsigned int slot)
{
	const uint64_t *registers = dump->slots[slot];

	if (format != 0 && !(dump->slot_has[slot] & BIT(LBR_TO)))
		return false;
	if (format == LBR_FORMAT_AMD)
		return dump->slot_has[slot] & BIT(LBR_FROM) && registers[LBR_TO] >> 62 &&
		       !(registers[LBR_TO] & AMD_BAD_RECORD);
	return registers[LBR_FROM] != 0;
}

static bool ends_at_empty_slot(const struct lbr_dump *dump, enum lbr_format format)
{
	enum {
		CALL_STACK_MODE = 1 << 9
	};

	return format == LBR_FORMAT_ARCH ||
	       (format < LBR_FORMAT_ARCH && dump->controls[LBR_SELECT] & CALL_STACK_MODE);
}

static void prepend(struct lbr_stack *stack, const struct lbr_dump *dump, unsigned int slot)
{
	struct branch branch = lbr_decode_record(stack->format, dump->slots[slot]);
	bool has_info = stack->format == LBR_FORMAT_INFO || stack->format == 7 ||
			stack->format == LBR_FORMAT_ARCH;

	if (has_info && !(dump->slot_has[slot] & BIT(LBR_INFO)))
		branch = (struct branch){ branch.from, branch.to, .entries = 1 };
	/* Haswell logs an abort twice. Like Linux, drop the newer. */
	if (branch.flags & BRANCH_TX_ABORT && stack->count && stack->model &&
	    text_equal(stack->model->name, "Haswell")) {
		stack->branches[0] = branch;
		return;
	}
	memmove(stack->branches + 1, stack->branches, stack->count * sizeof(branch));
	memmove(stack->event_counts + 1, stack->event_counts, stack->count++);
	stack->branches[0] = branch;
	stack->event_counts[0] = (uint8_t)(dump->slots[slot][LBR_INFO] >> 32);
}

static void walk_slots(const struct lbr_dump *dump, struct lbr_stack *stack)
{
	for (unsigned int age = 0, slot;
	     age < stack->depth && (slot = slot_of(dump, stack, age)) < LBR_MAX_DEPTH; age++) {
		if (stack->format == LBR_FORMAT_BRS && dump->slots[slot][LBR_TO] == BRS_POISON)
			break;
		if (is_record(dump, stack->format, slot))
			prepend(stack, dump, slot);
		else if (ends_at_empty_slot(dump, stack->format))
			break;
	}
}

int lbr_dump_decode(const struct lbr_dump *dump, const char *cpuid, const char *format,
		    const char *format_option, struct lbr_stack *stack, struct error *error)
{
	*stack = (struct lbr_stack){ 0 };
	if (find_model(dump, cpuid, stack, error))
		return -1;
	stack->format = format_in_dump(dump, stack->model);
	if (format && parse_format(format, format_option, &stack->format, error))
		return -1;
	if (!slots_in(dump) && dump->has_controls)
		return 0;
	if (!slots_in(dump)) {
		fail(error, "no line names a register of the branch records");
		return error_fix(
			error,
			"write one register and its value on each line, as in: 0x680 0x7f0000401000");
	}
	if (stack->format == LBR_FORMAT_UNKNOWN) {
		fail(error, "the dump does not say which format its records have");
		return error_fix(
			error,
			"give %s 0 to 7, arch, amd or brs; or --cpuid SIGNATURE; or add PERF_CAPABILITIES (0x345) to it",
			format_option);
	}
	stack->depth = depth_of(dump, stack);
	walk_slots(dump, stack);
	if (stack->format >= LBR_FORMAT_ARCH || has(dump, LBR_TOS) || stack->count <= 1)
		return 0;
	fail(error, "the dump does not say which of its records is the newest");
	return error_fix(error, "add the TOS register (0x1c9) to it");
}
