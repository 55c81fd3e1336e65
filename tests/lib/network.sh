# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Two network namespaces in the guest, and checks on the explanation of a drop.

# `near` has 192.0.2.1 and `far` 192.0.2.2, at the two ends of a veth pair.
make_two_namespaces() {
	afterwards 'ip netns delete near; ip netns delete far'
	guest_raw 'set -e; ip netns add near; ip netns add far
		ip link add near0 netns near type veth peer name far0 netns far address 02:00:00:00:00:02
		ip -n near -batch - <<<"link set near0 addrgenmode none
			address add 192.0.2.1/24 dev near0
			link set lo up
			link set near0 up
			neighbour add 192.0.2.2 lladdr 02:00:00:00:00:02 dev near0"
		ip -n far -batch - <<<"link set far0 addrgenmode none
			address add 192.0.2.2/24 dev far0
			link set far0 up"' </dev/null
}

# far_firewall 'RULE; RULE'
far_firewall() {
	guest_raw "ip netns exec far nft 'table inet t { chain c { type filter hook input priority 0; $1; }; }'" </dev/null
}

# expect_check PATH SYMBOL FILE REGEX...: the path that the jq expression PATH gives was decided in
# the function SYMBOL, a regular expression. With debug files, also at the line that source_line finds,
# or up to $LINES_BEFORE earlier, where its statement begins.
expect_check() {
	expect_jq "$1 | .decided_at | .kind == \"branch\" and (.from.symbol | test(\"^($2)\"))"
	! checks_lines ||
		expect_jq "$1 | .decided_at | .file == \"$3\" and ($(source_line "${@:3}") - .line | . >= 0 and . <= ${LINES_BEFORE:-0})"
}

expect_valid_json() {
	"$ROOT/tests/lib/validate.py" why out
}

# expect_too_many_probes PATH: a neighbour did not answer. Newer kernels test more after that, which
# the code alone cannot tell apart.
expect_too_many_probes() {
	if [[ $MACHINE == newest* ]]; then
		expect_jq "$1 | any(.decided_at, .candidates[]; .from.symbol == \"neigh_timer_handler\")"
	else
		LINES_BEFORE=1 expect_check "$1" neigh_timer_handler net/core/neighbour.c '^static void neigh_timer_handler' '>= neigh_max_probes'
	fi
}

# expect_firewall_check PATH: on arm64 two checks of the verdict lead to the drop.
expect_firewall_check() {
	local checks=.decided_at
	[[ $GUEST_ARCH != arm64 ]] || checks='.decided_at, .candidates[]'
	expect_jq "$1 | any($checks; .kind == \"branch\" and (.from.symbol | test(\"^(nft_do_chain|nf_hook_slow)\")))"
}
