// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/build_id.h"

#include <elf.h>
#include <stdio.h>

#include "base/macros.h"

struct build_id build_id_from_bytes(const void *bytes, size_t size)
{
	struct build_id id = { 0 };

	memcpy(id.bytes, bytes, MIN(size, sizeof(id.bytes)));
	if (!build_id_equal(&id, &(struct build_id){ 0 }))
		id.size = (uint8_t)MIN(size, sizeof(id.bytes));
	return id;
}

static size_t padded(uint32_t size)
{
	return ((size_t)size + 3) & ~(size_t)3;
}

struct build_id build_id_from_notes(const void *notes, size_t size)
{
	const char *bytes = notes;
	Elf64_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= size;) {
		memcpy(&note, bytes + at, sizeof(note));

		size_t name = at + sizeof(note), value = name + padded(note.n_namesz);

		at = value + padded(note.n_descsz);
		if (at <= size && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof("GNU") &&
		    memcmp(bytes + name, "GNU", sizeof("GNU")) == 0)
			return build_id_from_bytes(bytes + value, note.n_descsz);
	}
	return (struct build_id){ 0 };
}

void build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	text[0] = '\0';
	for (size_t i = 0; i < id->size; i++)
		snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
}
