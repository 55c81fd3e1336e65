// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/plans.h"

#include <limits.h>

#include "base/bits.h"
#include "base/log.h"
#include "base/text.h"
#include "source/condition/compile.h"

/* How many words of arguments a probe can see. */
static unsigned int visible_words(enum mechanism via)
{
	switch (via) {
	case VIA_FENTRY:
	case VIA_FEXIT:
	case VIA_TP_BTF:
	case VIA_RAW_TRACEPOINT:
		return MAX_ARGUMENT_WORDS;
	case VIA_RETURN_BREAKPOINT:
	case VIA_WATCH:
	case VIA_KRETPROBE:
	case VIA_KRETPROBE_MULTI:
	case VIA_TRACEPOINT:
		return 0;
	default:
		return REGISTER_ARGUMENTS;
	}
}

static int require_words(struct probe_point *point, unsigned int words, struct error *error)
{
	for (enum mechanism via = 0; via < MECHANISM_COUNT; via++)
		if (visible_words(via) < words)
			point->mechanisms &= ~BIT(via);
	if (point->mechanisms)
		return 0;
	fail(error, "--if cannot see those arguments of %s", point->target.name);
	error_cause(
		error,
		"a kretprobe, a breakpoint on a return or a classic tracepoint sees none, and a kprobe only six");
	return error_fix(
		error,
		"test them at the function's entry, or use fexit or tp_btf if `branchsnoop list` offers it");
}

static void choose_strings(struct plan *plan, const struct signature *signature)
{
	for (size_t i = 0, count = 0; i < signature->count && count < MAX_STRINGS; i++)
		if (signature->parameters[i].is_string)
			plan->strings[count++] = (__u8)(signature->parameters[i].word + 1);
}

static int make_plan(struct plans *plans, size_t number, const struct condition *condition,
		     struct probe_point *point, struct error *error)
{
	const struct signature *signature = &plans->signatures[number];
	struct plan *plan = &plans->at[number];
	unsigned int words;

	if (condition_compile(condition, signature, plan, &words, error) ||
	    require_words(point, words, error))
		return -1;
	plan->has_syscall_arguments = signature->is_syscall;
	choose_strings(plan, signature);
	plans->most_steps = MAX(plans->most_steps, plan->step_count);
	return 0;
}

int plans_make(struct plans *plans, const struct live_request *request, struct probe_points *points,
	       struct resolver *resolver, struct error *error)
{
	size_t dropped = 0;

	if (!condition_is_set(&request->condition) && !request->want_arguments)
		return 0;
	plans->at = xcalloc(points->count, sizeof(*plans->at));
	plans->signatures = xcalloc(points->count, sizeof(*plans->signatures));
	while (plans->count < points->count) {
		struct probe_point *point = &points->at[plans->count];

		resolver_signature(resolver, point, &plans->signatures[plans->count]);
		if (request->want_arguments && point->mechanisms & BIT(VIA_FEXIT))
			point->mechanisms &= ~BIT(VIA_RETURN_BREAKPOINT);
		if (!make_plan(plans, plans->count, &request->condition, point, error)) {
			plans->count++;
			continue;
		}
		if (!point->from_glob || points->count == 1)
			return -1;
		log_debug("leaving out %s: %s", point->target.name, error->what);
		*point = points->at[--points->count];
		dropped++;
	}
	if (dropped)
		log_warning(
			"left out %zu target%s that the condition does not fit; --verbose lists them",
			dropped, plural(dropped));
	return 0;
}

static void read_string(struct argument *argument, const struct plan *plan, unsigned int word,
			const struct argument_record *record)
{
	for (size_t i = 0; i < MAX_STRINGS; i++) {
		if (plan->strings[i] == word + 1 && record->string_sizes[i] > 0) {
			argument->string = record->strings[i];
			argument->may_be_cut =
				(size_t)record->string_sizes[i] == sizeof(record->strings[i]);
		}
	}
}

size_t plans_read_arguments(const struct plans *plans, size_t number, enum mechanism via,
			    const struct argument_record *record,
			    struct argument out[MAX_ARGUMENTS])
{
	const struct signature *signature = &plans->signatures[number];
	size_t count = 0;

	for (; count < signature->count && signature->parameters[count].word < visible_words(via);
	     count++) {
		const struct parameter *parameter = &signature->parameters[count];
		int64_t value =
			value_from_register(parameter->type, record->words[parameter->word]);

		out[count] = (struct argument){ .name = parameter->name,
						.type = parameter->type,
						.value = value,
						.enumerator = signature_enumerator(
							signature, parameter, value) };
		read_string(&out[count], &plans->at[number], parameter->word, record);
	}
	return count;
}

void plans_free(struct plans *plans)
{
	free(plans->at);
	free(plans->signatures);
}
