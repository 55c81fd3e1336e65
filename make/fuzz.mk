# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Each tests/fuzz/NAME.c is a libFuzzer target. tools/fuzz builds them, with clang and the sanitizers.

FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
FUZZERS := $(FUZZ_SOURCES:%.c=$(BUILD)/%)

.PHONY: fuzz fuzzers
fuzzers: $(FUZZERS)

fuzz:
	$(Q)tools/setup build fuzz
	$(Q)$(MAKE) $(PARALLEL) all programs
	$(Q)BUILD=$(BUILD) tools/fuzz

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVE)
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) -fsanitize=fuzzer $^ $(HOST_LIBS) -o $@

-include $(FUZZ_SOURCES:%.c=$(BUILD)/obj/%.d)
