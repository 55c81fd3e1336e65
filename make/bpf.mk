# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Each DIR/NAME.bpf.c becomes $(BUILD)/DIR/NAME.skel.h, which declares struct NAME_bpf.

BPF_SOURCES := $(wildcard bpf/*.bpf.c)
SKELETONS := $(BPF_SOURCES:%.bpf.c=$(BUILD)/%.skel.h)

SYSROOT := $(shell $(CC) -print-sysroot 2>/dev/null)
# The BPF target does not search the host's folder of <asm/...> headers by itself.
BPF_FLAGS := -target bpf -std=gnu11 -O2 -g -Wall -Wextra -Wconversion $(WERROR) \
	-D__TARGET_ARCH_$(ARCH) -Ivmlinux/$(ARCH) -iquote . $(call pkg_config,--cflags,libbpf) \
	-idirafter $(SYSROOT)/usr/include/$(shell $(CC) -print-multiarch 2>/dev/null)

$(BUILD)/bpf.flags: FORCE | toolchain
	$(call remember,$(CLANG) $(BPF_FLAGS))

# bpftool's linker drops DWARF and keeps BTF, which saves a dependency on llvm-strip.
.PRECIOUS: $(BUILD)/%.bpf.o
$(BUILD)/%.bpf.o: %.bpf.c $(BUILD)/bpf.flags
	$(call say,BPF,$<)
	@mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_FLAGS) -MD -MP -MT $@ -MF $(@:.o=.d) -c $< -o $(@:.o=.debug.o)
	$(Q)$(BPFTOOL) gen object $@.tmp $(@:.o=.debug.o) && mv $@.tmp $@

# Named as targets, or make would delete them as intermediate files.
$(SKELETONS):

# NOLINT, since the analyser takes what a skeleton hands to libbpf for a leak.
$(BUILD)/%.skel.h: $(BUILD)/%.bpf.o
	$(call say,SKELETON,$@)
	$(Q){ echo '// NOLINTBEGIN' && \
		$(BPFTOOL) gen skeleton $< name $(subst -,_,$(notdir $*))_bpf && \
		echo '// NOLINTEND'; } >$@

-include $(BPF_SOURCES:%.c=$(BUILD)/%.d)
