# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Without branch records, the order of the calls is all that one run has to go by.
# machines: no-pmu

test_callees_are_followed() {
	guest 'branchsnoop why --json -x EINVAL ksys_mmap_pgoff -- fail map-flags 3'
	expect_jq '.[0].outcomes[0].paths[0] | [.chain[].function, .decided_at.callee // empty] ==
		["ksys_mmap_pgoff", "vm_mmap_pgoff", "do_mmap"]'
}
