// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A table as RFC 4180 has it, with the columns of JSON. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_CSV_H
#define BRANCHSNOOP_VIEW_EXPORT_CSV_H

#include "view/sheet.h"

void export_csv(struct writer *out, const struct sheet *sheet);

#endif
