// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pt-libipt FILE [--count]: libipt's reading of a raw stream, as JSON with the keys of `decode pt`,
 * or only the number of packets. It shares no code with the product. */
#include <err.h>
#include <fcntl.h>
#include <intel-pt.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void number(const char *key, uint64_t value)
{
	printf(",\"%s\":%" PRIu64, key, value);
}

static void hex(const char *key, uint64_t value)
{
	printf(",\"%s\":\"0x%" PRIx64 "\"", key, value);
}

static void flag(const char *key, bool value)
{
	printf(",\"%s\":%s", key, value ? "true" : "false");
}

/* libipt's packet layer leaves an IP compressed. */
static void print_ip(struct pt_packet_ip packet, uint64_t *last_ip)
{
	static const uint64_t kept[] = { [pt_ipc_update_16] = ~0ULL << 16,
					 [pt_ipc_update_32] = ~0ULL << 32,
					 [pt_ipc_update_48] = ~0ULL << 48,
					 [pt_ipc_full] = 0 };

	if (packet.ipc == pt_ipc_suppressed) {
		printf(",\"ip\":null");
		return;
	}
	*last_ip = (*last_ip & kept[packet.ipc]) | packet.ip;
	if (packet.ipc == pt_ipc_sext_48 && packet.ip >> 47)
		*last_ip |= ~0ULL << 48;
	hex("ip", *last_ip);
}

static void print_outcomes(struct pt_packet_tnt tnt)
{
	number("count", tnt.bit_size);
	printf(",\"outcomes\":\"");
	while (tnt.bit_size--)
		putchar(tnt.payload >> tnt.bit_size & 1 ? 'T' : 'N');
	putchar('"');
}

static void print_mode(struct pt_packet_mode mode)
{
	static const uint8_t widths[] = { [ptem_16bit] = 16, [ptem_32bit] = 32, [ptem_64bit] = 64 };

	if (mode.leaf == pt_mol_tsx) {
		flag("in_tx", mode.bits.tsx.intx);
		flag("abort", mode.bits.tsx.abrt);
	} else {
		number("bits", widths[pt_get_exec_mode(&mode.bits.exec)]);
	}
}

static void print_power(const struct pt_packet *packet)
{
	if (packet->type == ppt_exstop) {
		flag("fup", packet->payload.exstop.ip);
	} else if (packet->type == ppt_mwait) {
		/* libipt includes the reserved bits. */
		hex("hints", packet->payload.mwait.hints & 0xff);
		number("extensions", packet->payload.mwait.ext & 3);
	} else if (packet->type == ppt_pwre) {
		number("state", packet->payload.pwre.state);
		number("sub_state", packet->payload.pwre.sub_state);
	} else if (packet->type == ppt_pwrx) {
		number("deepest", packet->payload.pwrx.deepest);
		number("last", packet->payload.pwrx.last);
		flag("interrupt", packet->payload.pwrx.interrupt);
		flag("store", packet->payload.pwrx.store);
		flag("hardware", packet->payload.pwrx.autonomous);
	}
}

static void print_timing(const struct pt_packet *packet)
{
	if (packet->type == ppt_cbr) {
		number("ratio", packet->payload.cbr.ratio);
	} else if (packet->type == ppt_tsc) {
		hex("tsc", packet->payload.tsc.tsc);
	} else if (packet->type == ppt_tma) {
		number("ctc", packet->payload.tma.ctc);
		number("fast_counter", packet->payload.tma.fc);
	} else if (packet->type == ppt_mtc) {
		number("ctc", packet->payload.mtc.ctc);
	} else if (packet->type == ppt_cyc) {
		number("cycles", packet->payload.cyc.value);
	}
}

static void print_packet(const struct pt_packet *packet, uint64_t offset, uint64_t *last_ip)
{
	static const char *const names[] = { [ppt_pad] = "pad",
					     "psb",
					     "psbend",
					     "fup",
					     "tip",
					     "tip.pge",
					     "tip.pgd",
					     "tnt",
					     "tnt",
					     "mode",
					     "pip",
					     "vmcs",
					     "cbr",
					     "tsc",
					     "tma",
					     "mtc",
					     "cyc",
					     "tracestop",
					     "ovf",
					     "mnt",
					     "exstop",
					     "mwait",
					     "pwre",
					     "pwrx",
					     "ptwrite" };

	printf("{\"offset\":%" PRIu64 ",\"packet\":\"%s\"", offset, names[packet->type]);
	if (packet->type == ppt_psb) {
		*last_ip = 0;
	} else if (packet->type >= ppt_fup && packet->type <= ppt_tip_pgd) {
		print_ip(packet->payload.ip, last_ip);
	} else if (packet->type == ppt_tnt_8 || packet->type == ppt_tnt_64) {
		print_outcomes(packet->payload.tnt);
	} else if (packet->type == ppt_mode) {
		print_mode(packet->payload.mode);
	} else if (packet->type == ppt_pip) {
		flag("guest", packet->payload.pip.nr);
		hex("cr3", packet->payload.pip.cr3);
	} else if (packet->type == ppt_vmcs) {
		hex("address", packet->payload.vmcs.base);
	} else if (packet->type == ppt_mnt) {
		hex("payload", packet->payload.mnt.payload);
	} else if (packet->type == ppt_ptw) {
		hex("payload", packet->payload.ptw.payload);
		flag("fup", packet->payload.ptw.ip);
	}
	print_timing(packet);
	print_power(packet);
	puts("}");
}

static struct pt_packet_decoder *open_stream(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t size = (size_t)lseek(fd, 0, SEEK_END);
	uint8_t *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED)
		err(1, "%s", path);
	return pt_pkt_alloc_decoder(
		&(struct pt_config){ sizeof(struct pt_config), bytes, .end = bytes + size });
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: pt-libipt FILE [--count]");

	struct pt_packet_decoder *decoder = open_stream(argv[1]);
	uint64_t count = 0, offset = 0, last_ip = 0;
	int status = pt_pkt_sync_forward(decoder);
	struct pt_packet packet;

	pt_pkt_get_offset(decoder, &offset);
	while (status >= 0 && (status = pt_pkt_next(decoder, &packet, sizeof(packet))) >= 0) {
		if (argc == 2)
			print_packet(&packet, offset, &last_ip);
		offset += packet.size;
		count++;
	}
	if (status != -pte_eos)
		errx(1, "offset %" PRIu64 ": %s", offset, pt_errstr(pt_errcode(status)));
	if (argc > 2)
		printf("%" PRIu64 "\n", count);
	pt_pkt_free_decoder(decoder);
	return 0;
}
