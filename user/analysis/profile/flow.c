// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/profile/flow.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/table/calls.h"
#include "symbol/image.h"

enum {
	LARGEST_FUNCTION = 128 * 1024,
	MOST_BYTES_COPIED = 32 << 20,
};

struct code_copy {
	enum arch arch;
	uint64_t addr;
	size_t size;
	uint8_t bytes[];
};

static struct code_copy *copy_function(struct code_copies *copies, struct machine *machine,
				       const struct site *site)
{
	struct code_address start =
		code_minus(site_code(site, site->addr), site_symbol_offset(site));
	uint8_t probe;
	bool is_wanted = site->symbol->size <= LARGEST_FUNCTION &&
			 copies->memory.bytes < MOST_BYTES_COPIED &&
			 machine_read_code(machine, start, &probe, sizeof(probe));
	size_t size = is_wanted ? site->symbol->size : 0;
	struct code_copy *copy = arena_alloc(&copies->memory, sizeof(*copy) + size);

	copy->arch = site->image->is_32_bit ? ARCH_X86_32 : machine_arch(machine);
	copy->addr = start.addr;
	for (size_t got = 1; got && copy->size < size; copy->size += got)
		got = machine_read_code(machine, code_plus(start, copy->size),
					copy->bytes + copy->size, size - copy->size);
	return copy;
}

void code_copies_update(struct code_copies *copies, const struct code_ranges *ranges,
			const struct sample *sample)
{
	for (; copies->ranges_seen < ranges->all.count; copies->ranges_seen++) {
		const struct site *site = ranges->all.at[copies->ranges_seen]->first;

		if (site->symbol && !map_get(&copies->by_symbol, (uintptr_t)site->symbol, 0))
			map_put(&copies->by_symbol, (uintptr_t)site->symbol, 0,
				copy_function(copies, sample->machine, site));
	}
}

void code_copies_free(struct code_copies *copies)
{
	map_free(&copies->by_symbol);
	arena_free(&copies->memory);
}

size_t flow_line_at(const struct flow_function *function, uint64_t offset)
{
	size_t low = 0, high = function->lines.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (function->lines.at[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int by_offset(const void *a, const void *b)
{
	return COMPARE(((const struct flow_line *)a)->offset,
		       ((const struct flow_line *)b)->offset);
}

static void add_line(struct flow_function *function, uint64_t offset)
{
	vec_push(&function->lines, (struct flow_line){ .offset = offset });
}

static void list_instructions(struct flow_function *function, const struct code_copy *copy)
{
	struct insn insn;

	for (size_t at = 0; at < copy->size && insn_decode(copy->arch, copy->bytes + at,
							   copy->size - at, copy->addr + at, &insn);
	     at += insn.size)
		add_line(function, at);
	function->has_code = function->lines.count;
}

/* A line for each instruction, and for each end of a branch even if the code has none there. */
static void make_lines(struct flow_function *function, const struct code_copy *copy)
{
	size_t kept = 0;

	if (copy)
		list_instructions(function, copy);
	vec_for_each(row, &function->rows)
		add_line(function, site_symbol_offset((*row)->subject.from.site));
	vec_for_each(site, &function->arrivals)
		add_line(function, site_symbol_offset(*site));
	vec_sort(&function->lines, by_offset);
	vec_for_each(line, &function->lines)
		if (!kept || line->offset != function->lines.at[kept - 1].offset)
			function->lines.at[kept++] = *line;
	function->lines.count = kept;
}

static struct flow_line *line_of(const struct flow_function *function, struct site *site)
{
	struct flow_line *line =
		&function->lines.at[flow_line_at(function, site_symbol_offset(site))];

	line->site = site;
	return line;
}

static void count_ranges(struct flow_function *function)
{
	vec_for_each(range, &function->ranges) {
		uint64_t last = site_symbol_offset((*range)->last);

		for (size_t i = flow_line_at(function, site_symbol_offset((*range)->first));
		     i < function->lines.count && function->lines.at[i].offset <= last; i++) {
			struct flow_line *line = &function->lines.at[i];

			line->ran += (*range)->count;
			line->fell_through += line->offset < last ? (*range)->count : 0;
		}
	}
}

static int by_ends(const void *a, const void *b)
{
	const struct subject *left = &(*(const struct table_row *const *)a)->subject;
	const struct subject *right = &(*(const struct table_row *const *)b)->subject;

	return left->from.site != right->from.site
		       ? COMPARE(left->from.site->offset, right->from.site->offset)
		       : COMPARE(left->to.site->addr, right->to.site->addr);
}

/* The rows of several targets add up. */
static void add_exit(struct flow_function *function, const struct table_row *row)
{
	const struct subject *subject = &row->subject;
	struct flow_line *line = line_of(function, subject->from.site);

	if (!line->exit_count)
		line->exits = function->exits.at + function->exits.count;
	if (!line->exit_count || line->exits[line->exit_count - 1].to.site != subject->to.site) {
		bool is_local = subject->type <= BRANCH_IND &&
				subject->to.site->symbol == function->site->symbol;

		function->exits.at[function->exits.count++] =
			(struct flow_exit){ subject->to, is_local, .type = subject->type };
		line->exit_count++;
	}

	struct flow_exit *exit = &line->exits[line->exit_count - 1];

	exit->count += row->count;
	exit->predictions += row->predictions;
	exit->mispredicted += row->mispredicted;
	if (exit->predictions)
		exit->mispredict_rate = (double)exit->mispredicted / (double)exit->predictions;
	line->is_conditional |= subject->type == BRANCH_COND;
}

static int commonest_exit_first(const void *a, const void *b)
{
	return COMPARE(((const struct flow_exit *)b)->count, ((const struct flow_exit *)a)->count);
}

static void add_branches(struct flow_function *function)
{
	vec_reserve(&function->exits, function->rows.count);
	vec_sort(&function->rows, by_ends);
	vec_for_each(row, &function->rows)
		add_exit(function, *row);
	vec_for_each(site, &function->arrivals)
		line_of(function, *site)->is_destination = true;
}

/* A direct branch's last operand is its target, which reads better by name. */
static void name_target(char text[INSN_TEXT_SIZE], const struct site *site, uint64_t offset)
{
	const struct symbol *symbol = image_symbol_at(site->image, offset);
	char *operand = strrchr(text, ' ');

	if (!symbol || !operand)
		return;

	size_t room = INSN_TEXT_SIZE - (size_t)(operand - text);

	if (symbol == site->symbol || offset != symbol->start)
		snprintf(operand, room, " %s+%#" PRIx64, symbol == site->symbol ? "" : symbol->name,
			 offset - symbol->start);
	else
		snprintf(operand, room, " %s", symbol->name);
}

static void disassemble(struct flows *flows, const struct flow_function *function,
			const struct code_copy *copy, struct flow_line *line)
{
	uint64_t at = line->offset, addr = copy->addr + at;
	char text[INSN_TEXT_SIZE];
	struct insn insn;

	if (at >= copy->size ||
	    !insn_decode(copy->arch, copy->bytes + at, copy->size - at, addr, &insn) ||
	    !insn_text(copy->arch, copy->bytes + at, copy->size - at, addr, text))
		return;
	if (insn.flags & INSN_HAS_TARGET)
		name_target(text, function->site,
			    function->site->symbol->start + insn.target - copy->addr);
	line->text = arena_strdup(&flows->memory, text);
	line->is_conditional |= insn.type == BRANCH_COND;
}

/* The oldest branch of a record ends no range, but its instruction ran. */
static void settle_line(struct flow_line *line)
{
	uint64_t taken = 0;

	for (size_t i = 0; i < line->exit_count; i++)
		taken += line->exits[i].count;
	if (line->exit_count > 1)
		qsort(line->exits, line->exit_count, sizeof(*line->exits), commonest_exit_first);
	line->ran = MAX(line->ran, taken + line->fell_through);
	line->is_conditional |= taken && line->fell_through && line->exits->type == BRANCH_UNKNOWN;
}

static void keep_lines_seen(struct flow_function *function)
{
	size_t kept = 0, unseen = 0;
	uint64_t highest = 1;

	vec_for_each(line, &function->lines) {
		settle_line(line);
		highest = MAX(highest, line->ran);
		if (!line->ran && !line->site) {
			unseen++;
			continue;
		}
		line->unseen_before = unseen;
		unseen = 0;
		function->lines.at[kept++] = *line;
	}
	function->lines.count = kept;
	vec_for_each(line, &function->lines)
		line->heat = (double)line->ran / (double)highest;
}

static void annotate(struct flows *flows, struct flow_function *function,
		     const struct code_copies *copies)
{
	const struct code_copy *copy =
		map_get(&copies->by_symbol, (uintptr_t)function->site->symbol, 0);

	make_lines(function, copy);
	count_ranges(function);
	add_branches(function);
	keep_lines_seen(function);
	if (copy)
		vec_for_each(line, &function->lines)
			disassemble(flows, function, copy, line);
}

static struct flow_function *function_at(const struct map *functions, const struct site *site)
{
	return site && site->symbol ? map_get(functions, (uintptr_t)site->symbol, 0) : NULL;
}

static void group_rows(struct flows *flows, struct map *functions, const struct listing *branches)
{
	uint64_t whole = 0;

	vec_for_each(row, &branches->rows) {
		struct site *from = row->subject.from.site;
		struct flow_function *function = function_at(functions, from);

		whole += row->count;
		if (!from || !from->symbol)
			continue;
		if (!function) {
			function = arena_alloc(&flows->memory, sizeof(*function));
			function->site = from;
			map_put(functions, (uintptr_t)from->symbol, 0, function);
			vec_push(&flows->functions, function);
		}
		function->count += row->count;
		vec_push(&function->rows, row);
	}
	vec_for_each(function, &flows->functions)
		(*function)->share = (double)(*function)->count / (double)whole;
}

static void group_arrivals_and_ranges(const struct map *functions, const struct listing *branches,
				      const struct code_ranges *ranges)
{
	vec_for_each(row, &branches->rows) {
		struct flow_function *function = function_at(functions, row->subject.to.site);

		if (function)
			vec_push(&function->arrivals, row->subject.to.site);
	}
	vec_for_each(range, &ranges->all) {
		struct flow_function *function = function_at(functions, (*range)->first);

		if (function)
			vec_push(&function->ranges, *range);
	}
}

static int busiest_first(const void *a, const void *b)
{
	const struct flow_function *left = *(const struct flow_function *const *)a;
	const struct flow_function *right = *(const struct flow_function *const *)b;

	return left->count != right->count ? COMPARE(right->count, left->count)
					   : COMPARE(left->site->addr, right->site->addr);
}

static void function_free_arrays(struct flow_function *function)
{
	vec_free(&function->lines);
	vec_free(&function->rows);
	vec_free(&function->ranges);
	vec_free(&function->arrivals);
	vec_free(&function->exits);
}

void flows_take(struct flows *flows, const struct listing *branches,
		const struct code_ranges *ranges, const struct code_copies *copies, size_t limit)
{
	struct map functions = { 0 };

	*flows = (struct flows){ 0 };
	group_rows(flows, &functions, branches);
	group_arrivals_and_ranges(&functions, branches, ranges);
	map_free(&functions);
	vec_sort(&flows->functions, busiest_first);
	for (; flows->functions.count > limit; flows->left_out++)
		function_free_arrays(flows->functions.at[--flows->functions.count]);
	vec_for_each(function, &flows->functions)
		annotate(flows, *function, copies);
}

void flows_free(struct flows *flows)
{
	vec_for_each(function, &flows->functions)
		function_free_arrays(*function);
	vec_free(&flows->functions);
	arena_free(&flows->memory);
}
