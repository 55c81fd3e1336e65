# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands these
# Live capture on arm64, which has no branch records in the lab.
# thorough machines: arm64 arm64-6.1 arm64-16k arm64-64k arm64-newest

# Prints those of the mechanisms that `doctor` finds to work.
working_mechanisms() {
	guest_raw 'branchsnoop doctor --json' </dev/null |
		jq -r --args '.checks[] | select(.ok).name | select(IN($ARGS.positional[]))' "$@"
}

test_doctor_says_what_works() {
	guest 'branchsnoop doctor'
	expect_status 1
	expect_out '^NO +pmu .*BRBE'
	expect_out '^ok +kprobe '
	expect_out '^Probes work'
	[[ $MACHINE != arm64-6.1 ]] || expect_out '^NO +fentry .*DIRECT_CALLS'
	refuse_err .
}

# A kprobe at the entry, or in this function that makes no frame, finds its caller only in x30.
test_each_mechanism_shows_the_caller() {
	local via targets=(array_map_alloc_check array_map_alloc_check+0x10)
	for via in $(working_mechanisms fentry fexit kprobe kretprobe k{,ret}probe.multi); do
		targets+=("$via:array_map_alloc_check")
	done
	((${#targets[@]} >= 4)) || fail "doctor finds too few mechanisms: ${targets[*]}"
	for via in "${targets[@]}"; do
		echo "by $via" >&2
		guest "branchsnoop trace --json --no-lines --source callchain $via -- bad-map 2"
		expect_hit_count 2
		expect_hits 'all(.branches[-2:] | map([.from.symbol, .to.symbol]) ==
			[["__sys_bpf", "map_create"], ["map_create", "array_map_alloc_check"]])'
		expect_no_tracer_code
	done
}

test_arguments_and_results_are_read() {
	guest 'branchsnoop trace --json -x EINVAL syscall:bpf -- bad-map 2'
	expect_hit_count 2
	guest 'branchsnoop trace --json --if "arg0 == 0" syscall:bpf -- bad-map 2'
	expect_hit_count 2
	guest 'branchsnoop trace --json --if "arg0 == 1" syscall:bpf -- bad-map 2'
	expect_hit_count 0
}

test_probes_give_each_conditional_and_indirect_target() {
	guest 'branchsnoop report --json --source probes --by cond array_map_alloc_check -- bad-map 3'
	expect_jq '.[0].rows | length > 1 and all([.taken, .not_taken] | sort == [0, 3])'
	guest 'branchsnoop report --json --by indirect map_create -- bad-map 3'
	expect_jq '.[0].rows | map([.to.symbol, .count]) == [["array_map_alloc_check", 3]]'
	guest 'branchsnoop top --source probes --by cond array_map_alloc_check -- bad-map 3'
	expect_out '^ +3 .*array_map_alloc_check\+0x'
}

# The word before each function is a pointer that ftrace follows.
test_no_probe_goes_on_the_data_after_a_function() {
	guest 'branchsnoop annotate --json --source probes array_map_alloc_check -- bad-map'
	expect_jq '.[0].functions[0].instructions | length > 20 and all(.text | startswith(".inst") | not)'
}

test_a_recording_is_read_on_the_host() {
	guest 'branchsnoop record -o hits.data array_map_alloc_check -- bad-map 3 &&
		branchsnoop record -o samples.data -F 49 -- dd if=/dev/urandom of=/dev/null bs=1M count=30'
	expect_status 0
	run "$BRANCHSNOOP" report --json -i "$SHARE/hits.data"
	expect_jq '.[0].rows | any(.from.symbol == "map_create" and .to.symbol == "array_map_alloc_check" and .count == 3)'
	run "$BRANCHSNOOP" report --json -i "$SHARE/samples.data"
	expect_jq '.[0].rows | any(.to.symbol == "get_random_bytes_user")'
}

test_a_uprobe_is_hit() {
	guest 'branchsnoop trace --json "uprobe:$(command -v known-path):visit" -- known-path 3'
	expect_hit_count 3
}

# expect_chain_to_end_in FUNCTION
expect_chain_to_end_in() {
	expect_jq ".[0].outcomes[0].paths[0] | (.chain[-1].function | startswith(\"$1\")) and
		(.decided_at.kind | IN(\"branch\", \"select\"))"
}

test_why_repeats_a_call_down_to_its_check() {
	guest 'branchsnoop why --json -- fail soft-limit'
	expect_chain_to_end_in do_prlimit
	# This one takes references on its way, by exclusive loops where the CPU has no atomics.
	guest 'branchsnoop why --json -- fail write-to-folder'
	expect_chain_to_end_in may_open
}

# A module may be too far from the kernel for direct calls, and then goes through veneers.
test_why_goes_through_a_module() {
	guest 'modprobe overlay && branchsnoop why --json -- mount -t overlay -o redirect_dir=x x /mnt'
	expect_jq '.[0].outcomes[0].paths[0] | (.chain | map(.function) | any(startswith("ovl_"))) and
		(.decided_at.kind | IN("branch", "select"))'
}

test_why_waits_for_a_failure_in_a_cgroup_and_leaves_the_others_alone() {
	afterwards 'touch enough; sleep 1; rmdir /sys/fs/cgroup/failing; rm enough'
	# perf knows no cgroup until some controller has been switched on, as systemd does at boot.
	guest_raw 'echo +pids >/sys/fs/cgroup/cgroup.subtree_control; mkdir /sys/fs/cgroup/failing
		echo $$ >/sys/fs/cgroup/failing/cgroup.procs
		exec refused -e enough -s 20000 key-size' >/dev/null 2>&1 </dev/null &
	wait_in_guest 'grep -qs . /sys/fs/cgroup/failing/cgroup.procs'
	guest_raw 'strace -o calls -e trace=perf_event_open sh -c "echo \$\$ >/tmp/tracer.pid
		exec branchsnoop why --json -p $(</sys/fs/cgroup/failing/cgroup.procs) syscall:bpf"' >out 2>err </dev/null &
	# shellcheck disable=SC2034 # stop_tracer reads it
	tracer=$!
	wait_for 'followed to its end' err
	stop_tracer
	expect_chain_to_end_in array_map_alloc_check
	guest 'grep PERF_TYPE_BREAKPOINT calls'
	expect_out PERF_FLAG_PID_CGROUP
	refuse_out '\}, -1, '
}

test_block_probes_explain_a_function() {
	guest 'branchsnoop why --json --wide -x EINVAL ksys_mmap_pgoff -- fail map-flags 3'
	expect_jq '.[0].outcomes[0].paths[0] | [.chain[].function, .decided_at.callee // empty][:2] ==
		["ksys_mmap_pgoff", "vm_mmap_pgoff"]'
	# With kprobe.multi, the callees are logged too.
	[[ $MACHINE != arm64-newest ]] || expect_jq '.[0].outcomes[0].paths[0] |
		[.chain[].function, .decided_at.callee // empty] | index("do_mmap") != null'
}

# The first check is in a function without a frame, and the second is a cbz.
test_monitor_credits_calls_to_their_checks() {
	local case
	afterwards 'touch enough; kill -KILL $(</tmp/tracer.pid) 2>/dev/null; true'
	for case in key-size no-entries; do
		rm -f "$SHARE"/{enough,m.prom}
		start_tracer 'monitor --interval 300ms -o m.prom syscall:bpf'
		guest_raw "refused -e enough -s 20000 $case" >/dev/null 2>&1 </dev/null &
		wait_for '^branchsnoop_check_failures_total.*"array_map_alloc_check".* [1-9]' "$SHARE/m.prom"
		touch "$SHARE/enough"
		wait $! || true
		stop_tracer TERM
	done
}

if [[ $MACHINE == arm64-6.1 ]]; then
	test_netlink_is_watched_without_fentry() {
		guest 'branchsnoop why --json -- vias route'
		expect_jq '.[0].explained | [.via, .message] == ["netlink", "Invalid prefix length"]'
		expect_chain_to_end_in rtm_to_fib_config
		guest 'branchsnoop why --json -- vias dump'
		expect_jq '.[0].explained | .via == "netlink" and .request == "RTM_GETADDR"'
	}

	test_sockets_are_watched_without_fentry() {
		guest 'branchsnoop why --json -- traffic unread'
		expect_jq '.[0].explained | [.via, .errno] == ["socket_error", "ECONNRESET"]'
		guest 'branchsnoop why drops --json -- traffic overflow 5'
		expect_jq '[.[0].outcomes[] | [.reason, .count]] == [["SOCKET_RCVBUFF", 5]]'
	}
fi

# A kprobe is a debug exception here, so these are what its own handling runs.
test_probes_on_locks_and_on_debug_exceptions_do_not_hang() {
	local via
	for via in $(working_mechanisms fentry kprobe); do
		guest "branchsnoop report --json --buffer 256K -n 2000 $via:{'*spin_*lock*','*break*','*step*','*brk*'} -- busy"
		expect_status 0
		expect_jq '.[0].samples > 0'
	done
}
