// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "code/program_code.h"

#include <unistd.h>

#include "arch/uprobe.h"
#include "base/text.h"
#include "symbol/elf_dynamic.h"
#include "symbol/placed.h"

bool program_read_data(struct code_address near, uint64_t addr, void *bytes, size_t size)
{
	uint64_t linked;

	return image_link_address(near.image, near.offset, &linked) &&
	       elf_read_at(near.image->fd, linked + addr - near.addr, bytes, size);
}

bool is_library_stub(const struct symbol *symbol)
{
	return symbol && (strstr(symbol->name, "@plt") || text_starts(symbol->name, ".plt"));
}

static size_t read_bytes(const struct image *image, uint64_t offset, uint8_t bytes[LONGEST_INSN])
{
	ssize_t size = pread(image->fd, bytes, LONGEST_INSN, (off_t)offset);

	return size > 0 ? (size_t)size : 0;
}

bool program_insn_at(const struct image *image, uint64_t offset, struct insn *insn,
		     struct effect *effect)
{
	uint8_t bytes[LONGEST_INSN];
	size_t size = read_bytes(image, offset, bytes);
	uint64_t addr;

	if (!size || !image_link_address(image, offset, &addr))
		return false;
	effect_decode(arch_get(image->arch), bytes, size, addr, effect);
	return insn_decode(image->arch, bytes, size, addr, insn);
}

bool program_takes_uprobe(const struct image *image, uint64_t offset)
{
	uint8_t bytes[LONGEST_INSN];
	size_t size = read_bytes(image, offset, bytes);

	return size && insn_takes_uprobe(image->arch, bytes, size);
}

bool program_is_boundary(const struct image *image, const struct symbol *function, uint64_t offset)
{
	uint64_t at = function->start;
	struct effect effect;
	struct insn insn;

	while (at < offset && program_insn_at(image, at, &insn, &effect))
		at += insn.size;
	return at == offset;
}

static uint64_t fixed_address(const struct fixed_loads *loads, const struct operand *operand)
{
	if (operand_is_absolute(operand))
		return (uint64_t)operand->number;
	return operand->kind == OPERAND_MEMORY && !operand->scale &&
			       operand->reg < REGISTER_COUNT && loads->pages[operand->reg]
		       ? loads->pages[operand->reg] + (uint64_t)operand->number
		       : 0;
}

/* The address that @effect puts in a register; or 0. */
static uint64_t address_made_by(const struct fixed_loads *loads, const struct effect *effect)
{
	uint64_t number = (uint64_t)effect->from.number;

	if (effect->to.kind != OPERAND_REGISTER)
		return 0;
	if (effect->operation == OP_ADDRESS)
		return fixed_address(loads, &effect->from);
	if (effect->from.kind != OPERAND_CONSTANT)
		return 0;
	if (effect->operation == OP_ADD && effect->left.kind == OPERAND_REGISTER &&
	    loads->pages[effect->left.reg])
		return loads->pages[effect->left.reg] + number;
	return effect->operation == OP_MOVE ? number : 0;
}

uint64_t fixed_loads_step(struct fixed_loads *loads, const struct effect *effect)
{
	uint64_t made = address_made_by(loads, effect);
	uint64_t read = effect->operation == OP_ADDRESS ? 0 : fixed_address(loads, &effect->from);

	for (unsigned int reg = 0; reg < REGISTER_COUNT; reg++)
		if (effect->clobbers >> reg & 1)
			loads->pages[reg] = loads->slots[reg] = 0;
	if (effect->to.kind == OPERAND_REGISTER && !effect_compares(effect)) {
		loads->pages[effect->to.reg] = made;
		loads->slots[effect->to.reg] = effect->operation == OP_MOVE ? read : 0;
	}
	return read;
}

static void add_choice(link_addresses *choices, struct image *image,
		       const struct frame_table *frames, uint64_t address)
{
	const struct symbol *function =
		address ? program_function_at(image, frames, address) : NULL;
	uint64_t offset;

	vec_for_each(old, choices)
		if (*old == address)
			return;
	if (function && image_offset_of(image, address, &offset) && offset == function->start)
		vec_push(choices, address);
}

void ifunc_choices(link_addresses *choices, struct image *image, const struct frame_table *frames,
		   uint64_t chooser)
{
	const struct symbol *function = program_function_at(image, frames, chooser);
	struct fixed_loads loads = { 0 };
	struct effect effect;
	struct insn insn;

	for (uint64_t done = 0; function && done < function->size &&
				program_insn_at(image, function->start + done, &insn, &effect);
	     done += insn.size) {
		add_choice(choices, image, frames, address_made_by(&loads, &effect));
		fixed_loads_step(&loads, &effect);
	}
}

bool is_runtime_library(const struct image *image)
{
	static const char *const prefixes[] = { "libc.so",    "libc-",	 "ld-",
						"libpthread", "libm.so", "libgcc_s",
						"libstdc++",  "libc++",	 "[vdso]" };

	for (size_t i = 0; image && i < ARRAY_SIZE(prefixes); i++)
		if (text_starts(basename(image->name), prefixes[i]))
			return true;
	return false;
}
