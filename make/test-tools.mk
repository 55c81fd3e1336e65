# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Test drivers that link with the product's code.
ifneq ($(LIBIPT),yes)
UNBUILT_TOOLS := $(addprefix tests/tools/,pt-libipt.c pt-steps.c pt-stream.c)
endif
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(filter-out $(UNBUILT_TOOLS),$(wildcard tests/tools/*.c)))
programs: $(TEST_TOOLS)

$(TEST_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVE)
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ $(HOST_LIBS) -o $@

-include $(TEST_TOOLS:$(BUILD)/%=$(BUILD)/obj/%.d)
