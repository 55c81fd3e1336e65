// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <errno.h>

#include "base/error.h"
#include "base/log.h"
#include "base/support.h"

Test(error, prints_what_why_and_fix_escaped, .init = cr_redirect_stderr)
{
	struct error error;

	cr_expect_eq(fail_errno(&error, -ENOENT, "cannot open %s", "a\nb"), -1);
	error_cause(&error, "it is gone");
	error_fix(&error, "make it");
	error_print(&error, "error");
	fflush(stderr);
	cr_expect_stderr_eq_str("error: cannot open a\\x0ab: No such file or directory\n"
				"  cause: it is gone\n"
				"  fix:   make it\n");
}

Test(error, a_new_failure_may_quote_the_old_and_drops_the_rest)
{
	struct error error;

	fail_usage(&error, "inner");
	error_fix(&error, "old advice");
	cr_expect(error.is_usage);
	fail(&error, "outer: %s", error.what);
	cr_expect_str_eq(error.what, "outer: inner");
	cr_expect_str_empty(error.fix);
	cr_expect_not(error.is_usage);
}

Test(log, debug_lines_need_verbose, .init = cr_redirect_stderr)
{
	log_debug("one");
	log_set_verbose(true);
	log_debug("two");
	fflush(stderr);
	cr_expect_stderr_eq_str("debug: two\n");
}
