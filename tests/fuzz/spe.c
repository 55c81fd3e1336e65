// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_file("spe", data, size);
}
