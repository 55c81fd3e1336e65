// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each architecture's half of decode/insn.h. */
#ifndef BRANCHSNOOP_DECODE_INSN_ARCH_H
#define BRANCHSNOOP_DECODE_INSN_ARCH_H

#include "decode/insn.h"

bool x86_decode(enum arch arch, const uint8_t *bytes, size_t size, uint64_t addr,
		struct insn *insn);
bool x86_text(enum arch arch, const uint8_t *bytes, size_t size, uint64_t addr,
	      char text[INSN_TEXT_SIZE]);

enum {
	ARM64_INSN_SIZE = 4
};

struct insn arm64_decode(uint32_t word, uint64_t addr);
void arm64_text(uint32_t word, uint64_t addr, char text[INSN_TEXT_SIZE]);

#endif
