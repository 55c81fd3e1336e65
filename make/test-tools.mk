# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Test drivers that link with the product's code.
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
ifneq ($(LIBIPT),yes)
TEST_TOOLS := $(filter-out %/pt-libipt %/pt-steps %/pt-stream,$(TEST_TOOLS))
endif
programs: $(TEST_TOOLS)

$(TEST_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVE)
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ $(HOST_LIBS) -o $@

-include $(TEST_TOOLS:$(BUILD)/%=$(BUILD)/obj/%.d)
