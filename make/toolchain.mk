# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The tools, the check that they exist, and helpers for the other files.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

CLANG ?= clang
PKG_CONFIG ?= pkg-config
# Debian keeps bpftool outside an ordinary user's PATH.
ifndef BPFTOOL
BPFTOOL := $(shell PATH="$$PATH:/usr/sbin:/sbin" command -v bpftool || echo bpftool)
endif

MACHINE_TRIPLE := $(shell $(CC) -dumpmachine 2>/dev/null)
ARCH ?= $(if $(filter aarch64% arm64%,$(MACHINE_TRIPLE)),arm64,x86)

CFLAGS ?= -O2 -g
WERROR ?= -Werror

# For a second make: every core, unless the user chose a number.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

ifeq ($(V),1)
Q :=
say :=
else
Q := @
say = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '  %-8s %s\n' '$(1)' '$(2)')
endif

# $(call find_files,FOLDERS,PATTERN)
find_files = $(if $(wildcard $(1)),$(sort $(shell find $(wildcard $(1)) -type f -name '$(2)')))

# $(call pkg_config,OPTION,LIBRARIES) is silent: need_libraries does the explaining.
pkg_config = $(shell $(PKG_CONFIG) $(1) $(2) 2>/dev/null)

missing = { echo "The $(1) is missing. Run tools/setup to install it." >&2; exit 1; }
need_tools = @for tool in $(1); do \
	command -v $$tool >/dev/null || $(call missing,program $$tool); done
need_libraries = @for library in $(1); do \
	$(PKG_CONFIG) --exists $$library || $(call missing,library $$library); done

# $(call remember,TEXT) rewrites the target only when TEXT changes. Depending on such
# a file rebuilds after a change that no timestamp shows: other flags, a deleted source.
remember = @mkdir -p $(@D); text='$(subst ','\'',$(1))'; \
	printf '%s\n' "$$text" | cmp -s - $@ || printf '%s\n' "$$text" >$@

.PHONY: toolchain FORCE
toolchain:
	$(call need_tools,$(firstword $(CC)) $(AR) $(CLANG) $(BPFTOOL) $(PKG_CONFIG))
	$(call need_libraries,$(LIBRARIES))
