# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# machines: amd

test_a_filter_that_the_hardware_lacks_is_refused() {
	guest 'branchsnoop trace -j stack vfs_read -- true'
	expect_status 1
	expect_err 'filter|-j'
}

test_wrong_path_entries_are_dropped_and_cycles_are_absent() {
	# Its one conditional goes the other way in each round.
	guest 'branchsnoop trace --json -j any,u do_getpgid -- known-path 20'
	expect_hits 'any(.removed.wrong_path > 0) and any(.branches != [])'
	expect_hits '[.[].branches[] | select(.cycles != null or .speculation == "spec_wrong_path")] == []'
}

test_another_users_filter_is_noticed() {
	start_tracer 'trace --json --comm calls do_getpgid'
	guest_raw 'branchsnoop trace -j any_call,k vfs_unlink -- calls -n 10' >/dev/null 2>&1
	stop_tracer
	expect_hits 'length == 10 and all(.branches == [] and .distrusted != null)'
	expect_err 'for another tool'
}
