// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The host's terminal, if there is one. All of these are safe in signal handlers. */
#ifndef LAB_TERMINAL_H
#define LAB_TERMINAL_H

#include <sys/ioctl.h>

void terminal_make_raw(void);
void terminal_restore(void);
struct winsize terminal_size(void);

#endif
