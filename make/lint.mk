# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The linters. Each is a target lint-NAME, which tests/run counts as one test.

LINTERS := format headers layers shell tidy

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
SHELLCHECK ?= shellcheck

# Other versions lay out and judge some code differently, so what they find is shown but is no
# failure. $(call excuse_other_version,PROGRAM) succeeds for those, with a line that tests/run reads.
LLVM_VERSION := 14
excuse_other_version = { version=$$($(1) --version | sed -n 's/.*version \([0-9]*\).*/\1/p'); \
	[ "$$version" != $(LLVM_VERSION) ] && \
	echo "Not judged: $(1) $$version has findings, but only those of version $(LLVM_VERSION) count"; }

C_FILES = $(call find_files,bpf user vmlinux tests tools,*.[ch])
SCRIPTS = $(sort $(call find_files,tests tools,*.sh) \
	$(shell grep -rIlE '^#!.*\b(ba)?sh\b' .ci tests tools --exclude='*.md' --exclude='*.c'))

# A kernel module needs its kernel's headers, so it is only formatted.
KERNEL_MODULES := $(shell grep -rl --include='*.c' '<linux/module.h>' tools)
TIDY_SOURCES := $(filter-out $(KERNEL_MODULES) $(UNBUILT_TOOLS),$(call find_files,bpf user tests tools,*.c))
TIDY_STAMPS := $(TIDY_SOURCES:%.c=$(BUILD)/lint/%.tidy)

.PHONY: lint list-linters $(LINTERS:%=lint-%) format tidy-tool
lint:
	$(Q)$(MAKE) $(PARALLEL) --keep-going --output-sync $(LINTERS:%=lint-%)

list-linters:
	@echo $(LINTERS)

format:
	$(call need_tools,$(CLANG_FORMAT))
	$(Q)$(CLANG_FORMAT) -i $(C_FILES)

lint-format:
	$(call need_tools,$(CLANG_FORMAT))
	$(Q)$(CLANG_FORMAT) --dry-run --Werror --ferror-limit=3 $(C_FILES) || \
		$(call excuse_other_version,$(CLANG_FORMAT)) || \
		{ echo 'Run `make format` to mend the layout.' >&2; exit 1; }

lint-headers: | $(SKELETONS)
	$(Q)tools/lint-headers $(CC) $(HOST_FLAGS) $(WARNINGS) -Werror

lint-layers:
	$(Q)tools/lint-layers

lint-shell:
	$(call need_tools,$(SHELLCHECK))
	$(Q)$(SHELLCHECK) --format=gcc $(SCRIPTS)

lint-tidy: $(TIDY_STAMPS)

tidy-tool:
	$(call need_tools,$(CLANG_TIDY))

# Paths explored per function. The default, 225000, spends seconds on each loop.
ANALYSER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=10000

# Checks that do not suit one kind of code are turned off here, for that kind alone.
$(BUILD)/lint/%.tidy: private TIDY_FLAGS = $(HOST_FLAGS) $(WARNINGS)
$(BUILD)/lint/%.bpf.tidy: private TIDY_FLAGS = $(BPF_FLAGS)
# libbpf's macros declare names like ____name, and often leave the context unused.
$(BUILD)/lint/%.bpf.tidy: private TIDY_OFF = bugprone-reserved-identifier misc-unused-parameters \
	readability-identifier-naming
# libiberty's allocators have the names of ours.
$(BUILD)/lint/user/symbol/demangle.tidy: private TIDY_OFF = readability-redundant-declaration
# These export what is to be probed, and the first crashes on purpose.
$(BUILD)/lint/tests/data/crashes.tidy: private TIDY_OFF = clang-diagnostic-missing-prototypes \
	clang-analyzer-* bugprone-signal-handler cert-sig30-c bugprone-signed-char-misuse cert-str34-c
$(BUILD)/lint/tests/data/results.tidy: private TIDY_OFF = clang-diagnostic-missing-prototypes
# These are x86-64 programs on any machine.
$(addprefix $(BUILD)/lint/tests/data/,rounds.tidy false-loops.tidy): private TIDY_FLAGS = \
	$(HOST_FLAGS) $(WARNINGS) -target x86_64-linux-gnu
$(BUILD)/lint/tests/unit/%.tidy: private TIDY_FLAGS = $(HOST_FLAGS) $(WARNINGS) $(UNIT_FLAGS)
# Each Criterion assertion expands to dozens of branches, none of which the analyser
# knows to end the test.
$(BUILD)/lint/tests/unit/%.tidy: private TIDY_OFF = clang-analyzer-* readability-function-size

$(BENCH_SOURCES:%.c=$(BUILD)/lint/%.tidy): private TIDY_FLAGS = \
	$(HOST_FLAGS) $(WARNINGS) $(BENCH_FLAGS)
$(BENCH_SOURCES:%.c=$(BUILD)/lint/%.tidy): | $(BENCH_SKELETONS)

$(BUILD)/lint.flags: FORCE | toolchain tidy-tool
	$(call remember,$(CLANG_TIDY) $(HOST_FLAGS) $(WARNINGS) $(BPF_FLAGS))

$(BUILD)/lint/%.tidy: %.c .clang-tidy make/lint.mk $(BUILD)/lint.flags | $(SKELETONS)
	$(call say,TIDY,$<)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(TIDY_FLAGS) -w -M -MP -MT $@ -MF $@.d $<
	$(Q)$(CLANG_TIDY) --quiet --checks='$(TIDY_OFF:%=-%,)' $< -- $(TIDY_FLAGS) \
		-fno-caret-diagnostics $(ANALYSER_BUDGET) && touch $@ || \
		$(call excuse_other_version,$(CLANG_TIDY))

-include $(TIDY_STAMPS:=.d)
