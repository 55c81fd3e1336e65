# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# `why FUNCTION` names the same branches with branch records and without.
# machines: debug
# thorough machines: no-pmu arm64

source "$ROOT/tests/lib/failures.sh"

check_function() {
	local function error
	[[ $MACHINE == *debug || $1 != sample-freq ]] || return 0 # notrace
	look_up_failure "$1"
	local options=--no-follow
	# Its check is among blocks that arm64 refuses to probe, so only a repeat shows it.
	[[ $GUEST_ARCH-$1 != arm64-soft-limit ]] || options=
	guest "branchsnoop why --json $options -x $error $function -- fail $1 5"
	expect_status 0
	expect_jq '.[0].calls == 5'
	expect_decision "$1"
}

test_known_failures() {
	each_failure check_function "${SUBTLE_FAILURES[@]}" ${THOROUGH:+"${PLAIN_FAILURES[@]}"}
}

test_outcomes_are_grouped_and_contrasted() {
	local line
	line=$(source_line kernel/bpf/arraymap.c 'attr->key_size != 4')
	guest 'branchsnoop why array_map_alloc_check -- fail key-size 20'
	expect_out '^array_map_alloc_check: 60 calls$'
	expect_out '^  40  0$'
	expect_out '^  (20|1[0-9])  -EINVAL  decided in array_map_alloc_check, kernel/bpf/arraymap.c:'"$line\\b"
	expect_out '^ +attr->key_size != 4( |$)'
	expect_out 'at array_map_alloc_check\+0x[0-9a-f]+, taken in .*20 of 20 failures, 0 of 40 successes$'
	[[ $MACHINE == *debug ]] || expect_err 'no branch records .*using probes'
}

test_a_tail_jump_leads_to_a_callee() {
	guest 'branchsnoop why --json --no-follow tcp_setsockopt -- fail max-segment 3'
	expect_jq '.[0].outcomes[0].paths[0] | .chain[-1].function == "do_tcp_setsockopt" or
		(.decided_at | .kind == "callee" and .callee == "do_tcp_setsockopt" and .to.symbol == .callee)'
}

test_a_condition_picks_the_calls() {
	guest "branchsnoop why --json --if 'attr->value_size == 8' array_map_alloc_check -- fail key-size 4"
	expect_jq '.[0].outcomes | map([.retval, .count]) == [[0, 4], [-22, 4]]'
}

test_pointers_and_booleans_have_their_own_outcomes() {
	guest "branchsnoop why --json --no-follow find_vpid -- sh -c 'kill -0 1 2 999999'"
	expect_jq '.[0].outcomes | map([.kind, .retval, .count]) == [["success", null, 2], ["null", 0, 1]]'
	guest 'branchsnoop why --json --no-follow capable -- nice -n -1 setpriv --bounding-set -all nice -n -5 true'
	expect_jq '.[0].outcomes | map(.kind) | contains(["true", "false"])'
}

test_what_cannot_be_explained_says_what_to_try() {
	guest 'branchsnoop why kfree -- true'
	expect_status 1
	expect_err 'kfree returns nothing'
	[[ $MACHINE == *no-pmu ]] || return 0
	guest 'branchsnoop why __do_sys_perf_event_open -- true'
	expect_status 1
	expect_err CONFIG_KPROBE_EVENTS_ON_NOTRACE
}
