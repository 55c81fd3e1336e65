// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Keeping a machine up to date from perf's records, live or from a file. */
#ifndef BRANCHSNOOP_SOURCE_NEWS_H
#define BRANCHSNOOP_SOURCE_NEWS_H

#include "decode/perf/news.h"
#include "symbol/machine.h"

void news_apply(struct machine *machine, const struct news *news);

#endif
