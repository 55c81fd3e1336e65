// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/image.h"

#include <fnmatch.h>
#include <string.h>

#include "base/map.h"

struct image *image_new(enum code_kind kind, const char *name)
{
	struct image *image = xcalloc(1, sizeof(*image));

	image->kind = kind;
	image->name = arena_strdup(&image->strings, name);
	return image;
}

void image_free(struct image *image)
{
	vec_free(&image->symbols);
	arena_free(&image->strings);
	free(image);
}

/* Lower is better. Among ordinary names, the one with the fewest leading underscores wins. */
static size_t alias_penalty(const char *name)
{
	enum {
		WRAPPER = 1000,
		MARKER = 2000,
		END_MARKER = 3000
	};
	static const struct {
		const char *pattern;
		size_t penalty;
	} rules[] = {
		{ "__x64_sys_*", 0 },	     { "__arm64_sys_*", 0 },
		{ "__ia32_*", WRAPPER },     { "__pi_*", WRAPPER },
		{ "__do_sys_*", WRAPPER },   { "__se_sys_*", WRAPPER },
		{ "init_module", WRAPPER },  { "cleanup_module", WRAPPER },
		{ "_text", MARKER },	     { "_stext", MARKER },
		{ "__*_start", MARKER },     { "__*_begin", MARKER },
		{ "__*_end", END_MARKER },   { "__start_*", MARKER },
		{ "__end_*", END_MARKER },   { "__stop_*", END_MARKER },
		{ "*_thunk_array", MARKER }, { "[.$]*", MARKER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (fnmatch(rules[i].pattern, name, 0) == 0)
			return rules[i].penalty;
	return strspn(name, "_");
}

void image_rank_aliases(struct image *image)
{
	struct symbol *first = NULL;

	vec_for_each(symbol, &image->symbols) {
		if (!first || first->start != symbol->start) {
			first = symbol;
		} else if (alias_penalty(symbol->name) < alias_penalty(first->name)) {
			struct symbol worse = *first;

			*first = *symbol;
			*symbol = worse;
		}
	}
}

const struct symbol *image_symbol_at(const struct image *image, uint64_t offset)
{
	const struct symbol *symbols = image->symbols.at;
	size_t low = 0, high = image->symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].start <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;

	const struct symbol *symbol = &symbols[low - 1];

	while (symbol > symbols && symbol[-1].start == symbol->start)
		symbol--;
	return offset - symbol->start < symbol->size ? symbol : NULL;
}

const struct symbol *code_symbol(struct code_address at)
{
	return at.image ? image_symbol_at(at.image, at.offset) : NULL;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	size_t length = strlen(text);
	uint64_t word;

	for (; length >= sizeof(word); length -= sizeof(word), text += sizeof(word)) {
		memcpy(&word, text, sizeof(word));
		hash = hash_pair(hash, word);
	}
	for (word = 0; length; length--)
		word = word << 8 | (unsigned char)*text++;
	return hash_pair(hash, word);
}

uint64_t image_fingerprint(const struct image *image)
{
	uint64_t hash = hash_text(image->kind, image->name);
	symbol_list symbols = image->symbols;

	vec_for_each(symbol, &symbols)
		hash = hash_text(hash_pair(hash_pair(hash, symbol->start), symbol->size),
				 symbol->name);
	return hash;
}
