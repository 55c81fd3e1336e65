# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands these
# `why -- COMMAND`, for failures that no system call returns, and the things that it names. The true
# checks and messages are from the kernel's source.
# machines: default
# thorough machines: 6.1 no-pmu newest arm64

source "$ROOT/tests/lib/tracing.sh"
source "$ROOT/tests/lib/network.sh"

CHAIN='[.[0].outcomes[0].paths[0].chain[].function]'
DECISION='.[0].outcomes[0].paths[0].decided_at'

# ask 'OPTIONS -- COMMAND' VIA ERRNO: ERRNO is JSON. Status 3 is for a reply too many.
ask() {
	guest "branchsnoop why --json --pass-status $1"
	[[ $status != [03] ]] || fail "the command exited with status $status"
	expect_valid_json
	expect_jq ".[0].explained | [.via, .errno] == [\"$2\", $3]"
}

# expect_decided_in FUNCTION METHOD: FUNCTION is a regular expression.
expect_decided_in() {
	expect_jq "$DECISION | (.kind == \"branch\" or .kind == \"select\") and (.from.symbol | test(\"^($1)\"))"
	expect_jq ".[0].method == \"$2\""
}

expect_explained() {
	expect_jq ".[0].explained | $1"
}

test_a_netlink_request_is_repeated_unseen() {
	ask '-- vias route' netlink '"EINVAL"'
	expect_decided_in 'rtm_to_fib_config|fib_table_insert' repeat
	expect_explained '[.request, .seq, .message, .tie] == ["RTM_NEWROUTE", 77, "Invalid prefix length", "report"]'
	expect_jq '.[0].certain'
}

test_a_seccomp_filter_that_kills() {
	ask '-x SIGSYS -- vias seccomp-kill' seccomp null
	expect_explained '[.syscall, .signal, .refused_by] == ["umask", "SIGSYS", "seccomp filter 1 of 2"]'
	expect_explained '.reason | test("instruction 4 returned SECCOMP_RET_KILL_PROCESS .* arg0 = 0x3f")'
}

if [[ ${THOROUGH:-} ]]; then
	test_a_file_that_was_only_looked_for_explains_nothing() {
		guest 'printf "test -e /nowhere; read -r line </etc/passwd; exit 1" >/tmp/script
			branchsnoop why --json -- sh /tmp/script'
		expect_jq '.[0] | .explained == null and (.certain | not) and any(.failures[]; .path == "/nowhere")'
	}

	test_the_error_that_was_printed_wins_over_a_graver_one() {
		guest 'printf "mkdir /usr 2>&-; cat /nowhere/x; exit 1" >/tmp/script
			branchsnoop why --json -- sh /tmp/script'
		expect_explained '[.path, .tie, .lookup.component, .lookup.is] == ["/nowhere/x", "report", "nowhere", "missing"]'
	}

	test_a_longer_error_is_no_report_of_the_one_it_starts_with() {
		guest 'echo "ip link show nosuch 2>/dev/null; echo No such device or address, ENODEVICE; exit 1" >/tmp/script
			branchsnoop why --json -o /tmp/answer -x ENODEV -- sh /tmp/script >&2; cat /tmp/answer'
		expect_explained '.errno == "ENODEV" and .tie != "report"'
	}

	# nft finds by itself that the table is missing, after it looked for its optional files.
	test_a_search_long_before_is_not_the_error_that_was_printed() {
		guest 'branchsnoop why --json -- unshare -n nft add chain ip nosuch c'
		expect_jq '.[0] | .explained == null and (.certain | not)'
	}

	test_ip() {
		ask '-- unshare -n ip route add default via 192.0.2.1' netlink '"ENETUNREACH"'
		expect_decided_in 'fib_check_nh|fib_lookup|__fib_lookup|fib_table_lookup|fib_rules_lookup' repeat
		expect_explained '.message == "Nexthop has invalid gateway"'
	}

	test_tc() {
		ask '-- unshare -n tc qdisc del dev lo handle 5: root' netlink '"EINVAL"'
		expect_decided_in '(__)?tc_get_qdisc' repeat
		expect_explained '.request == "RTM_DELQDISC"'
	}

	test_a_batch_of_nft_is_not_repeated() {
		ask '-x EEXIST -- unshare -n nft "add table t; create table t"' netlink '"EEXIST"'
		expect_decided_in nf_tables_newtable none
		expect_jq '.[0] | .repeats == 0 and .explained.request == "NFT_MSG_NEWTABLE"'
	}

	test_generic_netlink() {
		ask '-- vias generic' netlink '"EINVAL"'
		expect_decided_in ctrl_getfamily repeat
		expect_explained '.request == "nlctrl command 3"'
	}

	test_the_end_of_a_dump() {
		ask '-- vias dump' netlink '"EINVAL"'
		expect_decided_in 'inet_valid_dump_ifaddr_req|inet_dump_' repeat
		expect_explained '.request == "RTM_GETADDR" and (.message | test("Invalid values in header"))'
	}

	test_a_request_is_not_repeated_beside_another_thread() {
		ask '-- vias route-beside-a-thread' netlink '"EINVAL"'
		expect_jq '.[0] | .repeats == 0 and (.certain | not) and .next_command != null'
	}

	test_netlink_after_many_calls() {
		ask '-- vias route-after-many-calls' netlink '"EINVAL"'
		expect_decided_in 'rtm_to_fib_config|fib_table_insert' repeat
	}

	test_netlink_in_a_running_process() {
		afterwards 'kill $(</tmp/vias.pid)'
		guest_raw 'vias routes >/dev/null 2>&1 & echo $! >/tmp/vias.pid' </dev/null
		start_tracer 'why --json -p $(</tmp/vias.pid)'
		wait_for 'followed to its end' err
		stop_tracer INT
		expect_decided_in 'rtm_to_fib_config|fib_table_insert' recurrence
	}

	test_io_uring() {
		ask '-- cases uring-iopoll' io_uring '"EOPNOTSUPP"'
		expect_decided_in 'io_rw_init_file|(__)?io_read' none
		expect_jq '.[0].repeats == 0'
	}

	test_io_uring_in_a_worker_and_in_the_polling_thread() {
		local where
		for where in worker poller; do
			ask "-- vias uring-$where" io_uring '"EBADF"'
			expect_decided_in 'io_rw_init_file|(__)?io_read' none
			expect_explained '[.opcode, .user_data] == ["READ", "0xfeed"]'
		done
	}

	test_a_seccomp_filter_that_gives_an_errno() {
		ask '-- cases seccomp-errno' seccomp '"EPERM"'
		expect_decided_in __seccomp_filter repeat
		expect_explained '.syscall == "unshare" and (.reason | test("0x50001"))'
	}

	test_a_security_module() {
		ask '-- vias landlock' return '"EACCES"'
		expect_explained '.refused_by == "the security module Landlock"'
	}

	test_a_bpf_program_on_a_security_hook() {
		ask '-- vias bpf-lsm' return '"EPERM"'
		expect_explained '.refused_by | startswith("the BPF program gatekeeper")'
	}

	test_a_fault_beyond_the_end_of_a_file() {
		ask '-- cases sigbus-truncated' signal null
		expect_decided_in 'shmem_get_folio_gfp' repeat
		expect_jq '.[0].outcomes[0] | .kind == "error" and .fault == "VM_FAULT_SIGBUS"'
	}

	test_a_fault_is_no_success_of_its_function() {
		guest 'branchsnoop why --json shmem_fault -- cases sigbus-truncated'
		expect_jq '.[0].outcomes | any(.kind == "error" and .fault == "VM_FAULT_SIGBUS")'
	}

	test_a_write_to_a_read_only_mapping() {
		ask '-- vias write-to-read-only' signal null
		expect_explained '[.reason, .object] == ["a write to a read-only mapping", "r--s /etc/passwd+0x0"]'
	}

	test_a_32_bit_call() {
		[[ $GUEST_ARCH == x86_64 ]] || {
			skip_check "only on x86-64 can a 64-bit program make a 32-bit call"
			return
		}
		ask '-- vias compat' return '"ENOTDIR"'
		expect_explained '[.syscall, .number, .compat, .path] == ["mkdir", 39, true, "/dev/null/x"]'
		expect_jq "$CHAIN | any(test(\"^link_path_walk\"))"
	}

	test_a_missing_interpreter() {
		ask '-- cases exec-no-loader' return '"ENOENT"'
		expect_explained '[.path, .lookup.path] == ["./program", "/lib/ld-absent.so.1"]'
	}

	test_a_closed_directory() {
		ask '-- cases dir-no-search' return '"EACCES"'
		expect_explained '[.lookup.component, .lookup.is] == ["home", "not_searchable"] and (.capabilities | index("CAP_DAC_READ_SEARCH"))'
	}

	test_a_descriptor_and_a_request() {
		guest 'branchsnoop why -- cases udp-over-mtu; branchsnoop why -- cases ioctl-ctty'
		expect_out '^sendmsg\([0-9]+ <udp 127\.0\.0\.1[:0-9]*>, 1473 bytes\) = -EMSGSIZE'
		expect_out '^ioctl\([0-9]+ <.*>, TIOCSCTTY\) = -EPERM'
	}

	test_the_kernels_words() {
		guest_raw 'modprobe overlay' </dev/null
		ask '-- cases overlay-workdir' return '"EINVAL"'
		expect_explained '.message == "overlayfs: workdir and upperdir must reside under the same mount"'
		ask '-- vias mount-option' return '"EINVAL"'
		expect_explained '.message | test("^tmpfs: Unknown parameter .colour.$")'
		ask '-- vias verifier' return '"EINVAL"'
		expect_explained '.message | startswith("At program exit the register R0 has")'
	}
fi
