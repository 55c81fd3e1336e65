// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "arch/arch.h"

#include "arch/ops.h"

const struct arch *arch_get(enum arch_id id)
{
	static const struct arch_ops nothing;
	static const struct arch other = {
		.id = ARCH_OTHER, .name = "unknown", .kernel = ARCH_OTHER, .ops = &nothing
	};
	static const struct arch *const all[] = { [ARCH_X86_64] = &x86_64_arch,
						  [ARCH_X86_32] = &x86_32_arch,
						  [ARCH_ARM64] = &arm64_arch,
						  [ARCH_OTHER] = &other };

	return all[id];
}

enum arch_id arch_of_elf(unsigned int machine)
{
	enum arch_id id = 0;

	while (id != ARCH_OTHER && arch_get(id)->elf_machine != machine)
		id++;
	return id;
}

bool insn_decode(enum arch_id arch, const uint8_t *bytes, size_t size, uint64_t addr,
		 struct insn *insn)
{
	const struct arch_ops *ops = arch_get(arch)->ops;

	return ops->decode && ops->decode(bytes, size, addr, insn);
}

bool insn_text(enum arch_id arch, const uint8_t *bytes, size_t size, uint64_t addr,
	       char text[INSN_TEXT_SIZE])
{
	const struct arch_ops *ops = arch_get(arch)->ops;

	return ops->text && ops->text(bytes, size, addr, text);
}

bool hook_find(const struct arch *arch, const struct listed_insn *insns, size_t count,
	       size_t *index)
{
	return arch->ops->find_hook && arch->ops->find_hook(insns, count, index);
}

size_t hook_data_size(const struct arch *arch, const uint8_t last[LARGEST_HOOK_DATA])
{
	return arch->ops->hook_data_size ? arch->ops->hook_data_size(last) : 0;
}

void stubs_find(const struct arch *arch, const struct stub_section *section)
{
	if (arch->ops->find_stubs)
		arch->ops->find_stubs(arch, section);
}

uint8_t arch_register_named(const struct arch *arch, const char *name)
{
	for (uint8_t reg = 0; reg < arch->register_count; reg++)
		if (!strcmp(name, arch->register_names[reg]))
			return reg;
	return NO_REGISTER;
}

uint8_t arch_register_from_dwarf(const struct arch *arch, uint64_t number)
{
	for (uint8_t reg = 0; reg < arch->register_count; reg++)
		if (arch->dwarf_numbers[reg] == number)
			return reg;
	return NO_REGISTER;
}

uint64_t arch_code_address(const struct arch *arch, uint64_t pointer)
{
	return arch->ops->without_signature ? arch->ops->without_signature(pointer) : pointer;
}

bool arch_signs_pointers(const struct arch *arch)
{
	return arch->ops->without_signature;
}

int arch_argument_in(const struct arch *arch, uint8_t reg)
{
	for (int i = 0; i < arch->argument_count; i++)
		if (arch->arguments[i] == reg)
			return i;
	return -1;
}

uint8_t arch_result_register(const struct arch *arch, const char *name)
{
	return arch->ops->result_register ? arch->ops->result_register(name) : arch->result;
}
