// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/near.h"

#include <criterion/criterion.h>

#include "base/macros.h"

Test(near, distances_are_the_textbook_ones)
{
	cr_expect_eq(near_distance("kitten", "sitting", 9), 3);
	cr_expect_eq(near_distance("saturday", "sunday", 9), 3);
	cr_expect_eq(near_distance("", "abc", 9), 3);
	cr_expect_eq(near_distance("vfs_raed", "vfs_read", 9), 1, "a swap is one mistake");
	cr_expect_eq(near_distance("VFS_READ", "vfs_read", 9), 0);
	cr_expect_eq(near_distance("abcdef", "uvwxyz", 2), 3, "it stops past the limit");
}

Test(near, keeps_the_three_nearest_once_each)
{
	const char *const names[] = { "do_vfs_rea_thing", "schedule", "vfs_readv",
				      "vfs_read",	  "vfs_read", "vfs_readlink" };
	struct near near = { .wanted = "vfs_rea" };
	char text[128];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		near_offer(&near, names[i]);
	cr_assert(near_format(&near, "", text, sizeof(text)));
	cr_expect_str_eq(text, "vfs_read, vfs_readv or vfs_readlink");
}

Test(near, offers_nothing_far)
{
	struct near near = { .wanted = "mount" };
	char text[8];

	near_offer(&near, "socket");
	cr_expect_not(near_format(&near, "", text, sizeof(text)));
}
