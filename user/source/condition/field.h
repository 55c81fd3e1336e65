// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding fields and enumerators in BTF. Each accepts a NULL @btf and an id of 0, and finds none.
 */
#ifndef BRANCHSNOOP_SOURCE_CONDITION_FIELD_H
#define BRANCHSNOOP_SOURCE_CONDITION_FIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/near.h"
#include "model/target.h"

struct btf;

struct field {
	uint32_t btf_id;
	struct value_type type; /* VALUE_UNKNOWN for a struct, a union or an array */
	uint32_t bit_offset;
	uint32_t bit_width; /* 0 unless it is a bit field */
};

/* What the pointer type @id points to; 0 if it is not one. */
uint32_t pointee_of(const struct btf *btf, uint32_t id);

/* Writes "struct file". False unless @id is a struct or a union. */
bool aggregate_name(const struct btf *btf, uint32_t id, char *name, size_t size);

/* Looks inside anonymous members too, and offers @near each name that it passes. */
bool field_find(const struct btf *btf, uint32_t owner, const char *name, struct field *field,
		struct near *near);

/* False also if several enumerators have that name and differ. */
bool enumerator_named(const struct btf *btf, const char *name, int64_t *value);

#endif
