// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/value.h"

enum {
	FIRST_INTERNAL_CODE = 512,
	LARGEST_CODE = 4095
};

const char *error_code_name(int64_t value)
{
	/* From include/linux/errno.h. They never reach user space, so libc has no names for them.
	 */
	static const char *const internal[] = {
		"ERESTARTSYS",
		"ERESTARTNOINTR",
		"ERESTARTNOHAND",
		"ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK",
		"EPROBE_DEFER",
		"EOPENSTALE",
		"ENOPARAM",
		NULL,
		"EBADHANDLE",
		"ENOTSYNC",
		"EBADCOOKIE",
		"ENOTSUPP",
		"ETOOSMALL",
		"ESERVERFAULT",
		"EBADTYPE",
		"EJUKEBOX",
		"EIOCBQUEUED",
		"ERECALLCONFLICT",
		"ENOGRACE",
	};

	if (value >= 0 || value < -LARGEST_CODE)
		return NULL;

	size_t code = (size_t)-value;

	if (code < FIRST_INTERNAL_CODE)
		return strerrorname_np((int)code);
	return code - FIRST_INTERNAL_CODE < ARRAY_SIZE(internal)
		       ? internal[code - FIRST_INTERNAL_CODE]
		       : NULL;
}

/* Without a type, only a value that fits an int is likely to be a number. */
static bool reads_best_in_hex(struct value_type type, int64_t value)
{
	if (type.kind == VALUE_UNKNOWN)
		return value < INT32_MIN || value > INT32_MAX;
	return type.kind == VALUE_POINTER || (type.kind == VALUE_UNSIGNED && value < 0);
}

void write_value(struct pen pen, struct value_type type, int64_t value)
{
	const char *error = error_code_name(value);

	if (error) {
		write_signed(pen.out, value);
		write_char(pen.out, ' ');
		pen_write(pen, COLOR_TROUBLE, error);
	} else if (type.kind == VALUE_BOOL) {
		write_text(pen.out, value ? "true" : "false");
	} else if (type.kind == VALUE_POINTER && !value) {
		write_text(pen.out, "NULL");
	} else if (reads_best_in_hex(type, value)) {
		write_hex(pen.out, (uint64_t)value);
	} else {
		write_signed(pen.out, value);
	}
}
