# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands these
# How a run ends, and what it says when things go wrong. The runner checks that nothing stays loaded.
# machines: default

test_sigterm_gives_a_summary_and_ends_the_command() {
	start_tracer 'trace --json syscall:getpgid -- calls -n 0 -s 100000 -N victim'
	wait_for '"hit"' out
	stop_tracer TERM
	expect_status 0
	expect_jq '.[-1] | .kind == "summary" and .hits > 0'
	expect_err '^[0-9]+ hits?, 0 lost'
	guest 'grep -l victim /proc/[0-9]*/comm'
	refuse_out .
}

test_sigkill_leaves_nothing_attached() {
	start_tracer 'trace kprobe:do_getpgid syscall:getpgid%return'
	stop_tracer KILL
	guest 'cat /sys/kernel/debug/kprobes/list'
	refuse_out do_getpgid
}

test_a_closed_pipe_ends_the_run() {
	guest 'set -o pipefail; branchsnoop trace syscall:getpgid -- calls -n 0 -s 1000 | head -n 2'
	expect_status 0
	expect_out 'calls [0-9]+  cpu [01]  syscall:getpgid  \([0-9]+ of 32 entries, via breakpoint\)'
	expect_err 'hits?, 0 lost'
}

test_a_full_ring_counts_what_it_drops() {
	start_tracer 'trace --json --buffer 64K --comm calls syscall:getpgid'
	signal_tracer STOP
	guest_raw 'calls -n 1000'
	signal_tracer CONT
	stop_tracer
	expect_jq '.[-1] | .lost > 0 and .hits + .lost == 1000'
	expect_hits 'all(.delivered == 32)'
	expect_err 'raise --buffer'
}

test_a_returning_cpu_is_distrusted_and_then_reopened() {
	start_tracer 'trace --json fentry:syscall:getpgid'
	guest_raw 'taskset -c 1 calls -N before'
	signal_tracer STOP
	guest_raw 'echo 0 >/sys/devices/system/cpu/cpu1/online; echo 1 >/sys/devices/system/cpu/cpu1/online
		taskset -c 1 calls -n 3 -N between'
	signal_tracer CONT
	wait_for 'CPU 1 is recording' err
	guest_raw 'taskset -c 1 calls -n 3 -N after'
	stop_tracer
	expect_hits 'map(select(.comm == "between") | .branches | length) == [0, 0, 0]'
	expect_hits 'map(select(.comm == "after")) | length == 3 and any(.branches != [])'
	expect_jq '.[-1].untrusted == 3'
}

test_a_command_that_cannot_start_is_a_failure() {
	guest 'branchsnoop trace vfs_read -- no-such-program'
	expect_status 1
	expect_err "cannot run 'no-such-program'"
}

test_hidden_addresses_are_explained() {
	guest 'echo 2 >/proc/sys/kernel/kptr_restrict; branchsnoop trace vfs_read -- true
		status=$?; echo 0 >/proc/sys/kernel/kptr_restrict; exit $status'
	expect_status 1
	expect_err kptr_restrict
	refuse_out .
}
