// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/json.h"

#include <locale.h>

#include "base/support.h"

Test(json, nests_and_separates_values)
{
	struct json json = { .out = output_new() };

	json_open_object(&json, NULL);
	json_open_array(&json, "a");
	json_signed(&json, NULL, INT64_MIN);
	json_open_object(&json, NULL);
	json_close_object(&json);
	json_string(&json, NULL, NULL);
	json_close_array(&json);
	json_address(&json, "b", 0);
	json_bool(&json, "c", true);
	json_close_object(&json);
	json_end_line(&json);
	json_unsigned(&json, NULL, UINT64_MAX);
	expect_output(
		json.out,
		"{\"a\":[-9223372036854775808,{},null],\"b\":\"0x0\",\"c\":true}\n18446744073709551615");
}

Test(json, escapes_and_replaces)
{
	struct writer *out = output_new();

	json_quote(out, "\"\\\n\x7f\xc2\x9b\xe2\x80\xa8é😀\xff\xe2\x82");
	expect_output(out, "\"\\\"\\\\\\u000a\\u007f\\u009b\\u2028é😀\\ufffd\\ufffd\\ufffd\"");
}

static bool is_one_string(const char *text)
{
	for (text++; *text != '"'; text += 1 + (*text == '\\'))
		if ((unsigned char)*text < ' ')
			return false;
	return !text[1];
}

Test(json, any_bytes_give_one_string_that_libc_accepts_as_utf8)
{
	uint64_t seed = 5;

	cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
	for (int round = 0; round < 200; round++) {
		struct writer *out = output_new();
		char bytes[256] = { 0 };

		for (size_t i = 0; i + 1 < sizeof(bytes); i++)
			bytes[i] = (char)(1 + next_random(&seed) % 255);
		json_quote(out, bytes);

		char *text = output_take(out);

		cr_expect(is_one_string(text) && mbstowcs(NULL, text, 0) != SIZE_MAX, "round %d",
			  round);
		free(text);
	}
}
