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

# prctl_of OPTION: 50 is PR_SVE_SET_VL, and no kernel has 44 on arm64.
prctl_of() {
	guest_cc gcc -x c -o "$SHARE/ask" - <<<"#include <sys/prctl.h>
		int main(void) { return prctl($1, 32, 0, 0, 0) < 0; }"
	guest 'branchsnoop why --json -x EINVAL syscall:prctl -- ./ask'
}

test_a_switch_names_its_value() {
	prctl_of 44
	expect_jq ".[0].outcomes[0].paths[0].decided_at | [.file, .line, .expression] ==
		[\"kernel/sys.c\", $(source_line kernel/sys.c '^SYSCALL_DEFINE5\(prctl' 'switch \(option\)'), \"option == 44\"]"
}

if [[ $MACHINE == arm64 ]]; then
	test_a_missing_feature_is_not_blamed_on_the_caller() {
		prctl_of 50
		expect_jq '.[0].outcomes[0].paths[0] | .chain[-1].function == "sve_set_current_vl" and .decided_at.reason == "patched"'
	}

	test_a_call_stack_has_the_lines_of_its_calls() {
		guest 'branchsnoop trace --json --source callchain array_map_alloc_check -- bad-map'
		expect_hits ".[0].branches[] | select(.to.symbol == \"do_el0_svc\") | .from.line ==
			$(source_line arch/arm64/kernel/entry-common.c 'do_el0_svc\(regs\)')"
	}
fi
