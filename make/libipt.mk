# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# libipt follows a PT trace through its code. It is used if it is there; LIBIPT=no leaves it out.

LIBIPT ?= $(shell $(CC) $(CPPFLAGS) -E -include intel-pt.h - </dev/null >/dev/null 2>&1 && echo yes)
ifeq ($(LIBIPT),yes)
OPTIONAL_FLAGS := -DHAVE_LIBIPT
PLAIN_LIBRARIES += -lipt
endif
