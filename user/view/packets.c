// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/packets.h"

#include <inttypes.h>

#include "view/explanation.h"

static void open_line(struct packet_view *view, uint32_t cpu, uint64_t offset)
{
	struct writer *out = view->json.out;

	if (view->is_json) {
		json_open_object(&view->json, NULL);
		json_unsigned(&view->json, "offset", offset);
		if (cpu != UINT32_MAX)
			json_unsigned(&view->json, "cpu", cpu);
		return;
	}
	if (cpu != UINT32_MAX) {
		write_text(out, "cpu ");
		write_unsigned(out, cpu);
		write_text(out, "  ");
	}
	write_hex(out, offset);
	write_text(out, "  ");
}

static void close_line(struct packet_view *view, const char *key, const struct explanation *what)
{
	if (view->is_json) {
		json_string(&view->json, key, what->name);
		json_fields(&view->json, what);
		json_close_object(&view->json);
	} else {
		write_text(view->json.out, what->name);
		write_fields(view->json.out, what);
	}
	json_end_line(&view->json);
}

void show_packet(struct packet_view *view, uint32_t cpu, uint64_t offset,
		 const struct explanation *packet)
{
	open_line(view, cpu, offset);
	close_line(view, "packet", packet);
}

void show_damage(struct packet_view *view, uint32_t cpu, const struct packet *packet)
{
	static const char *const names[] = { "invalid", "truncated", "skipped" };
	struct explanation damage = { .name = names[packet->kind] };

	explain(&damage, "bytes", FIELD_NUMBER,
		packet->kind == PACKET_SKIPPED ? packet->value : packet->size);
	open_line(view, cpu, packet->offset);
	close_line(view, "error", &damage);
}

static void show_count(struct packet_view *view, const char *name, uint64_t count)
{
	if (view->is_json)
		json_unsigned(&view->json, name, count);
	else
		write_format(view->json.out, "%-16s %12" PRIu64 "\n", name, count);
}

void show_packet_counts(struct packet_view *view, const struct packet_counts *counts)
{
	if (view->is_json) {
		json_open_object(&view->json, NULL);
		json_unsigned(&view->json, "schema", 1);
		json_open_object(&view->json, "kinds");
	}
	for (unsigned int kind = PACKET_FIRST_KIND; kind < PACKET_KIND_LIMIT; kind++)
		if (counts->kinds[kind])
			show_count(view, counts->name_of(kind), counts->kinds[kind]);
	if (view->is_json)
		json_close_object(&view->json);
	else
		write_char(view->json.out, '\n');
	show_count(view, "packets", counts->packets);
	for (unsigned int i = 0; i < counts->more.count; i++)
		show_count(view, counts->more.fields[i].key, counts->more.fields[i].value);
	show_count(view, "invalid", counts->kinds[PACKET_INVALID]);
	show_count(view, "truncated", counts->kinds[PACKET_TRUNCATED]);
	show_count(view, "skipped_bytes", counts->skipped_bytes);
	if (view->is_json) {
		json_close_object(&view->json);
		json_end_line(&view->json);
	}
}
