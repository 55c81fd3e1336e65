# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands these
# `why -- COMMAND`, for errors that were stored on a socket and for timeouts after a drop.
# machines: debug
# thorough machines: 6.1 no-pmu arm64

source "$ROOT/tests/lib/tracing.sh"
source "$ROOT/tests/lib/network.sh"

PATH_OF='.[0].outcomes[0].paths[0]'

# ask 'COMMAND' VIA ORIGIN ERRNO REASON: the last two are JSON.
ask() {
	guest "branchsnoop why --json -- $1"
	expect_status 0
	expect_valid_json
	expect_jq ".[0].explained | [.via, .origin, .errno, .message] == [\"$2\", \"$3\", $4, $5]"
}

expect_certain() {
	expect_jq ".[0].certain == $1"
}

expect_the_firewall() {
	expect_firewall_check "$PATH_OF"
}

test_a_refused_connection() {
	ask 'cases connect-refused' socket_error local '"ECONNREFUSED"' '"NO_SOCKET"'
	expect_certain true
	expect_jq '.[0].explained | .syscall == "connect" and .socket.destination_port == 8080'
	expect_check "$PATH_OF" tcp_v4_rcv net/ipv4/tcp_ipv4.c '^int tcp_v4_rcv' 'if \(!sk\)'
}

test_a_timeout_after_a_drop() {
	ask 'cases udp-dropped' drop local '"EAGAIN"' '"SOCKET_RCVBUFF"'
	expect_jq ".[0].explained.socket.source_port == 9000 and $PATH_OF.packet.sk_rcvbuf == 8192"
	# One drop is over before any probe is set. Only Linux 6.12 has both checks in one statement.
	if [[ $MACHINE != @(debug|arm64) ]]; then
		expect_jq "$PATH_OF | .decided_at.kind == \"branch\" and any(.decided_at, .candidates[]; .from.symbol == \"__udp_enqueue_schedule_skb\")"
		return
	fi
	LINES_BEFORE=5 expect_check "$PATH_OF" __udp_enqueue_schedule_skb net/ipv4/udp.c '^int __udp_enqueue_schedule_skb' 'if \(rmem > rcvbuf\)'
}

if [[ ${THOROUGH:-} ]]; then
	test_a_timeout_without_a_drop_is_not_explained_by_anothers() {
		guest 'PAUSE_MS=20 traffic send 10000 & trap "kill $!" EXIT
			branchsnoop why --json -- unshare -n sh -c "ip link set lo up; traffic quiet"'
		expect_jq '.[0].explained.via != "drop"'
	}

	test_an_error_that_no_call_returns() {
		ask 'traffic poll 127.0.0.1' socket_error local '"ECONNREFUSED"' '"NO_SOCKET"'
		expect_jq '.[0].explained.syscall == null'
		expect_certain false
	}

	test_a_refused_datagram() {
		ask 'traffic ask ::1' socket_error local '"ECONNREFUSED"' '"NO_SOCKET"'
		expect_jq '.[0].explained.brought_by == "icmp"'
		expect_check "$PATH_OF" '__udp6_lib_rcv|udpv6_rcv' net/ipv6/udp.c '^int __udp6_lib_rcv|int udpv6_rcv' 'sk = __udp6_lib_lookup_skb' 'if \(sk\)'
	}

	test_a_reset_for_unread_data() {
		ask 'traffic unread' socket_error local '"ECONNRESET"' null
		expect_check "$PATH_OF" __tcp_close net/ipv4/tcp.c '^void __tcp_close' 'else if \(data_was_unread\)'
	}

	test_a_reset_from_the_peer() {
		guest_raw 'modprobe tun'
		ask 'unshare -n traffic peer' socket_error peer '"ECONNREFUSED"' null
		expect_jq "$PATH_OF.decided_at.kind == \"unknown\""
		guest 'branchsnoop why -- unshare -n traffic peer'
		expect_out 'the peer sent it'
	}

	test_a_firewall_that_rejects() {
		make_two_namespaces
		far_firewall 'tcp dport 8080 reject with tcp reset'
		ask 'ip netns exec near traffic connect 192.0.2.2' socket_error local '"ECONNREFUSED"' '"NETFILTER_DROP"'
		expect_the_firewall
	}

	test_a_connection_that_times_out_at_a_firewall() {
		make_two_namespaces
		far_firewall 'tcp dport 8080 drop'
		ask 'ip netns exec near traffic connect 192.0.2.2' drop local '"ETIMEDOUT"' '"NETFILTER_DROP"'
		expect_the_firewall
	}

	test_ping_at_a_firewall() {
		make_two_namespaces
		far_firewall 'icmp type echo-request drop'
		guest 'branchsnoop why --json -- ip netns exec near ping -c 2 -W 1 192.0.2.2'
		expect_jq '.[0].explained | [.via, .message, .comm] == ["drop", "NETFILTER_DROP", "ping"]'
		expect_the_firewall
	}

	test_ping_of_a_host_that_is_not_there() {
		local range
		make_two_namespaces
		# A raw socket, and then one of the kind that is made for ping.
		for range in '1 0' '0 0'; do
			guest_raw "ip netns exec near sh -c 'echo $range >/proc/sys/net/ipv4/ping_group_range'"
			ask 'ip netns exec near ping -c 1 -W 30 192.0.2.77' socket_error local '"EHOSTUNREACH"' '"NEIGH_FAILED"'
			expect_too_many_probes "$PATH_OF"
		done
	}

	test_a_later_failure_goes_before_a_sockets() {
		guest 'branchsnoop why --json -- sh -c "traffic poll 127.0.0.1; rmdir /proc"'
		expect_jq '.[0].explained | .via == "return" and (.syscall | IN("rmdir", "unlinkat"))'
	}
fi
