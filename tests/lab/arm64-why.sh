# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# The known failures, at their lines in an arm64 kernel.
# thorough machines: arm64 arm64-64k

source "$ROOT/tests/lib/failures.sh"

test_mount() {
	guest 'branchsnoop why --json -- mount -t tmpfs -o mode=99z x /mnt'
	expect_jq '.[0].outcomes[0].paths[0] | .decided_at.callee == "kstrtouint" and .chain[0].function == "__arm64_sys_mount"'
	expect_decision mount
}

check_command() {
	if [[ $1 == semaphores && $MACHINE == arm64-64k ]]; then
		skip_check "this kernel has no System V IPC"
		return
	fi
	guest "branchsnoop why --json -- fail $1" </dev/null
	expect_decision "$1"
}

test_subtle_failures() {
	each_failure check_command "${SUBTLE_FAILURES[@]}" empty-name
}

test_plain_failures() {
	each_failure check_command "${PLAIN_FAILURES[@]}"
}
