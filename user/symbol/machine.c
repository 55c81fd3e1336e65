// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/machine.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "symbol/catalog.h"
#include "symbol/kallsyms.h"
#include "symbol/live_text.h"
#include "symbol/running.h"
#include "symbol/space.h"

enum {
	/* After rereading kallsyms unasked, we leave it alone for this many times as long. */
	REST_FACTOR = 4,
	MOST_STRANGERS = 4096,
};

/* Keeps up with a running kernel. */
struct follower {
	struct kernel_files files;
	uint64_t stamp; /* running_modules_stamp() just before kallsyms was last read */
	uint64_t next_poll_ns, next_reread_ns;
	struct map strangers; /* unknown addresses that have had their reread, or wait for it */
	bool wants_reread;
	bool uses_extras; /* the caches hold kernel addresses from outside the kernel proper */
};

struct machine {
	struct catalog *catalog;
	struct kallsyms symbols;
	struct space kernel_space;
	struct map sites, edges; /* caches, by address */
	uint64_t generation; /* the catalog's, when the caches were started */
	struct follower *follower; /* or NULL */
	struct live_text text;
	enum arch arch;
};

struct machine *machine_new(struct catalog *catalog)
{
	struct machine *machine = xcalloc(1, sizeof(*machine));

	machine->catalog = catalog;
	machine->arch = HOST_ARCH;
	return machine;
}

enum arch machine_arch(const struct machine *machine)
{
	return machine->arch;
}

void machine_set_arch(struct machine *machine, enum arch arch)
{
	machine->arch = arch;
}

static void drop_caches(struct machine *machine)
{
	map_free(&machine->sites);
	map_free(&machine->edges);
	machine->generation = machine->catalog->generation;
}

static void stop_following(struct machine *machine)
{
	if (machine->follower)
		map_free(&machine->follower->strangers);
	free(machine->follower);
	machine->follower = NULL;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	stop_following(machine);
	drop_caches(machine);
	vec_free(&machine->kernel_space.mappings);
	kallsyms_free(&machine->symbols);
	live_text_free(&machine->text);
	free(machine);
}

/* Programs lie back to back, so a guessed size could take in one that is loaded later. */
static void set_bpf_size(void *space, uint64_t addr, uint64_t size)
{
	struct mapping *mapping = space_find(space, addr);

	if (mapping && mapping->start == addr && mapping->image->kind == CODE_BPF)
		mapping->end = addr + size;
}

static int load(struct machine *machine, const char *path, enum kallsyms_part part,
		struct error *error)
{
	struct kallsyms *symbols = &machine->symbols;
	struct space *space = &machine->kernel_space;

	if (machine->follower)
		machine->follower->stamp = running_modules_stamp(machine->follower->files.modules);
	if (kallsyms_read(symbols, machine->catalog, path, part, error))
		return -1;
	space->mappings.count = 0;
	space_add_image(space, symbols->kernel.image, symbols->kernel.base);
	vec_for_each(extra, &symbols->extras)
		space_add_image(space, extra->image, extra->base);
	space_settle(space);
	if (machine->follower) {
		running_each_bpf_function(set_bpf_size, space);
		space_settle(space);
	}
	drop_caches(machine);
	return 0;
}

int machine_load_kallsyms(struct machine *machine, const char *path, struct error *error)
{
	stop_following(machine);
	return load(machine, path, KALLSYMS_ALL, error);
}

int machine_follow_files(struct machine *machine, struct kernel_files files, struct error *error)
{
	stop_following(machine);
	machine->follower = xcalloc(1, sizeof(*machine->follower));
	machine->follower->files = files;

	int result = load(machine, files.kallsyms, KALLSYMS_ALL, error);

	if (result || machine->symbols.hidden)
		stop_following(machine);
	return result;
}

int machine_follow_kernel(struct machine *machine, struct error *error)
{
	struct kernel_files files = { "/proc/kallsyms", "/proc/modules", NS_PER_SECOND };

	return machine_follow_files(machine, files, error);
}

void machine_refresh_kernel(struct machine *machine)
{
	struct follower *follower = machine->follower;
	struct error error;

	if (!follower)
		return;
	follower->wants_reread = false;
	follower->uses_extras = false;
	if (load(machine, follower->files.kallsyms, KALLSYMS_EXTRAS, &error))
		log_warning("names of modules and BPF programs may be out of date: %s", error.what);
}

void machine_add_generated_code(struct machine *machine, const char *name, uint64_t addr,
				uint64_t size)
{
	enum code_kind kind = text_starts(name, "bpf_prog_") ? CODE_BPF : CODE_TRAMPOLINE;
	struct image *image = image_new(kind, text_starts(name, "bpf_") ? "bpf" : "trampoline");

	vec_push(&image->symbols, (struct symbol){ arena_strdup(&image->strings, name), 0, size });
	image = catalog_adopt(machine->catalog, image);
	space_replace(&machine->kernel_space, (struct mapping){ addr, addr + size, addr, image });
	drop_caches(machine);
}

/* Several times cheaper than the exact clock, which matters once per sample. */
static uint64_t coarse_now_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC_COARSE);
}

/* Rereads kallsyms if there is reason to, and it has not been done lately. */
static void catch_up(struct machine *machine)
{
	struct follower *follower = machine->follower;
	uint64_t started = coarse_now_ns();

	if (started >= follower->next_poll_ns) {
		follower->next_poll_ns = started + follower->files.interval_ns;
		if (running_modules_stamp(follower->files.modules) != follower->stamp) {
			follower->wants_reread = true;
			map_free(&follower->strangers);
		}
	}
	if (!follower->wants_reread || started < follower->next_reread_ns)
		return;
	machine_refresh_kernel(machine);

	uint64_t ended = coarse_now_ns();
	uint64_t rest = MAX(follower->files.interval_ns, (ended - started) * REST_FACTOR);

	follower->next_reread_ns = follower->files.interval_ns ? ended + rest : 0;
}

/* An unknown address earns one reread: some code is never listed, and must not cost one a second.
 */
static void note_stranger(struct follower *follower, uint64_t addr)
{
	if (follower->strangers.count >= MOST_STRANGERS || map_get(&follower->strangers, addr, 0))
		return;
	map_put(&follower->strangers, addr, 0, follower);
	follower->wants_reread = true;
}

static const struct mapping *find_mapping(struct machine *machine, uint64_t addr)
{
	const struct mapping *mapping = space_find(&machine->kernel_space, addr);

	if (!machine->follower || !is_kernel_address(addr) ||
	    (mapping && mapping->image->kind == CODE_KERNEL))
		return mapping;
	if (!mapping)
		note_stranger(machine->follower, addr);
	catch_up(machine);
	machine->follower->uses_extras = true;
	return space_find(&machine->kernel_space, addr);
}

static void validate_caches(struct machine *machine)
{
	if (unlikely(machine->generation != machine->catalog->generation))
		drop_caches(machine);
	if (machine->follower && machine->follower->uses_extras)
		catch_up(machine);
}

static struct site *find_site(struct machine *machine, uint64_t addr)
{
	struct site *site = map_get(&machine->sites, addr, 0);

	if (site)
		return site;

	const struct mapping *mapping = find_mapping(machine, addr);

	site = catalog_site(machine->catalog, mapping ? mapping->image : NULL,
			    mapping ? mapping->base : 0, addr);
	map_put(&machine->sites, addr, 0, site);
	return site;
}

static struct edge *add_edge(struct machine *machine, uint64_t from, uint64_t to)
{
	/* Finding one end can reread kallsyms, which may change the other. */
	find_site(machine, to);

	struct site *source = find_site(machine, from);
	struct edge *edge = catalog_edge(machine->catalog, source, find_site(machine, to));

	map_put(&machine->edges, from, to, edge);
	return edge;
}

static inline struct edge *find_edge(struct machine *machine, uint64_t from, uint64_t to)
{
	struct edge *edge = map_get(&machine->edges, from, to);

	return likely(edge) ? edge : add_edge(machine, from, to);
}

struct site *machine_site(struct machine *machine, uint32_t pid, uint64_t addr)
{
	(void)pid; /* no process has mappings of its own */
	validate_caches(machine);
	return find_site(machine, addr);
}

struct edge *machine_edge(struct machine *machine, uint32_t pid, uint64_t from, uint64_t to)
{
	(void)pid;
	validate_caches(machine);
	return find_edge(machine, from, to);
}

struct edge *machine_join(struct machine *machine, struct site *from, struct site *to)
{
	return catalog_edge(machine->catalog, from, to);
}

enum code_kind machine_code_kind(struct machine *machine, uint64_t addr)
{
	const struct mapping *mapping = find_mapping(machine, addr);

	return mapping ? mapping->image->kind : CODE_UNKNOWN;
}

void *machine_add_note(struct machine *machine, const struct site *a, const struct site *b,
		       size_t size)
{
	void *note = arena_alloc(&machine->catalog->places, size);

	map_put(&machine->catalog->notes, (uintptr_t)a, (uintptr_t)b, note);
	return note;
}

void *machine_note(const struct machine *machine, const struct site *a, const struct site *b)
{
	return map_get(&machine->catalog->notes, (uintptr_t)a, (uintptr_t)b);
}

void machine_locate(struct sample *sample)
{
	struct machine *machine = sample->machine;

	validate_caches(machine);
	for (size_t i = 0; i < sample->count; i++) {
		struct branch *branch = &sample->branches[i];

		branch->edge = find_edge(machine, branch->from, branch->to);
	}
	for (size_t i = 0; i < sample->stack_depth; i++)
		sample->stack[i].site = find_site(machine, sample->stack[i].addr);
}

bool machine_addresses_hidden(const struct machine *machine)
{
	return machine->symbols.hidden;
}

static void visit_image(const struct loaded_image *loaded,
			void (*visit)(void *context, const struct kernel_symbol *symbol),
			void *context)
{
	struct image *image = loaded->image;

	vec_for_each(symbol, &image->symbols) {
		struct kernel_symbol described = {
			.name = symbol->name,
			.module = image->kind == CODE_KERNEL ? NULL : image->name,
			.addr = loaded->base + symbol->start,
			.size = symbol->size,
			.kind = image->kind,
		};

		visit(context, &described);
	}
}

void machine_each_kernel_symbol(const struct machine *machine,
				void (*visit)(void *context, const struct kernel_symbol *symbol),
				void *context)
{
	if (machine->symbols.kernel.image)
		visit_image(&machine->symbols.kernel, visit, context);
	for (size_t i = 0; i < machine->symbols.extras.count; i++)
		if (machine->symbols.extras.at[i].image->kind == CODE_MODULE)
			visit_image(&machine->symbols.extras.at[i], visit, context);
}

static const struct symbol *find_name(symbol_list symbols, const char *name)
{
	vec_for_each(symbol, &symbols)
		if (symbol->name[0] == name[0] && text_equal(symbol->name, name))
			return symbol;
	return NULL;
}

static uint64_t address_in(const struct loaded_image *loaded, const char *name)
{
	const struct symbol *symbol =
		loaded->image ? find_name(loaded->image->symbols, name) : NULL;

	if (symbol)
		return loaded->base + symbol->start;
	symbol = find_name(loaded->others, name);
	return symbol ? symbol->start : 0;
}

uint64_t machine_kernel_address(const struct machine *machine, const char *name)
{
	uint64_t addr = address_in(&machine->symbols.kernel, name);

	for (size_t i = 0; !addr && i < machine->symbols.extras.count; i++)
		addr = address_in(&machine->symbols.extras.at[i], name);
	return addr;
}

void machine_set_kernel_reader(struct machine *machine, code_reader_fn *read, void *context)
{
	machine->text.read = read;
	machine->text.context = context;
}

bool machine_read_kernel(const struct machine *machine, uint64_t addr, void *bytes, size_t size)
{
	return machine->text.read && machine->text.read(machine->text.context, addr, bytes, size);
}

size_t machine_read_code(struct machine *machine, struct code_address at, void *bytes, size_t size)
{
	return live_text_read(&machine->text, at, bytes, size);
}
