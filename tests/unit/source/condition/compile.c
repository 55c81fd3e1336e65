// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/condition/compile.h"

#include <bpf/btf.h>
#include <errno.h>

#include "base/support.h"
#include "bpf/evaluate.h"

/* The C compiler is the reference: each expression is evaluated by both. */
#define SAME_AS_C(expression) cr_expect_eq(holds(#expression), !!(expression), "%s", #expression)

struct item {
	struct item *next;
	int size;
	unsigned int low : 3, high : 9;
	union {
		uint32_t mask;
	};
};

static struct item last = { NULL, -7, 5, 300, { 0xffffffff } }, first = { &last, 4, 1, 2, { 6 } };
static struct item *const item = &first;
static const int count = -3, retval = -EINVAL;

static struct target target = { "f%return", TARGET_EXIT, .result = { VALUE_SIGNED, 4 } };
static struct signature signature = { .target = &target };
static struct condition condition;
static struct error error;

EVALUATOR long read_memory(void *to, __u32 size, __u64 address)
{
	for (const struct item *at = item; at; at = at->next)
		if (address - (uintptr_t)at < sizeof(*at))
			return !memcpy(to, (const char *)at + (address - (uintptr_t)at), size);
	return -EFAULT;
}

static void describe_function(void)
{
	struct btf *btf = btf__new_empty();
	int s32 = btf__add_int(btf, "int", 4, BTF_INT_SIGNED),
	    u32 = btf__add_int(btf, "unsigned", 4, 0);
	int anonymous = btf__add_union(btf, NULL, 4);

	btf__add_field(btf, "mask", u32, 0, 0);

	int pointer = btf__add_ptr(btf, anonymous + 2);

	btf__add_struct(btf, "item", sizeof(struct item));
	btf__add_field(btf, "next", pointer, 0, 0);
	btf__add_field(btf, "size", s32, 64, 0);
	btf__add_field(btf, "low", u32, 96, 3);
	btf__add_field(btf, "high", u32, 99, 9);
	btf__add_field(btf, NULL, anonymous, 128, 0);
	btf__add_enum(btf, "size", 4);
	btf__add_enum_value(btf, "FOUR", 4);

	int prototype = btf__add_func_proto(btf, s32);

	btf__add_func_param(btf, "item", pointer);
	btf__add_func_param(btf, "count", s32);
	signature_from_btf(&signature, btf,
			   (uint32_t)btf__add_func(btf, "f", BTF_FUNC_STATIC, prototype), 0);
}

TestSuite(condition, .init = describe_function);

/* 1, 0, or -1 if it is refused. The upper halves of int registers hold rubbish. */
static int holds(const char *text)
{
	struct evaluation state = {
		.inputs = { (uintptr_t)item,
			    0x1234fffffffd, [INPUT_RETVAL] = 0x55ffffffea, [INPUT_PID] = 91 }
	};
	struct plan plan;
	unsigned int words;

	memcpy(&state.inputs[INPUT_COMM], "a-long-task-nam", 16);
	if ((text && expression_parse(&condition.expression, text, &error)) ||
	    condition_compile(&condition, &signature, &plan, &words, &error))
		return -1;
	return plan_accepts(&plan, &state, MAX_STEPS);
}

#pragma GCC diagnostic ignored "-Wparentheses"

Test(condition, agrees_with_c)
{
	SAME_AS_C(item->size > 4 && retval < 0);
	SAME_AS_C(item->size >= 4 && retval < 0);
	SAME_AS_C(count < 0 || item->size == 9 && retval > 0);
	SAME_AS_C((count < 0 || item->size == 9) && retval > 0);
	SAME_AS_C(item->next->size == -7);
	SAME_AS_C(item->next->size <= count);
	SAME_AS_C(item->next->low == 5 && item->next->high == 300);
	SAME_AS_C(item->next->mask > 0x7fffffff);
	SAME_AS_C(item->mask & 4 == 4);
	SAME_AS_C((item->mask & 4) == 4);
	SAME_AS_C(!item->next->next && !!item->next);
	SAME_AS_C(item->next != NULL);
	SAME_AS_C(count != -3);
}

Test(condition, names_beyond_c)
{
	cr_expect_eq(holds("retval == -EINVAL && arg1 == -3 && arg0->size == FOUR && pid == 91"),
		     1);
	cr_expect_eq(holds("item->next->mask == -1"), 1);
	cr_expect_eq(holds("comm == \"a-long-task-name\""), 1);
	cr_expect_eq(holds("comm != 'a-long-task'"), 1);
	cr_expect_eq(holds("comm == 'a-long-task'"), 0);
}

Test(condition, nothing_is_true_of_what_cannot_be_read)
{
	cr_expect_eq(holds("item->next->next->size == 0"), 0);
	cr_expect_eq(holds("item->next->next->size != 0"), 0);
	cr_expect_eq(holds("item->next->next->size || count"), 1);
}

Test(condition, error_lists)
{
	cr_assert_eq(condition_add_errors(&condition, "ENOENT, e2big", &error), 0);
	cr_expect_eq(holds(NULL), 0);
	cr_assert_eq(condition_add_errors(&condition, "22", &error), 0);
	cr_expect_eq(holds(NULL), 1);
	cr_expect_eq(holds("count > 0"), 0);
	cr_expect_neq(condition_add_errors(&condition, "EINVALID", &error), 0);
	cr_expect(strstr(error.fix, "EINVAL"));
	condition = (struct condition){ .any_error = true };
	cr_expect_eq(holds(NULL), 1);
}

static void expect_caret(const char *text, size_t column, const char *hint)
{
	cr_expect_eq(holds(text), -1, "%s", text);
	cr_expect_eq(error.caret, column, "%s: %zu", text, error.caret);
	cr_expect(error.is_usage && (strstr(error.what, hint) || strstr(error.fix, hint)), "%s: %s",
		  text, error.what);
}

Test(condition, mistakes_are_pointed_at)
{
	expect_caret("item->sise > 4", 6, "did you mean size");
	expect_caret("1 && cuont", 5, "did you mean count");
	expect_caret("count = 3", 6, "==");
	expect_caret("count >", 7, "value");
	expect_caret("(count", 6, ")");
	expect_caret("count->x", 7, "not a pointer");
	expect_caret("item < 0", 5, "never true");
	expect_caret("((((((((((((((((1))))))))))))))))", 15, "parentheses");
}
