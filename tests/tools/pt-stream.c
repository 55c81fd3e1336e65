// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pt-stream SEED COUNT: writes COUNT random packets, of every kind that libipt can encode, as a raw
 * Intel PT stream. Each is well formed, but together they are no program's path. */
#include <stdbool.h>
#include <stdlib.h>

#include "pt-encode.h"

enum {
	PACKETS_PER_SYNC = 1000
};

static uint64_t random_bits(uint64_t *seed, unsigned int width)
{
	uint64_t bits = *seed += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 32) * 6364136223846793005;
	bits = (bits ^ bits >> 32) * 6364136223846793005;
	return bits >> (64 - width);
}

static unsigned int below(uint64_t *seed, size_t limit)
{
	return (unsigned int)(random_bits(seed, 32) % limit);
}

/* As in real traces, a few kinds make up most of the stream. */
static enum pt_packet_type draw_type(uint64_t *seed)
{
	static const enum pt_packet_type common[] = { ppt_tnt_8, ppt_tnt_8, ppt_tnt_8, ppt_tnt_8,
						      ppt_pad,	 ppt_tip,   ppt_cyc,   ppt_mtc };

	if (below(seed, 16))
		return common[below(seed, sizeof(common) / sizeof(*common))];
	return ppt_psbend + below(seed, ppt_ptw - ppt_psbend + 1);
}

static struct pt_packet_ip draw_ip(uint64_t *seed)
{
	static const uint8_t forms[] = { 0, 1, 2, 3, 4, 6 };

	return (struct pt_packet_ip){ forms[below(seed, sizeof(forms))], random_bits(seed, 64) };
}

static struct pt_packet_tnt draw_outcomes(uint64_t *seed, unsigned int most)
{
	unsigned int count = 1 + below(seed, most);

	return (struct pt_packet_tnt){ (uint8_t)count, random_bits(seed, count) };
}

static struct pt_packet_mode draw_mode(uint64_t *seed)
{
	unsigned int bits = below(seed, 3);

	if (below(seed, 2))
		return (struct pt_packet_mode){ pt_mol_tsx, .bits.tsx = { bits == 1, bits == 2 } };
	return (struct pt_packet_mode){ pt_mol_exec, .bits.exec = { bits == 1, bits == 2 } };
}

static struct pt_packet draw_packet(uint64_t *seed)
{
	struct pt_packet packet = { .type = draw_type(seed) };
	uint64_t bits = random_bits(seed, 64);
	bool flag = below(seed, 2);

	switch (packet.type) {
	case ppt_fup:
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
		packet.payload.ip = draw_ip(seed);
		break;
	case ppt_tnt_8:
	case ppt_tnt_64:
		packet.payload.tnt = draw_outcomes(seed, packet.type == ppt_tnt_8 ? 6 : 47);
		break;
	case ppt_mode:
		packet.payload.mode = draw_mode(seed);
		break;
	case ppt_pip:
		packet.payload.pip = (struct pt_packet_pip){ bits >> 17 << 5, flag };
		break;
	case ppt_vmcs:
		packet.payload.vmcs.base = bits >> 24 << 12;
		break;
	case ppt_tma:
		packet.payload.tma = (struct pt_packet_tma){ bits & 0xffff, bits >> 16 & 0x1ff };
		break;
	case ppt_cyc:
		packet.payload.cyc.value = bits >> (below(seed, 16) ? 56 : 12);
		break;
	case ppt_ptw:
		packet.payload.ptw = (struct pt_packet_ptw){ bits, flag, below(seed, 2) != 0 };
		break;
	default: /* Any bits will do: the encoder takes those that the kind has. */
		packet.payload.mnt.payload = bits;
	}
	return packet;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: pt-stream SEED COUNT");

	uint64_t seed = strtoull(argv[1], NULL, 0), count = strtoull(argv[2], NULL, 0);

	for (uint64_t i = 0; i < count; i++) {
		if (i % PACKETS_PER_SYNC)
			emit(draw_packet(&seed));
		else
			emit_bare(ppt_psb);
	}
	return fflush(stdout) != 0;
}
