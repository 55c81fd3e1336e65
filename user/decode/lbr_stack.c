// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a dump's registers to branches in the order in which they were taken. */
#include <strings.h>

#include "base/bits.h"
#include "base/parse.h"
#include "decode/lbr.h"

enum {
	ARCH_CAPABILITY = 0x3f,
	AMD_V2_ON = 1 << 6,
	BRS_ON = 1 << 2,
	BRS_HAS_RECORDS = 1 << 5,
	AMD_DEPTH = 16
};

#define AMD_VALID_OR_SPECULATIVE (3ULL << 62)
#define AMD_BAD_RECORD (1ULL << 61)
#define BRS_POISON 0xfffffffffffffffeULL

static bool has(const struct lbr_dump *dump, enum lbr_control control)
{
	return dump->has_controls & BIT(control);
}

static bool has_quirk(const struct lbr_model *model, unsigned int quirk)
{
	return model && model->quirk == quirk;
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
	if (has(dump, LBR_CAPABILITIES) && !has_quirk(model, QUIRK_MISSTATES_FORMAT))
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
	/* The least that any processor with the format has. A dump may leave slots out. */
	static const uint8_t least_depths[LBR_FORMAT_ARCH] = { 4, 4, 4, 8, 16, 32, 32, 32 };
	unsigned int slots = slots_in(dump), depth = stack->model ? stack->model->depth : 0;

	if (stack->format == LBR_FORMAT_ARCH)
		return (unsigned int)MAX(MIN(dump->controls[LBR_ARCH_DEPTH], LBR_MAX_DEPTH), slots);
	if (stack->format > LBR_FORMAT_ARCH)
		return MAX(AMD_DEPTH, slots);
	for (depth = depth ? depth : least_depths[stack->format]; depth < slots;)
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

static bool has_addresses(const struct lbr_dump *dump, enum lbr_format format, unsigned int slot)
{
	unsigned int needed = BIT(LBR_FROM) | (format == 0 ? 0 : BIT(LBR_TO));

	return (dump->slot_has[slot] & needed) == needed;
}

enum slot_state {
	SLOT_RECORD,
	SLOT_EMPTY,
	SLOT_MISSING
};

static enum slot_state state_of(const struct lbr_dump *dump, enum lbr_format format,
				unsigned int slot)
{
	const uint64_t *registers = dump->slots[slot];

	/* Linux reads no further than a FROM of 0. */
	if (format != LBR_FORMAT_AMD && dump->slot_has[slot] & BIT(LBR_FROM) &&
	    !registers[LBR_FROM])
		return SLOT_EMPTY;
	if (!has_addresses(dump, format, slot))
		return SLOT_MISSING;
	if (format == LBR_FORMAT_AMD &&
	    (!(registers[LBR_TO] & AMD_VALID_OR_SPECULATIVE) || registers[LBR_TO] & AMD_BAD_RECORD))
		return SLOT_EMPTY;
	return SLOT_RECORD;
}

static bool ends_at_empty_slot(const struct lbr_dump *dump, enum lbr_format format)
{
	enum {
		CALL_STACK_MODE = 1 << 9
	};

	return format == LBR_FORMAT_ARCH ||
	       (format < LBR_FORMAT_ARCH && dump->controls[LBR_SELECT] & CALL_STACK_MODE);
}

/* Without TSX, format 4 has the address's sign where its two flags would be. Read as flags, that
 * would make an abort of every branch in the kernel. */
static bool has_sign_for_tsx_flags(const struct lbr_dump *dump)
{
	for (unsigned int slot = 0; slot < LBR_MAX_DEPTH; slot++) {
		uint64_t flags_and_sign = bit_field(dump->slots[slot][LBR_FROM], 60, 3);

		if (flags_and_sign != 0 && flags_and_sign != 7)
			return false;
	}
	return true;
}

static struct branch branch_in(const struct lbr_dump *dump, enum lbr_format format,
			       unsigned int slot)
{
	struct branch branch = lbr_decode_record(format, dump->slots[slot]);
	bool needs_info = format == LBR_FORMAT_INFO || format == LBR_FORMAT_INFO_WITHOUT_TSX ||
			  format == LBR_FORMAT_ARCH;

	if (needs_info && !(dump->slot_has[slot] & BIT(LBR_INFO)))
		return (struct branch){ branch.from, branch.to, .entries = 1 };
	if (format == LBR_FORMAT_TSX && has_sign_for_tsx_flags(dump))
		branch.flags &= (uint16_t) ~(BRANCH_IN_TX | BRANCH_TX_ABORT);
	return branch;
}

static void prepend(struct lbr_stack *stack, const struct lbr_dump *dump, unsigned int slot)
{
	struct branch branch = branch_in(dump, stack->format, slot);

	/* Like Linux, drop the newer of the two. */
	if (branch.flags & BRANCH_TX_ABORT && stack->count &&
	    has_quirk(stack->model, QUIRK_LOGS_ABORT_TWICE)) {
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
	bool has_passed_gap = false;

	for (unsigned int age = 0; age < stack->depth; age++) {
		unsigned int slot = slot_of(dump, stack, age);

		if (slot == LBR_MAX_DEPTH ||
		    (stack->format == LBR_FORMAT_BRS && dump->slots[slot][LBR_TO] == BRS_POISON))
			break;

		enum slot_state state = state_of(dump, stack->format, slot);

		if (state == SLOT_EMPTY && ends_at_empty_slot(dump, stack->format))
			break;
		stack->incomplete += state == SLOT_MISSING && dump->slot_has[slot];
		has_passed_gap |= state == SLOT_MISSING;
		if (state != SLOT_RECORD)
			continue;
		if (has_passed_gap && stack->count)
			stack->branches[0].flags |= BRANCH_AFTER_GAP;
		has_passed_gap = false;
		prepend(stack, dump, slot);
	}
}

static bool needs_order(const struct lbr_dump *dump, enum lbr_format format)
{
	unsigned int records = 0;

	for (unsigned int slot = 0; slot < LBR_MAX_DEPTH; slot++)
		records += state_of(dump, format, slot) == SLOT_RECORD;
	return records > 1;
}

static int identify(const struct lbr_dump *dump, struct lbr_hints hints, struct lbr_stack *stack,
		    struct error *error)
{
	stack->model = lbr_model_of_signature((uint32_t)dump->controls[LBR_CPUID]);
	if (hints.cpuid && lbr_parse_cpuid(hints.cpuid, &stack->model, error))
		return -1;
	stack->format = format_in_dump(dump, stack->model);
	return hints.format ? parse_format(hints.format, hints.format_option, &stack->format, error)
			    : 0;
}

static int ask_for_format(const struct lbr_model *model, const char *option, struct error *error)
{
	fail(error, "the dump does not say which format its records have");
	if (model)
		error_cause(error, "the processor, %s, does not settle it", model->name);
	return error_fix(
		error,
		"give %s 0 to 7, arch, amd or brs;%s or add PERF_CAPABILITIES (0x345) to the dump",
		option, model ? "" : " or --cpuid SIGNATURE;");
}

int lbr_dump_decode(const struct lbr_dump *dump, struct lbr_hints hints, struct lbr_stack *stack,
		    struct error *error)
{
	*stack = (struct lbr_stack){ 0 };
	if (identify(dump, hints, stack, error))
		return -1;
	if (!slots_in(dump) && dump->has_controls)
		return 0;
	if (!slots_in(dump)) {
		fail(error, "no line gives a register of the branch records and its value");
		return error_fix(error, "write one on each line, as in: 0x680 0x7f0000401000");
	}
	if (stack->format == LBR_FORMAT_UNKNOWN)
		return ask_for_format(stack->model, hints.format_option, error);
	stack->depth = depth_of(dump, stack);
	walk_slots(dump, stack);
	if (stack->format >= LBR_FORMAT_ARCH || has(dump, LBR_TOS) ||
	    !needs_order(dump, stack->format))
		return 0;
	fail(error, "the dump does not say which of its records is the newest");
	return error_fix(error, "add the TOS register (0x1c9) to it");
}
