// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes PT packets to standard output, with libipt's encoder. */
#ifndef BRANCHSNOOP_TESTS_TOOLS_PT_ENCODE_H
#define BRANCHSNOOP_TESTS_TOOLS_PT_ENCODE_H

#include <err.h>
#include <intel-pt.h>
#include <stdio.h>

static inline void emit(struct pt_packet packet)
{
	uint8_t bytes[32];
	struct pt_config config = { sizeof(config), bytes, .end = bytes + sizeof(bytes) };
	struct pt_encoder *encoder = pt_alloc_encoder(&config);
	int size = pt_enc_next(encoder, &packet);

	if (size < 0)
		errx(1, "packet type %d: %s", packet.type, pt_errstr(pt_errcode(size)));
	fwrite(bytes, 1, (size_t)size, stdout);
	pt_free_encoder(encoder);
}

static inline void emit_bare(enum pt_packet_type type)
{
	emit((struct pt_packet){ .type = type });
}

#endif
