# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash

test_an_unknown_table_lists_the_tables() {
	run "$BRANCHSNOOP" report --by callee vfs_read
	expect_status 2
	expect_err 'branch, caller, function, path, indirect, cond, type'
	refuse_out .
}

test_an_unknown_sort_key_lists_those_of_the_table() {
	run "$BRANCHSNOOP" report --sort cycles_p99 --by cond vfs_read
	expect_status 2
	expect_err "cond table cannot be sorted by 'cycles_p99'"
	expect_err 'count, share, taken, not_taken'
}

test_a_limit_is_a_whole_number() {
	run "$BRANCHSNOOP" report --limit -1 vfs_read
	expect_status 2
	expect_err 'whole number'
}
