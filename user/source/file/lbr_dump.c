// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* As a source, a dump is one sample. */
#include "source/file/lbr_dump.h"

#include <stdlib.h>

#include "source/file/format.h"

struct reader {
	const struct reading *reading;
	struct lbr_stack stack;
};

int lbr_dump_read(struct lbr_dump *dump, struct input *input, struct error *error)
{
	if (input_peek(input, 2) >= 2 && input->at[0] >= 0xfe &&
	    (input->at[0] ^ input->at[1]) == 1) {
		fail(error, "%s is UTF-16 text", input->name);
		return error_fix(error, "convert it with `iconv -f utf-16 -t utf-8`");
	}
	for (char *line; (line = input_line(input));)
		if (lbr_dump_add_line(dump, line, error))
			return -1;
	return input->error ? fail_errno(error, input->error, "cannot read %s", input->name) : 0;
}

static bool recognise(const uint8_t *bytes, size_t size)
{
	char *text = xstrndup((const char *)bytes, size), *state;
	struct lbr_dump dump = { 0 };
	struct error ignored;
	bool has_record = false;

	for (char *line = strtok_r(text, "\r\n", &state); line;
	     line = strtok_r(NULL, "\r\n", &state))
		lbr_dump_add_line(&dump, line, &ignored);
	for (size_t slot = 0; slot < LBR_MAX_DEPTH; slot++)
		has_record |= dump.slot_has[slot] != 0;
	free(text);
	return has_record;
}

static void *open_reader(const struct reading *reading, struct error *error)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));
	struct lbr_dump dump = { 0 };

	if (lbr_dump_read(&dump, reading->input, error) ||
	    lbr_dump_decode(&dump, reading->request->cpuid, reading->request->lbr_format,
			    "--lbr-format", &reader->stack, error)) {
		free(reader);
		return NULL;
	}
	reader->reading = reading;
	reading->capture->can.depth = reader->stack.depth;
	return reader;
}

static enum pump_result pump(void *context, struct sink sink, struct error *error)
{
	struct reader *reader = context;
	struct lbr_stack *stack = &reader->stack;
	struct sample sample = { reader->reading->capture, reader->reading->machine,
				 .branches = stack->branches, .count = stack->count,
				 .delivered = stack->depth };

	(void)error;
	sample.removed[REMOVED_EMPTY] = (uint32_t)(stack->depth - stack->count);
	sink.take(sink.context, &sample);
	return PUMP_ENDED;
}

const struct file_format lbr_dump_format = { "lbr", recognise, open_reader, pump, free };
