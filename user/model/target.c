// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/target.h"

#include "base/bits.h"
#include "base/text.h"

static const struct {
	const char *name;
	enum target_kind kind;
} mechanisms[MECHANISM_COUNT] = {
	[VIA_BREAKPOINT] = { "breakpoint", TARGET_ENTRY },
	[VIA_RETURN_BREAKPOINT] = { "breakpoint", TARGET_EXIT },
	[VIA_WATCH] = { "watch", TARGET_WRITE },
	[VIA_FENTRY] = { "fentry", TARGET_ENTRY },
	[VIA_KPROBE_MULTI] = { "kprobe.multi", TARGET_ENTRY },
	[VIA_KPROBE] = { "kprobe", TARGET_ENTRY },
	[VIA_FEXIT] = { "fexit", TARGET_EXIT },
	[VIA_KRETPROBE_MULTI] = { "kretprobe.multi", TARGET_EXIT },
	[VIA_KRETPROBE] = { "kretprobe", TARGET_EXIT },
	[VIA_TP_BTF] = { "tp_btf", TARGET_TRACEPOINT },
	[VIA_RAW_TRACEPOINT] = { "raw_tracepoint", TARGET_TRACEPOINT },
	[VIA_TRACEPOINT] = { "tracepoint", TARGET_TRACEPOINT },
	[VIA_UPROBE] = { "uprobe", TARGET_USER_ENTRY },
};

const char *mechanism_name(enum mechanism mechanism)
{
	return mechanisms[mechanism].name;
}

enum target_kind mechanism_kind(enum mechanism mechanism)
{
	return mechanisms[mechanism].kind;
}

enum mechanism mechanism_named(const char *name, const char *target)
{
	enum mechanism via = 0;

	while (via < MECHANISM_COUNT && !text_equal(name, mechanisms[via].name))
		via++;
	return via == VIA_BREAKPOINT && strstr(target, "%return") ? VIA_RETURN_BREAKPOINT : via;
}

int64_t value_from_register(struct value_type type, uint64_t raw)
{
	unsigned int width = type.bytes && type.bytes < sizeof(raw) ? type.bytes * 8 : 64;

	return (int64_t)(type.kind == VALUE_SIGNED ? sign_extend(raw, width)
						   : bit_field(raw, 0, width));
}
