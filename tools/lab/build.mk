# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The lab's programs. `lab fetch` runs this on a copy of the sources, with HEADERS set.
CFLAGS := -std=c11 -D_GNU_SOURCE -O2 -Wall -Wextra -Wconversion -Werror

.PHONY: all
all: vlbr/vlbr.ko plugin.so agent client

vlbr/vlbr.ko:
	$(MAKE) -C $(HEADERS) M=$(CURDIR)/vlbr CONFIG_DEBUG_INFO_BTF_MODULES= modules

plugin.so: vlbr/plugin.c vlbr/decode.c
	$(CC) $(CFLAGS) -shared -fPIC -o $@ $^

agent: exec/agent.c exec/command.c exec/frame.c
	$(CC) $(CFLAGS) -static -o $@ $^

client: exec/client.c exec/port.c exec/terminal.c exec/frame.c
	$(CC) $(CFLAGS) -o $@ $^
