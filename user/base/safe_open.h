// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Opening paths that other processes control, or that a file from elsewhere names. */
#ifndef BRANCHSNOOP_BASE_SAFE_OPEN_H
#define BRANCHSNOOP_BASE_SAFE_OPEN_H

/* Opens @path for reading, only if it is a regular file: opening a device or a FIFO can block or
 * have effects. With a @root, neither links nor ".." lead out of it. Returns -1 if it cannot. */
int open_regular_file(const char *root, const char *path);

#endif
