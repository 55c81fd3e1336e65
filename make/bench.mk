# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The benchmarks' workload and peers. tools/bench/NAME.c may use NAME.bpf.c's skeleton.

BENCH_BPF_SOURCES := $(wildcard tools/bench/*.bpf.c)
BENCH_SKELETONS := $(BENCH_BPF_SOURCES:%.bpf.c=$(BUILD)/%.skel.h)
BENCH_SOURCES := $(filter-out $(BENCH_BPF_SOURCES),$(wildcard tools/bench/*.c))
BENCH_PROGRAMS := $(BENCH_SOURCES:%.c=$(BUILD)/%)
BENCH_FLAGS := -isystem $(BUILD)/tools/bench

.PHONY: bench-programs
bench-programs: $(BENCH_PROGRAMS)

$(BENCH_SOURCES:%.c=$(BUILD)/obj/%.o): private LOCAL_FLAGS := $(BENCH_FLAGS)
$(BENCH_SOURCES:%.c=$(BUILD)/obj/%.o): | $(BENCH_SKELETONS)

$(BENCH_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVE)
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ $(HOST_LIBS) -o $@

-include $(BENCH_SOURCES:%.c=$(BUILD)/obj/%.d) $(BENCH_BPF_SOURCES:%.c=$(BUILD)/%.d)
