// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/target/spelling.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/parse.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define NAME_CHARACTERS WORD ".$-*?[]!^"
#define FORMS \
	"write FUNCTION, FUNCTION%%return, 'GLOB [MODULE]', FUNCTION+OFFSET, FILE.c:LINE, syscall:NAME, CATEGORY:NAME, watch:VARIABLE or uprobe:PATH:FUNCTION"

bool pattern_is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[") != NULL;
}

bool pattern_matches(const char *pattern, const char *text)
{
	return !pattern[0] || fnmatch(pattern, text, 0) == 0;
}

/* Steps over "@word:". */
static bool take_prefix(char **rest, const char *word)
{
	size_t length = strlen(word);

	if (!text_starts(*rest, word) || (*rest)[length] != ':')
		return false;
	*rest += length + 1;
	return true;
}

static void trim_end(char *text)
{
	for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]); end--)
		text[end - 1] = '\0';
}

static bool take_return(char *rest)
{
	char *suffix = strrchr(rest, '%');

	if (!suffix || !text_equal(suffix, "%return"))
		return false;
	*suffix = '\0';
	return true;
}

/* The space tells " [module]" from a glob's own brackets. */
static void take_module(struct spelling *spelling, char *rest)
{
	char *open = strstr(rest, " ["), *close = strrchr(rest, ']');

	if (!open || !close || close[1] || close == open + 2)
		return;
	*open = *close = '\0';
	trim_end(rest);

	char *module = open + 2;

	/* Like modprobe, take a dash for an underscore. */
	for (char *at = module; *at && *at != '['; at++)
		if (*at == '-')
			*at = '_';
	snprintf(spelling->module, sizeof(spelling->module), "%s",
		 text_equal(module, "vmlinux") ? "kernel" : module);
}

static void force(struct spelling *spelling, enum mechanism via)
{
	spelling->is_forced = true;
	spelling->via = via;
	spelling->kind = mechanism_kind(via);
}

static void take_mechanism(struct spelling *spelling, char **rest)
{
	/* This one names the place. Its classic mechanism wastes most entries, so is asked apart.
	 */
	if (take_prefix(rest, "tracepoint")) {
		spelling->kind = TARGET_TRACEPOINT;
		return;
	}
	if (take_prefix(rest, "classic")) {
		force(spelling, VIA_TRACEPOINT);
		return;
	}
	for (enum mechanism via = 0; via < MECHANISM_COUNT; via++) {
		if (take_prefix(rest, mechanism_name(via))) {
			force(spelling, via);
			return;
		}
	}
}

static bool is_user_exit(const char *text)
{
	return text_starts(text, "uretprobe:") ||
	       (text_starts(text, "uprobe:") && strstr(text, "%return"));
}

static int reject(const struct spelling *spelling, const char *why, struct error *error)
{
	fail_usage(error, "'%s' is not a target", spelling->text);
	error_cause(error, "%s", why);
	return error_fix(error, FORMS);
}

static bool is_name(const char *text)
{
	return !text[strspn(text, NAME_CHARACTERS)];
}

static int take_place(struct spelling *spelling, char *rest, struct error *error)
{
	char *colon = strchr(rest, ':');

	if (spelling->kind != TARGET_TRACEPOINT && take_prefix(&rest, "syscall")) {
		spelling->place = PLACE_SYSCALL;
	} else if (colon) {
		if (colon == rest)
			return reject(spelling, "the category before the colon is missing", error);
		spelling->place = PLACE_TRACEPOINT;
		*colon = '\0';
		snprintf(spelling->category, sizeof(spelling->category), "%s", rest);
		rest = colon + 1;
	} else if (spelling->kind == TARGET_TRACEPOINT) {
		spelling->place = PLACE_TRACEPOINT;
	}
	snprintf(spelling->name, sizeof(spelling->name), "%s", rest);
	if (!rest[0])
		return reject(spelling, "the name is missing", error);
	if (strchr(rest, '%'))
		return reject(spelling, "the only suffix is %return", error);
	if (strchr(rest, ':'))
		return reject(spelling, "it has an unknown prefix, or a colon too many", error);
	if (!is_name(rest) || !is_name(spelling->category) || !is_name(spelling->module))
		return reject(spelling, "it has a character that no kernel name has", error);
	return 0;
}

/* The first colon ends the path, since C++ names hold more. */
static int take_user_function(struct spelling *spelling, char *rest, struct error *error)
{
	const char *path = strsep(&rest, ":");

	if (!*path || !rest || !*rest)
		return reject(spelling, "a uprobe needs a program and a function", error);
	spelling->place = PLACE_USER;
	spelling->is_glob = pattern_is_glob(rest);
	snprintf(spelling->path, sizeof(spelling->path), "%s", path);
	snprintf(spelling->name, sizeof(spelling->name), "%s", rest);
	return 0;
}

static bool take_line(struct spelling *spelling, char *rest)
{
	char *colon = strrchr(rest, ':');
	uint64_t line;

	if (!colon || !strchr(rest, '.') || !parse_unsigned(colon + 1, &line) || line > INT32_MAX)
		return false;
	*colon = '\0';
	snprintf(spelling->name, sizeof(spelling->name), "%s",
		 rest + (text_starts(rest, "./") ? 2 : 0));
	spelling->place = PLACE_LINE;
	spelling->line = (unsigned int)line;
	return true;
}

/* Takes "+0x2b", and "+0x2b/0x340" as the kernel's own stack traces write it. */
static bool take_offset(struct spelling *spelling, char *rest)
{
	char *plus = strchr(rest, '+'), *end;

	if (!plus || !isdigit((unsigned char)plus[1]))
		return false;
	spelling->offset = strtoull(plus + 1, &end, plus[2] == 'x' || plus[2] == 'X' ? 16 : 10);
	if (*end && *end != '/')
		return false;
	*plus = '\0';
	return spelling->offset != 0;
}

/* SYMBOL[+OFFSET][/BYTES] or 0xADDRESS[/BYTES] */
static int take_variable(struct spelling *spelling, char *rest, struct error *error)
{
	char *place = strsep(&rest, "/"), *end = place + strlen(place);
	uint64_t bytes = 0;

	if (rest &&
	    (!parse_unsigned(rest, &bytes) || __builtin_popcountll(bytes) != 1 || bytes > 8))
		return reject(spelling, "a CPU watches 1, 2, 4 or 8 bytes", error);
	spelling->place = PLACE_VARIABLE;
	spelling->bytes = (unsigned int)bytes;
	if (isdigit((unsigned char)place[0])) {
		spelling->offset = strtoull(place, &end, 16);
		return *end ? reject(spelling, "an address is a hexadecimal number", error) : 0;
	}
	take_offset(spelling, place);
	if (!place[0] || place[strspn(place, WORD ".")])
		return reject(spelling, "watch: takes one variable's exact name, or an address",
			      error);
	snprintf(spelling->name, sizeof(spelling->name), "%s", place);
	return 0;
}

static int settle_instruction(struct spelling *spelling, bool at_return, struct error *error)
{
	if (at_return || (spelling->is_forced && !(BIT(spelling->via) & INSIDE_FUNCTIONS)) ||
	    spelling->kind == TARGET_TRACEPOINT || spelling->place == PLACE_TRACEPOINT)
		return reject(spelling,
			      "only a kprobe or a breakpoint can be placed inside a function",
			      error);
	if (pattern_is_glob(spelling->name))
		return reject(spelling, "an offset or a line needs one exact name", error);

	spelling->kind = TARGET_INSTRUCTION;
	return 0;
}

static int settle_kind(struct spelling *spelling, bool at_return, struct error *error)
{
	if (spelling->place == PLACE_TRACEPOINT) {
		if (spelling->is_forced && spelling->kind != TARGET_TRACEPOINT)
			return reject(spelling, "that mechanism probes functions, not tracepoints",
				      error);
		if (at_return)
			return reject(spelling, "a tracepoint does not return", error);
		if (spelling->module[0])
			return reject(spelling, "a tracepoint has a category, not a module", error);
		spelling->kind = TARGET_TRACEPOINT;
	} else if (at_return) {
		if (spelling->is_forced && spelling->via == VIA_BREAKPOINT)
			force(spelling, VIA_RETURN_BREAKPOINT);
		if (spelling->is_forced && spelling->kind != TARGET_EXIT) {
			reject(spelling,
			       "that mechanism probes entries, but %return asks for the exit",
			       error);
			return error_fix(error,
					 "use fexit: or kretprobe:, or leave out the prefix");
		}
		spelling->kind = TARGET_EXIT;
	}
	return 0;
}

int spelling_parse(struct spelling *spelling, const char *text, struct error *error)
{
	char copy[SPELLING_SIZE], *rest = copy;

	*spelling = (struct spelling){ .text = text };
	if (strlen(text) >= sizeof(copy))
		return fail_usage(error, "the target '%.40s...' is longer than %d bytes", text,
				  SPELLING_SIZE - 1);
	snprintf(copy, sizeof(copy), "%s", text + strspn(text, " \t"));
	trim_end(copy);

	if (is_user_exit(copy)) {
		fail_usage(error, "cannot trace '%s': exits of user functions are not supported",
			   text);
		return error_fix(error, FORMS);
	}
	take_mechanism(spelling, &rest);

	if (spelling->kind == TARGET_USER_ENTRY)
		return take_user_function(spelling, rest, error);
	if (spelling->kind == TARGET_WRITE)
		return take_variable(spelling, rest, error);

	bool at_return = take_return(rest);

	take_module(spelling, rest);
	at_return = at_return || take_return(rest);
	if (take_line(spelling, rest))
		return settle_instruction(spelling, at_return, error);
	if (take_offset(spelling, rest))
		return take_place(spelling, rest, error)
			       ? -1
			       : settle_instruction(spelling, at_return, error);
	if (take_place(spelling, rest, error) || settle_kind(spelling, at_return, error))
		return -1;
	spelling->is_glob = pattern_is_glob(spelling->name) || pattern_is_glob(spelling->category);
	return 0;
}

unsigned int spelling_mechanisms(const struct spelling *spelling)
{
	unsigned int allowed = 0;

	if (spelling->is_forced)
		return BIT(spelling->via);
	if (spelling->kind == TARGET_INSTRUCTION)
		return INSIDE_FUNCTIONS;
	for (enum mechanism via = 0; via < MECHANISM_COUNT; via++)
		if (mechanism_kind(via) == spelling->kind)
			allowed |= BIT(via);
	return allowed;
}
