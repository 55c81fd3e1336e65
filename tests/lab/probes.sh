# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2154 # start_tracer sets $tracer
# --source probes, against the branch records of the same calls.
# machines: 6.1

commonest_taken() {
	jq -cs "map(select(.retval == $1) | [.branches[] | select(.taken and .type == \"cond\" and
		.from.symbol == \"array_map_alloc_check\") | [.from.offset, .to.offset]]) |
		group_by(.) | max_by(length)[0]" out
}

test_paths_equal_the_hardwares() {
	local recorded
	guest 'branchsnoop trace --json array_map_alloc_check%return -- fail key-size 10'
	recorded=$(commonest_taken 0)$(commonest_taken -22)
	[[ $recorded == *'[['*'[['* ]] || fail "the records hold no conditionals: $recorded"
	guest 'branchsnoop trace --json --source probes array_map_alloc_check%return -- fail key-size 10'
	expect_hit_count 30
	expect_hits 'all(.source == "probes" and all(.branches[]; (.after_gap | not) and .cycles == null))'
	expect_eq "$(commonest_taken 0)$(commonest_taken -22)" "$recorded"
}

test_calls_that_sleep_stay_apart() {
	guest 'branchsnoop report --json --source probes --by path common_nsleep%return -- calls -n 10 -t 15 -s 50000'
	expect_jq '.[0] | .samples == 160 and .lost == 0 and (.rows | length == 1)'
}

test_recursive_calls_each_count() {
	local calls
	guest 'branchsnoop trace --json fexit:ep_loop_check_proc -- fail poll-ring'
	calls=$(jq -s '.[-1].hits' out)
	((calls > 3)) || fail "three epoll_ctl() calls made only $calls"
	guest 'branchsnoop trace --json --source probes ep_loop_check_proc%return -- fail poll-ring'
	expect_hit_count "$calls"
	expect_hits 'all(.branches != []) and any(.branches[].to | .symbol == "ep_loop_check_proc" and .offset == 0)'
}

test_sigkill_removes_the_probes() {
	start_tracer 'trace --source probes do_getpgid%return'
	guest_raw 'grep -q do_getpgid /sys/kernel/debug/kprobes/list'
	signal_tracer KILL
	wait "$tracer" || true
	guest 'cat /sys/kernel/debug/kprobes/list'
	refuse_out do_getpgid
}

test_a_recording_holds_the_paths() {
	local live steps='map(select(.kind == "hit") | [.retval, .source,
		(.branches[] | [.from.offset, .to.symbol, .to.offset, .type, .taken, .after_gap])])'
	guest 'branchsnoop trace --json --source probes array_map_alloc_check -- fail key-size'
	live=$(jq -cs "$steps" out)
	guest 'branchsnoop record --source probes --indirect -o paths.data map_create array_map_alloc_check -- fail key-size'
	expect_status 0
	run "$BRANCHSNOOP" trace --json -i "$SHARE/paths.data" array_map_alloc_check
	expect_hit_count 3
	expect_eq "$(jq -cs "$steps" out)" "$live"
	run "$BRANCHSNOOP" report --json --by indirect -i "$SHARE/paths.data"
	expect_jq '.[0].rows | map([.to.symbol, .count]) == [["array_map_alloc_check", 3], ["array_map_alloc", 2]]'
	run "$BRANCHSNOOP" why --json -x EINVAL -i "$SHARE/paths.data" map_create
	expect_jq '.[0].outcomes[0].paths[0].decided_at.callee == "array_map_alloc_check"'
	# perf must see the branches that were taken, and no others.
	run "$BRANCHSNOOP" trace --json -i "$SHARE/paths.data"
	expect_hit_count 6
	expect_eq "$(perf script -f -F brstack -i "$SHARE/paths.data" | grep -o '0x[0-9a-f]*/0x' | wc -l)" \
		"$(jq -s '[.[].branches[]? | select(.taken)] | length + 5' out)" "the taken branches, and five sites"
}
