// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the inspection programs and their loader share. */
#ifndef BRANCHSNOOP_BPF_INSPECT_H
#define BRANCHSNOOP_BPF_INSPECT_H

enum {
	INSPECT_BYTES = 4096
};

#endif
