# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# What `list` and `doctor` do before they look at the kernel.

test_help_has_examples() {
	for command in list doctor; do
		run "$BRANCHSNOOP" "$command" --help
		expect_status 0
		expect_out "^  (sudo )?branchsnoop $command"
	done
}

test_an_unquoted_glob_is_wrong_usage() {
	run "$BRANCHSNOOP" list tcp_a tcp_b
	expect_status 2
	expect_err 'in quotes'
}

test_a_misspelled_pattern_is_wrong_usage() {
	run "$BRANCHSNOOP" list 'vfs_read%exit'
	expect_status 2
	expect_err 'only suffix is %return'
	refuse_out .
}

test_doctor_takes_no_arguments() {
	run "$BRANCHSNOOP" doctor vfs_read
	expect_status 2
	expect_err "unexpected argument 'vfs_read'"
}
