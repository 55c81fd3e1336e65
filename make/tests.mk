# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The unit tests' binary, and the workloads that the other tests trace.

UNIT_SOURCES := $(call find_files,tests/unit,*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)
UNIT_BINARY := $(BUILD)/tests/unit-tests
UNIT_FLAGS := -iquote tests/unit $(call pkg_config,--cflags,criterion)

PROGRAM_SOURCES := $(wildcard tests/programs/*.c tests/lib/*.c)
PROGRAMS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%)

.PHONY: unit unit-binary programs criterion
unit-binary: $(UNIT_BINARY)
programs: $(PROGRAMS)

unit: $(UNIT_BINARY)
	$(Q)$(UNIT_BINARY)

criterion:
	$(call need_libraries,criterion)

$(UNIT_OBJECTS): private LOCAL_FLAGS := $(UNIT_FLAGS)
$(UNIT_OBJECTS): | criterion

$(BUILD)/unit.list: FORCE
	$(call remember,$(UNIT_OBJECTS))

$(UNIT_BINARY): $(UNIT_OBJECTS) $(ARCHIVE) $(BUILD)/unit.list | criterion
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) $(UNIT_OBJECTS) $(ARCHIVE) $(HOST_LIBS) $(call pkg_config,--libs,criterion) -o $@

$(PROGRAMS): $(BUILD)/%: %.c $(BUILD)/host.flags
	$(call say,CC,$<)
	@mkdir -p $(@D) $(BUILD)/obj/$(<D)
	$(Q)$(COMPILE) -pthread -MD -MP -MF $(BUILD)/obj/$*.d $(LDFLAGS) $< -o $@

-include $(patsubst %.c,$(BUILD)/obj/%.d,$(UNIT_SOURCES) $(PROGRAM_SOURCES))
