# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# machines: 6.1

test_every_nth_hit_is_kept_and_the_rest_counted() {
	guest 'branchsnoop trace --json --every 100 syscall:getpgid -- calls -n 1000 -t 1'
	expect_hit_count 20
	expect_jq '.[-1].thinned == 1980'
	expect_err '1980 .*--every'
}

test_no_second_has_more_hits_than_the_rate() {
	guest 'branchsnoop trace --json --max-rate 10 syscall:getpgid -- calls -n 600 -s 2000'
	expect_jq '.[-1] | .hits > 10 and .hits + .thinned == 600'
	# shellcheck disable=SC2016 # jq's variable
	expect_hits 'map(.time_ns) as $t | [range(0; length - 10; 10) | $t[. + 10] - $t[.]] | min >= 1e9'
}
