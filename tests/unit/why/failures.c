// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Ranking a command's failures. The loader's calls are as strace shows those of glibc 2.36. */
#include "why/explain/failures.h"

#include <errno.h>

#include "base/support.h"

/* True unless the failure is passed over as routine. */
static bool matters(struct failures *failures, uint32_t tid, const char *call, const char *path)
{
	struct failure failure = { .name = call, .result = -ENOENT, .tid = tid };

	snprintf(failure.path, sizeof(failure.path), "%s", path);
	return failures_add(failures, &failure) != RANK_NONE;
}

Test(failures, the_loaders_look_at_a_folder_is_routine)
{
	struct failures failures = { .least_rank = RANK_SEARCH };

	cr_expect_not(matters(&failures, 1, "openat", "/opt/lib/tls/libc.so.6"));
	cr_expect(matters(&failures, 2, "newfstatat", "/opt/lib/tls"), "another task's");
	cr_expect_not(matters(&failures, 1, "newfstatat", "/opt/lib/tls"));
	cr_expect(matters(&failures, 1, "newfstatat", "/opt/lib/tls"), "only the first");

	cr_expect_not(matters(&failures, 1, "openat", "/opt/lib/tls/libc.so.6"));
	cr_expect(matters(&failures, 1, "newfstatat", "/opt/lib"), "a folder further up");
	cr_expect(matters(&failures, 1, "openat", "/opt/app/settings"));
	cr_expect(matters(&failures, 1, "newfstatat", "/opt/app"), "no library was sought");
	failures_free(&failures);
}
