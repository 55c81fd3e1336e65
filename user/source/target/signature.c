// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/target/signature.h"

#include <bpf/btf.h>

#include "base/text.h"

static const char *const positions[MAX_ARGUMENTS] = { "arg0", "arg1", "arg2",  "arg3",
						      "arg4", "arg5", "arg6",  "arg7",
						      "arg8", "arg9", "arg10", "arg11" };

/* A plain `char *` is as often a buffer to fill as a string. */
static bool is_string(const struct btf *btf, const struct btf_type *type, const char *name)
{
	if (!btf_is_ptr(type) || strstr(name, "buf"))
		return false;
	return btf_is_const(btf__type_by_id(btf, type->type)) &&
	       text_equal(btf__name_by_offset(btf, bare_type(btf, type->type)->name_off), "char");
}

void signature_from_btf(struct signature *signature, const struct btf *btf, uint32_t id,
			unsigned int skip)
{
	const struct btf_type *prototype = btf__type_by_id(btf, btf__type_by_id(btf, id)->type);
	unsigned int word = 0;

	signature->btf = btf;
	signature->result_id = prototype->type;
	for (unsigned int i = skip; i < btf_vlen(prototype) && word < MAX_ARGUMENTS; i++) {
		const struct btf_param *declared = &btf_params(prototype)[i];
		const struct btf_type *type = bare_type(btf, declared->type);
		const char *name = btf__name_by_offset(btf, declared->name_off);

		/* Where the arguments after this one lie is anyone's guess. */
		if (!words_of_argument(type))
			break;
		signature->parameters[signature->count] =
			(struct parameter){ *name ? name : positions[signature->count],
					    value_type_of(type), declared->type, word,
					    is_string(btf, type, name) };
		signature->count++;
		word += words_of_argument(type);
	}
}

void signature_from_registers(struct signature *signature)
{
	for (unsigned int i = 0; i < 6; i++)
		signature->parameters[signature->count++] =
			(struct parameter){ .name = positions[i], .word = i };
}

const char *signature_enumerator(const struct signature *signature,
				 const struct parameter *parameter, int64_t value)
{
	const struct btf_type *type =
		parameter->btf_id ? bare_type(signature->btf, parameter->btf_id) : NULL;

	for (uint16_t i = 0; type && btf_is_any_enum(type) && i < btf_vlen(type); i++) {
		struct enumerator one = enumerator_at(signature->btf, type, i);

		if (one.value == value)
			return one.name;
	}
	return NULL;
}
