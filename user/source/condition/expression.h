// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The syntax of --if. Pure: names mean nothing until they are compiled for a target. */
#ifndef BRANCHSNOOP_SOURCE_CONDITION_EXPRESSION_H
#define BRANCHSNOOP_SOURCE_CONDITION_EXPRESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
	MAX_EXPRESSION_LENGTH = 400,
	MAX_NODES = 64,
	MAX_NESTING = 14,
	WORD_SIZE = 128
};

enum node_kind {
	NODE_NUMBER,
	NODE_STRING,
	NODE_NAME,
	NODE_FIELD, /* left->text or left.text */
	NODE_NEGATE,
	NODE_NOT,
	NODE_COMPARE,
	NODE_BIT_AND,
	NODE_AND,
	NODE_OR,
};

struct node {
	enum node_kind kind;
	size_t column; /* of its word or operator, from 0 */
	const struct node *left, *right;
	uint64_t number; /* for a comparison, the orders that make it true */
	char text[WORD_SIZE];
};

struct expression {
	const char *text;
	const struct node *root;
	size_t count;
	struct node nodes[MAX_NODES];
};

/* Fails with a usage error that points at the mistake. @expression keeps a pointer to @text. */
int expression_parse(struct expression *expression, const char *text, struct error *error);

bool expression_mentions(const struct expression *expression, const char *name);

/* Adds the expression's text to @error, with a caret under @column. Returns -1. */
int expression_point(const struct expression *expression, size_t column, struct error *error);

#endif
