// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"

#include <criterion/criterion.h>

#include "base/macros.h"

/* The edges of each row of the Unicode standard's table of well-formed sequences. */
Test(text, decodes_well_formed_utf8)
{
	static const struct {
		const char *bytes;
		uint32_t code;
	} vectors[] = {
		{ "\x7f", 0x7f },
		{ "\xc2\x80", 0x80 },
		{ "\xdf\xbf", 0x7ff },
		{ "\xe0\xa0\x80", 0x800 },
		{ "\xed\x9f\xbf", 0xd7ff },
		{ "\xee\x80\x80", 0xe000 },
		{ "\xef\xbf\xbf", 0xffff },
		{ "\xf0\x90\x80\x80", 0x10000 },
		{ "\xf4\x8f\xbf\xbf", 0x10ffff },
	};

	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		uint32_t code;

		cr_expect_eq(utf8_decode(vectors[i].bytes, &code), strlen(vectors[i].bytes));
		cr_expect_eq(code, vectors[i].code);
	}
}

Test(text, refuses_overlong_cut_and_surrogate_sequences)
{
	static const char *const vectors[] = {
		"\x80",
		"\xc0\x80",
		"\xc1\xbf",
		"\xe0\x9f\xbf",
		"\xed\xa0\x80",
		"\xed\xbf\xbf",
		"\xf0\x8f\xbf\xbf",
		"\xf4\x90\x80\x80",
		"\xf8\x88\x80\x80\x80",
		"\xff",
		"\xc2",
		"\xe2\x82",
		"\xe2(\xa1",
	};
	uint32_t code;

	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++)
		cr_expect_eq(utf8_decode(vectors[i], &code), 0, "vector %zu", i);
}

Test(text, escapes_what_could_harm_a_terminal)
{
	char out[64];

	text_escape(out, sizeof(out), "é\033[2J\n\xff\xc2\x9b");
	cr_expect_str_eq(out, "é\\x1b[2J\\x0a\\xff\\xc2\\x9b");
}

Test(text, cuts_between_characters)
{
	char out[4];

	cr_expect_eq(text_escape(out, sizeof(out), "éé"), 2);
	cr_expect_str_eq(out, "é");
	cr_expect_eq(text_escape(out, sizeof(out), "\n"), 0);
}
