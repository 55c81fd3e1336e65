// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The host's end of a port. */
#ifndef LAB_PORT_H
#define LAB_PORT_H

#include <stdbool.h>

struct port {
	int to_guest;
	int from_guest;
};

/* Waits for a free port, which stays ours until we exit. Returns false if the guest is gone. */
bool port_claim(struct port *port, const char *directory);

#endif
