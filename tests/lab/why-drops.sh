# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154 # the guest expands these; start_tracer sets $tracer
# `why drops`. The true checks are looked up in the kernel's source.
# machines: debug
# thorough machines: 6.1 no-pmu arm64

source "$ROOT/tests/lib/tracing.sh"
source "$ROOT/tests/lib/network.sh"

# paths REASON: a jq expression.
paths() {
	echo "[.[0].outcomes[] | select(.reason == \"$1\") | .paths[]]"
}

expect_drops() {
	expect_jq "$(paths "$1") | map(.count) | add == $2"
}

test_a_commands_drops_are_counted_and_explained_and_a_bystanders_are_not() {
	guest 'PAUSE_MS=100 traffic send 1000 & trap "kill $!" EXIT
		branchsnoop why drops --json -- traffic connect ::1 7'
	expect_status 0
	expect_valid_json
	expect_jq '.[0] | .complete and .calls == 7'
	expect_drops NO_SOCKET 7
	expect_check "$(paths NO_SOCKET)[0]" tcp_v6_rcv net/ipv6/tcp_ipv6.c ' tcp_v6_rcv\(' 'if \(!sk\)'
	expect_jq "$(paths NO_SOCKET)[0].packet | [.protocol, .destination, .destination_port, .device] == [\"TCP\", \"::1\", 8080, \"lo\"]"
}

test_probes_tell_a_callees_checks_apart() {
	guest 'branchsnoop why drops --json --rerun 1 -- traffic overflow 5'
	expect_drops SOCKET_RCVBUFF 5
	expect_jq "$(paths SOCKET_RCVBUFF) | length == 1 and (.[0] | .candidates == [] and .packet.sk_rcvbuf == 8192 and .chain[-1].errno == \"ENOMEM\")"
	LINES_BEFORE=4 expect_check "$(paths SOCKET_RCVBUFF)[0]" __udp_enqueue_schedule_skb net/ipv4/udp.c '^int __udp_enqueue_schedule_skb' 'if \(rmem( > rcvbuf)?\)'
	[[ $MACHINE != debug ]] || expect_jq "$(paths SOCKET_RCVBUFF)[0].decided_at | .expression == \"rmem > rcvbuf\" and any(.values[]; .value == \"8192\")"
}

if [[ ${THOROUGH:-} ]]; then
	test_a_socket_filter() {
		guest 'branchsnoop why drops --json --rerun 1 -- traffic filter 3'
		expect_drops SOCKET_FILTER 3
		expect_jq "$(paths SOCKET_FILTER)[0].decided_at | [.from.symbol, .callee] | index(\"sk_filter_trim_cap\")"
	}

	test_a_namespace_has_only_its_own_drops() {
		make_two_namespaces
		far_firewall 'icmp type echo-request drop'
		start_tracer 'why drops --json --netns far'
		guest_raw 'ip netns exec near sh -c "ping -c 4 -i 0.2 -W 1 192.0.2.2; traffic send 3"; traffic send 5' >/dev/null
		stop_tracer INT
		expect_status 0
		expect_drops NETFILTER_DROP 4
		expect_jq "$(paths NO_SOCKET) == []"
		expect_jq "$(paths NETFILTER_DROP)[0].packet.device == \"far0\""
		expect_firewall_check "$(paths NETFILTER_DROP)[0]"
	}

	test_a_drop_far_from_the_call_that_sent_the_packet() {
		make_two_namespaces
		guest 'branchsnoop why drops --json -- ip netns exec near ping -c 1 -W 9 192.0.2.77'
		expect_drops NEIGH_FAILED 1
		expect_too_many_probes "$(paths NEIGH_FAILED)[0]"
	}

	test_a_packet_whose_time_to_live_is_up() {
		make_two_namespaces
		guest 'ip netns exec far sh -c "echo 1 >/proc/sys/net/ipv4/ip_forward; ip route add default via 192.0.2.9"
			ip -n near route add default via 192.0.2.2
			branchsnoop why drops --json --rerun 1 -- ip netns exec near ping -c 1 -t 1 -W 1 198.51.100.1'
		expect_check "$(paths IP_INHDR)[0]" ip_forward net/ipv4/ip_forward.c '^int ip_forward' 'ttl <= 1'
	}

	test_a_queueing_discipline() {
		make_two_namespaces
		guest 'tc -n near qdisc add dev near0 root pfifo limit 0
			branchsnoop why drops --json -- ip netns exec near traffic ask 192.0.2.2 2'
		expect_drops QDISC_DROP 2
		expect_check "$(paths QDISC_DROP)[0]" pfifo_enqueue net/sched/sch_fifo.c ' pfifo_enqueue\(' 'qlen < '
		guest 'tc -n near qdisc replace dev near0 root netem loss 100%
			branchsnoop why drops --json --rerun 1 -- ip netns exec near traffic ask 192.0.2.2'
		expect_jq "$(paths QDISC_DROP)[0].decided_at | .kind == \"branch\" and .from.symbol == \"netem_enqueue\""
	}

	test_a_socket_that_was_open_before() {
		local who
		afterwards 'kill $(</tmp/listener); sleep 1; rmdir /sys/fs/cgroup/listener'
		guest_raw 'mkdir /sys/fs/cgroup/listener; cp "$(command -v traffic)" /tmp/deaf
			/tmp/deaf listen >/tmp/ready 2>&1 & echo $! | tee /sys/fs/cgroup/listener/cgroup.procs >/tmp/listener'
		wait_in_guest 'grep -q ready /tmp/ready'
		guest_raw 'traffic send 100'
		for who in '-p $(</tmp/listener)' '--comm deaf' '-G listener'; do
			start_tracer "why drops --json $who"
			guest_raw 'traffic send 6; traffic connect 127.0.0.1 || true' 2>/dev/null
			stop_tracer INT
			expect_drops SOCKET_RCVBUFF 6
			expect_jq '.[0].calls == 6'
		done
	}

	test_a_flood_is_counted_as_the_kernel_counts_it() {
		local counter='awk "/^Udp: [0-9]/ { print \$3 }" /proc/net/snmp' before after
		start_tracer 'why drops --json'
		before=$(guest_raw "$counter")
		after=$(guest_raw "traffic send 10000 & traffic send 10000; wait; $counter")
		stop_tracer INT
		expect_drops NO_SOCKET $((after - before))
		expect_jq '.[0].lost == 0'
	}

	test_it_stops_at_a_count_and_prints_text() {
		guest 'PAUSE_MS=20 branchsnoop why drops -n 3 -- traffic send 100000'
		expect_out '^3 packets were dropped$'
		expect_out 'UDP 127.0.0.1:[0-9]+ > 127.0.0.1:8080 on lo'
	}
fi
