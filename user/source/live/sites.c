// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/sites.h"

#include <errno.h>
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "code/code.h"

uint8_t saved_register_word(uint8_t reg)
{
	static const uint8_t words[] = { 10, 11, 12, 5, 19, 4, 13, 14, 9, 8, 7, 6, 3, 2, 1, 0 };

	return reg < ARRAY_SIZE(words) ? words[reg] : NO_REGISTER;
}

struct candidate {
	const struct target *target;
	struct indirect_site site;
};

struct candidates {
	struct candidate *at;
	size_t count, room;
};

/* A function's entry and its exit may both be targets. */
static bool is_first_of_its_function(const struct probe_points *points,
				     const struct probe_point *point)
{
	for (const struct probe_point *other = points->at; other < point; other++)
		if (other->mechanisms && other->target.start == point->target.start)
			return false;
	return point->mechanisms && point->target.start && point->target.kind != TARGET_WRITE;
}

static int add_candidates(struct candidates *all, const struct target *target,
			  struct machine *machine, struct error *error)
{
	struct indirect_sites sites = { 0 };
	bool is_readable = code_indirect_sites(machine, target->start, &sites);

	vec_for_each(site, &sites)
		vec_push(all, (struct candidate){ target, *site });
	vec_free(&sites);
	if (!is_readable) {
		fail(error, "cannot find the indirect branches of %s", target->name);
		error_cause(error, "its code cannot be read, or does not decode");
		return error_fix(
			error,
			"`branchsnoop doctor` checks for lockdown; or sample, without a target");
	}
	if (all->count <= MAX_SITE_PROBES)
		return 0;
	fail(error, "the targets have more than %d indirect branches", MAX_SITE_PROBES);
	return error_fix(error, "name fewer functions");
}

static void attach_one(struct site_probes *probes, const struct capture_bpf *bpf,
		       const struct candidate *candidate)
{
	const struct indirect_site *site = &candidate->site;
	struct bpf_link *link = NULL;

	if (site->reg != NO_REGISTER) {
		LIBBPF_OPTS(bpf_kprobe_opts, options, .offset = site->addr,
			    .bpf_cookie = probes->count | (uint64_t)saved_register_word(site->reg)
								  << SITE_REGISTER_SHIFT);

		link = bpf_program__attach_kprobe_opts(bpf->progs.bsnoop_site, NULL, &options);
	}
	if (link)
		vec_push(probes,
			 (struct site_probe){ candidate->target, site->addr, site->type, link });
	else
		log_warning("the indirect branch at 0x%" PRIx64 " in %s is not counted: %s",
			    site->addr, candidate->target->name,
			    site->reg == NO_REGISTER ? "the kernel cannot probe its kind"
						     : strerror(errno));
}

int site_probes_attach(struct site_probes *probes, const struct capture_bpf *bpf,
		       const struct probe_points *points, struct machine *machine,
		       struct error *error)
{
	struct candidates all = { 0 };
	size_t functions = 0;
	int result = 0;

	if (probes->is_attached)
		return 0;
	vec_for_each(point, points) {
		if (!result && is_first_of_its_function(points, point)) {
			result = add_candidates(&all, &point->target, machine, error);
			functions++;
		}
	}
	for (size_t i = 0; !result && i < all.count; i++)
		attach_one(probes, bpf, &all.at[i]);
	if (!result && functions && !all.count)
		log_note("the target function%s no indirect call or jump",
			 functions == 1 ? " has" : "s have");
	probes->is_attached = !result;
	vec_free(&all);
	return result;
}

void site_probes_free(struct site_probes *probes)
{
	vec_for_each(probe, probes)
		bpf_link__destroy(probe->link);
	vec_free(probes);
}
