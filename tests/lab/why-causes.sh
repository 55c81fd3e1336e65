# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# `why` leads with the check that a user can act on, and lists the other ways out.
# machines: debug
# thorough machines: no-pmu 6.1 arm64

source "$ROOT/tests/lib/failures.sh"
source "$ROOT/tests/lib/causes.sh"

test_a_capability_comes_after_the_mode_bits() {
	check_cause 'cases dir-no-search'
	expect_jq '.[0].outcomes[0].paths[0].causes[1:] | any(.callee == "capable_wrt_inode_uidgid")'
}

test_a_predicate_is_entered() {
	check_cause 'cases mmap-rlimit'
	expect_jq '.[0].outcomes[0].paths[0] | (.chain[-1] | [.function, .retval]) == ["may_expand_vm", 0] and
		any(.causes[1:][]; .callee == "may_expand_vm")'
}

test_a_search_is_explained_by_its_near_miss() {
	check_cause 'cases proc-masked'
}

test_a_missing_file_that_the_message_does_not_name() {
	check_cause 'cases enoent-middle'
}

if [[ ${THOROUGH:-} ]]; then
	# check_causes PATTERN: a share of them, which fits in one test's time.
	check_causes() {
		local commands
		mapfile -t commands < <(printf '%s\n' "${!CAUSES[@]}" | grep -E "$1")
		each_failure check_cause "${commands[@]}"
	}

	test_the_first_cases() {
		check_causes '^cases'
	}

	test_everyday_failures_from_a_to_l() {
		check_causes '^everyday [a-l]'
	}

	test_the_other_everyday_failures() {
		check_causes '^everyday [m-z]'
	}
fi
