// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/support.h"

Test(writer, numbers_match_printf_across_many_flushes)
{
	struct writer *out = output_new();
	char *expected;
	size_t size;
	FILE *peer = open_memstream(&expected, &size);
	uint64_t seed = 3;

	for (unsigned int i = 0; i < 20000; i++) {
		uint64_t value = i ? next_random(&seed) >> i % 64 : 1ULL << 63;

		write_unsigned(out, value);
		write_signed(out, (int64_t)value);
		write_hex(out, value);
		write_format(out, "<%5u>", i);
		fprintf(peer, "%" PRIu64 "%" PRId64 "0x%" PRIx64 "<%5u>", value, (int64_t)value,
			value, i);
	}
	write_format(out, "%*d", 3 * WRITER_ROOM, 1);
	fprintf(peer, "%*d", 3 * WRITER_ROOM, 1);
	fclose(peer);
	expect_output(out, expected);
	free(expected);
}

Test(writer, remembers_a_failed_write)
{
	struct writer *out = writer_new(open("/dev/full", O_WRONLY));

	write_text(out, "lost");
	cr_expect_not(writer_flush(out));
	cr_expect_not(writer_flush(out));
	cr_expect_eq(out->error, ENOSPC);
	free(out);
}
