// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/explain/wishes.h"

#include "base/bits.h"
#include "why/explain/decide.h"

enum {
	MOST_CHOICES = 12
};

void wish_for_step(struct wishes *wishes, const struct observation *observation)
{
	if (wishes)
		vec_push(wishes, (struct wish){ WISH_STEP, .step = observation->inside.first });
}

void wish_for_callee(struct wishes *wishes, const struct move *call, struct value result)
{
	if (wishes)
		vec_push(wishes,
			 (struct wish){ WISH_CALLEE, call->observation->inside.first, result });
}

static bool is_unseen(const struct operand *operand, const struct probe_values *values)
{
	if (operand->kind == OPERAND_MEMORY)
		return !operand->is_per_cpu && !(values && values->has_memory);
	return (operand->kind == OPERAND_REGISTER || operand->kind == OPERAND_DERIVED) &&
	       !(values && values->known & BIT(operand->reg));
}

void wish_for_check(struct wishes *wishes, const struct move *check)
{
	/* Before a table's jump that is the test of its bounds, which still has the index. */
	const struct move *setter = flags_setter(check);

	wish_for_step(wishes, check->observation);
	if (!setter)
		return;

	const struct effect *effect = &setter->from->vertex->effect;
	const struct probe_values *values = setter->observation->values;

	if (is_unseen(&effect->left, values) || is_unseen(&effect->from, values))
		wish_for_step(wishes, setter->observation);
}

void wish_for_choices(struct wishes *wishes, const struct walk *walk)
{
	const struct evidence *evidence = walk->evidence;

	for (size_t i = evidence->observations.count - 1, count = 0; i-- && count < MOST_CHOICES;) {
		const struct observation *observation = &evidence->observations.at[i];

		if (observation->vertex->effect.operation != OP_CHOOSE)
			continue;
		wish_for_step(wishes, observation);
		count++;
	}
}
