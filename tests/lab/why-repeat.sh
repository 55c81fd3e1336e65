# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands these
# Repeating a refused call: what is repeated, and that the program cannot tell.
# machines: no-pmu
# thorough machines: 6.1 default arm64

source "$ROOT/tests/lib/failures.sh"

readonly DECIDED='.outcomes[0].paths[0] | .decided_at.kind == "branch" and any(.chain[]; .function == "filename_create")'

check_unaware() {
	guest "branchsnoop why --json --pass-status -- unaware $1" </dev/null
	expect_status 7
	expect_err '^fine$'
	expect_jq ".[0] | .method == \"repeat\" and .repeats > 0 and ($DECIDED)"
}

test_the_program_cannot_tell() {
	each_failure check_unaware stray-signals lost-signals threads ${THOROUGH:+vfork seccomp job-control sleep late-sleep}
}

test_only_refusals_are_repeated() {
	guest 'branchsnoop why --json -- unaware close'
	expect_jq '.[0] | [.explained.syscall, .repeats, .certain, .outcomes[0].paths[0].decided_at.kind] == ["close", 0, false, "callee"]'
	expect_jq '.[0].next_command | test("^branchsnoop why --wide( --rerun 8)? -x EBADF syscall:close -- unaware close$")'
	guest 'branchsnoop why --json --repeat never -- mkdir /proc'
	expect_jq '.[0] | [.explained.errno, .repeats, .outcomes[0].paths[0].decided_at.kind] == ["EEXIST", 0, "callee"] and .method != "repeat"'
	[[ $GUEST_ARCH != x86_64 ]] || expect_jq '.[0].method == "none"'
}

test_the_command_goes_on_if_we_are_killed() {
	guest 'rm -f /tmp/stop /tmp/said
		branchsnoop why -- sh -c "touch /tmp/said; exec unaware again /tmp/stop >/tmp/said" >/dev/null 2>&1 &
		until test -e /tmp/said; do sleep 0.1; done
		sleep 0.3; kill -KILL $!; sleep 0.3; touch /tmp/stop
		until test -s /tmp/said || ! pgrep -x unaware >/dev/null; do sleep 0.1; done; cat /tmp/said'
	expect_out '^fine$'
}

test_a_running_process_is_followed_as_it_fails_again() {
	guest "unaware again >/dev/null & process=\$!
		branchsnoop why --json -p \$process 2>/tmp/progress &
		until grep -q 'followed to its end' /tmp/progress; do sleep 0.2; done
		grep TracerPid /proc/\$process/status >&2; kill -INT \$!; wait \$!; kill \$process; cat /tmp/progress >&2"
	expect_err '^TracerPid:\s+0$'
	expect_err 'looking into filename_create'
	expect_jq ".[0] | .method == \"recurrence\" and .repeats == 0 and ($DECIDED)"
}

test_a_running_process_repeats_only_if_told_to() {
	guest 'unaware again >/dev/null & branchsnoop why --json --repeat always -n 1 -p $!; grep TracerPid /proc/$!/status >&2; kill $!'
	expect_err '^TracerPid:\s+0$'
	expect_jq ".[0] | .method == \"repeat\" and ($DECIDED)"
}

test_a_functions_calls_are_retraced_past_a_pointer() {
	guest 'branchsnoop why --json map_create -- fail key-size 5'
	expect_jq '.[0] | .calls == 15 and .method == "repeat" and (.outcomes[1].paths |
		length == 1 and .[0].count == 5 and .[0].chain[-1].function == "array_map_alloc_check")'
}

if [[ ${THOROUGH:-} ]]; then
	test_a_command_may_trace_or_be_traced() {
		guest 'branchsnoop why --json --pass-status -- unaware tracer'
		expect_status 7
		expect_err 'traces its own tasks'
		expect_jq '.[0].explained.errno == "EEXIST"'
		guest 'strace -f -o /dev/null branchsnoop why --json --pass-status -- unaware threads'
		expect_status 7
		expect_err 'traced already'
	}

	test_a_held_process_does_not_wait_while_we_are_stopped() {
		guest 'rm -f /tmp/stop; unaware again /tmp/stop & process=$!
			branchsnoop why --repeat always -p $process >/dev/null 2>/tmp/progress &
			until grep -q Tracing /tmp/progress; do sleep 0.2; done
			kill -STOP $!; sleep 0.3; touch /tmp/stop; wait $process; kill -CONT $! 2>/dev/null; wait'
		expect_out '^fine$'
	}

	test_a_debug_register_that_is_taken_is_done_without() {
		[[ $GUEST_ARCH == x86_64 ]] || {
			skip_check "this guest has no perf"
			return
		}
		guest 'perf stat -a -e "mem:0x$(grep -w __x64_sys_getpgid /proc/kallsyms | cut -d " " -f 1):x" -o /dev/null -- branchsnoop why --json -- mkdir /proc'
		expect_jq ".[0] | $DECIDED"
	}

	# New kernels can preempt the program at a call's exit, and skip it for others meanwhile.
	test_no_failure_of_a_thread_is_lost_silently() {
		guest 'branchsnoop why --json --repeat never -x EEXIST -- unaware threads'
		expect_jq '.[0] | .failure_count == 400 or (.failure_count < 400 and .complete == false)'
	}

	test_a_set_user_id_program_keeps_its_rights() {
		guest 'install -m 4755 "$(command -v unaware)" /tmp/unaware &&
			branchsnoop why --json --pass-status --user nobody -- /tmp/unaware setuid'
		expect_status 7
		expect_jq ".[0] | $DECIDED"
	}
fi

if [[ ${THOROUGH:-} ]]; then
	test_each_failure_of_a_kind_gets_its_own_cause() {
		guest 'branchsnoop why --json -- sh -c "fail key-size; fail key-size; fail semaphores; fail poll-itself"'
		expect_jq '.[0] | .explained.syscall == "epoll_ctl"'
		guest 'branchsnoop why --json -x EACCES -- setpriv --reuid 65534 sh -c "cat /etc/shadow; cat /root/file"'
		expect_jq '.[0] | .explained.path == "/root/file" and all(.outcomes[0].paths[0].chain[]; .function != "may_open")'
	}
fi
