// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Probes on the indirect calls and jumps of the target functions. Each reads where its branch is
 * about to go, which is exact and needs no branch records. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_SITES_H
#define BRANCHSNOOP_SOURCE_LIVE_SITES_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "source/live/programs.h"

enum {
	MAX_SITE_PROBES = 512
};

struct site_probe {
	const struct target *target;
	uint64_t addr;
	enum branch_type type;
	struct bpf_link *link;
};

/* Records carry an index into this. A zeroed one is ready. */
struct site_probes {
	struct site_probe *at;
	size_t count, room;
	bool is_attached;
};

/* Where a register, by its number in x86's encoding, lies in the kernel's struct pt_regs. */
uint8_t saved_register_word(uint8_t reg);

/* Warns of the sites that cannot be probed. Does nothing the second time. */
int site_probes_attach(struct site_probes *probes, const struct capture_bpf *bpf,
		       const struct probe_points *points, struct machine *machine,
		       struct error *error);

void site_probes_free(struct site_probes *probes);

#endif
