// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* --if and -x: parsed, compiled for `int f(struct item *item, int count)`, and evaluated. */
#include <bpf/btf.h>
#include <errno.h>

#include "base/alloc.h"
#include "bpf/evaluate.h"
#include "fuzzer.h"
#include "source/condition/compile.h"

enum {
	REFUSED = -1
};

/* Every address but the lowest can be read. */
EVALUATOR long read_memory(void *to, __u32 size, __u64 address)
{
	memset(to, (uint8_t)address, size);
	return address < 4096 ? -EFAULT : 0;
}

static uint32_t describe_function(struct btf *btf)
{
	int s32 = btf__add_int(btf, "int", 4, BTF_INT_SIGNED), pointer = btf__add_ptr(btf, s32 + 2);

	btf__add_struct(btf, "item", 32);
	btf__add_field(btf, "next", pointer, 0, 0);
	btf__add_field(btf, "size", s32, 64, 0);
	btf__add_field(btf, "low", s32, 99, 9);
	btf__add_field(btf, "part", pointer + 2, 128, 0);
	btf__add_field(btf, NULL, pointer + 2, 192, 0);
	btf__add_union(btf, NULL, 8);
	btf__add_field(btf, "mask", s32, 0, 0);
	btf__add_field(btf, "owner", pointer, 0, 0);
	btf__add_enum(btf, "size", 4);
	btf__add_enum_value(btf, "FOUR", 4);

	int prototype = btf__add_func_proto(btf, s32);

	btf__add_func_param(btf, "item", pointer);
	btf__add_func_param(btf, "count", s32);
	return (uint32_t)btf__add_func(btf, "f", BTF_FUNC_STATIC, prototype);
}

/* 1, 0 or REFUSED. */
static int evaluate(const struct condition *condition, const struct signature *signature)
{
	struct evaluation state = { .inputs = { 0x10004, 3, [INPUT_RETVAL] = 0xffffffea } };
	struct error error = { 0 };
	unsigned int words;
	struct plan plan;

	if (!condition_compile(condition, signature, &plan, &words, &error))
		return plan_accepts(&plan, &state, MAX_STEPS);
	require_usage_error(&error);
	return REFUSED;
}

static int holds(const char *text, const struct signature *signature)
{
	struct condition condition = { 0 };
	struct error error = { 0 };

	if (!expression_parse(&condition.expression, text, &error))
		return evaluate(&condition, signature);
	require_usage_error(&error);
	return REFUSED;
}

static void try_as_expression(const char *text, const struct signature *signature)
{
	char *negation = xasprintf("!(%s)", text);
	int result = holds(text, signature);

	require(result == REFUSED || holds(negation, signature) != result);
	free(negation);
}

static void try_as_errors(const char *text, const struct signature *signature)
{
	struct condition condition = { 0 };
	struct error error = { 0 };

	if (condition_add_errors(&condition, text, &error))
		require_usage_error(&error);
	else
		require(evaluate(&condition, signature) != REFUSED);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct target target = { "f%return", TARGET_EXIT, .result = { VALUE_SIGNED, 4 } };
	struct signature signature = { .target = &target };
	struct btf *btf = btf__new_empty();
	char *text = input_as_text(data, size);

	signature_from_btf(&signature, btf, describe_function(btf), 0);
	try_as_expression(text, &signature);
	try_as_errors(text, &signature);
	free(text);
	btf__free(btf);
	return 0;
}
