// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/commands.h"

int decode_pt_main(int argc, char **argv, struct error *error)
{
	(void)argc;
	return fail(error, "%s is not built yet", argv[0]);
}
