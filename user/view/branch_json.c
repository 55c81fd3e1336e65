// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/branch_json.h"

#include <stdlib.h>

#include "symbol/machine.h"
#include "view/location.h"

enum {
	MOST_TEXT_BYTES = 6 << 20
};

struct text {
	uint64_t to; /* what the key of a branch's ends has no room for */
	size_t size;
	char bytes[];
};

typedef void members_fn(struct json *json, const struct branch *branch);

static void json_ends(struct json *json, const struct branch *branch)
{
	json_location(json, "from", branch->edge->from, branch->from);
	json_location(json, "to", branch->edge->to, branch->to);
}

/* Whatever this reads must be in key_of_rest(). */
static void json_rest(struct json *json, const struct branch *branch)
{
	unsigned int flags = branch->flags;

	json_string(json, "type", branch_type_name(branch->type));
	json_bool_if(json, "mispredicted", flags & BRANCH_HAS_PREDICTION,
		     flags & BRANCH_MISPREDICTED);
	json_unsigned_if(json, "cycles", flags & BRANCH_HAS_CYCLES, branch->cycles);
	if (flags & BRANCH_HAS_LATENCY)
		json_unsigned(json, "latency", branch->latency);
	json_unsigned(json, "entries", branch->entries);
	json_bool_if(json, "in_tx", flags & BRANCH_HAS_TSX, flags & BRANCH_IN_TX);
	json_bool_if(json, "abort", flags & BRANCH_HAS_TSX, flags & BRANCH_TX_ABORT);
	json_string(json, "speculation", speculation_name(branch->speculation));
	json_string(json, "privilege", privilege_name(branch->privilege));
	json_bool(json, "taken", !(flags & BRANCH_NOT_TAKEN));
	json_bool(json, "unverified", flags & BRANCH_UNVERIFIED);
	json_bool(json, "after_gap", flags & BRANCH_AFTER_GAP);
}

static uint64_t key_of_rest(const struct branch *branch)
{
	return branch->cycles | (uint64_t)branch->flags << 16 | (uint64_t)branch->entries << 32 |
	       (uint64_t)branch->type << 40 | (uint64_t)branch->speculation << 48 |
	       (uint64_t)branch->privilege << 56;
}

void json_branch_members(struct json *json, const struct branch *branch)
{
	json_ends(json, branch);
	json_rest(json, branch);
}

/* NULL if it is too long for the draft, which has no file to spill into. */
static struct text *make_text(struct branch_texts *texts, members_fn *write_members,
			      const struct branch *branch)
{
	if (!texts->draft)
		texts->draft = writer_new(-1);
	texts->draft->used = 0;
	texts->draft->error = 0;
	write_members(&(struct json){ .out = texts->draft }, branch);
	if (texts->draft->error)
		return NULL;

	struct text *text = arena_alloc(&texts->texts, sizeof(*text) + texts->draft->used);

	text->to = branch->to;
	text->size = texts->draft->used;
	memcpy(text->bytes, texts->draft->buffer, text->size);
	return text;
}

static const struct text *text_of_ends(struct branch_texts *texts, const struct branch *branch)
{
	const struct edge *edge = branch->edge;
	struct text *text = map_get(&texts->ends, (uintptr_t)edge, branch->from);

	if (likely(text && text->to == branch->to))
		return text;
	text = make_text(texts, json_ends, branch);
	if (text)
		map_put_hot(&texts->ends, (uintptr_t)edge, branch->from, text);
	return text;
}

static const struct text *text_of_rest(struct branch_texts *texts, const struct branch *branch)
{
	struct text *text = map_get(&texts->rests, key_of_rest(branch), 0);

	if (likely(text))
		return text;
	text = make_text(texts, json_rest, branch);
	map_put(&texts->rests, key_of_rest(branch), 0, text);
	return text;
}

static void write_piece(struct json *json, const struct text *text)
{
	json_begin_value(json, NULL);
	write_bytes(json->out, text->bytes, text->size);
}

static void forget_texts(struct branch_texts *texts)
{
	map_free(&texts->ends);
	map_free(&texts->rests);
	arena_free(&texts->texts);
}

void json_recurring_branches(struct json *json, const char *key, struct branch_texts *texts,
			     const struct sample *sample)
{
	uint64_t revision = catalog_revision(machine_catalog(sample->machine));

	if (texts->revision != revision)
		forget_texts(texts);
	texts->revision = revision;
	json_open_array(json, key);
	for (size_t i = 0; i < sample->count; i++) {
		if (unlikely(texts->texts.bytes > MOST_TEXT_BYTES))
			forget_texts(texts);

		const struct branch *branch = &sample->branches[i];
		const struct text *ends = text_of_ends(texts, branch);

		json_open_object(json, NULL);
		if (likely(ends))
			write_piece(json, ends);
		else
			json_ends(json, branch);
		write_piece(json, text_of_rest(texts, branch));
		json_close_object(json);
	}
	json_close_array(json);
}

void branch_texts_free(struct branch_texts *texts)
{
	forget_texts(texts);
	free(texts->draft);
	texts->draft = NULL;
}
