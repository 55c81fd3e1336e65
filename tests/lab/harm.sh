# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2154 # start_tracer sets $tracer
# shellcheck disable=SC2016 # the guest expands these
# Nothing hangs the machine, and no probe outstays its time.
# machines: unmitigated
# thorough machines: default 6.1

LOCKS='_raw_spin_lock _raw_spin_unlock_irqrestore _raw_spin_lock_irqsave%return'

test_probes_on_spinlocks_do_not_hang() {
	guest "branchsnoop report --json --buffer 256K -n 2000 '_raw_spin_*' -- busy"
	expect_status 0
	expect_jq '.[0].samples > 0'
}

test_two_copies_on_spinlocks_do_not_hang_each_other() {
	start_tracer "report --json --source callchain --buffer 64K --comm busy $LOCKS"
	guest_raw "branchsnoop report --json --source callchain --buffer 64K $LOCKS -- sh -c 'busy 10 & busy 10; wait'" >second
	stop_tracer
	expect_jq '.[0].samples > 0'
	expect_jq '.[0].samples > 0' second
}

# Each hit reads its CPU's event and copies its record. Once it has started, `calls` does neither.
test_our_own_calls_of_a_target_are_neither_hits_nor_lost() {
	guest 'branchsnoop trace --json fentry:{do_getpgid,perf_event_read_local,copy_from_kernel_nofault} -- calls -n 20 -s 2000'
	expect_hits 'map(.target) | .[index("do_getpgid"):] == [range(20) | "do_getpgid"]'
	expect_jq '.[-1].lost == 0'
}

test_what_kprobe_multi_itself_calls_is_not_armed_by_it() {
	guest 'branchsnoop trace kprobe.multi:copy_from_kernel_nofault -- true'
	expect_status 1
	expect_err 'could recurse|without CONFIG_FPROBE'
}

# start_stalled 'ARGUMENTS': branchsnoop writes to a pipe that nobody reads.
start_stalled() {
	rm -f err
	guest_raw "rm -f /tmp/pipe; mkfifo /tmp/pipe; exec 3<>/tmp/pipe; echo \$\$ >/tmp/tracer.pid
		exec branchsnoop $1 >&3" 2>err </dev/null &
	tracer=$!
	wait_for '^Tracing' err
	guest_raw 'calls -n 300'
	wait_in_guest 'grep -q pipe_w /proc/$(</tmp/tracer.pid)/wchan'
}

test_the_deadline_holds_while_the_output_is_stalled() {
	start_stalled 'trace --json -d 5 fentry:do_getpgid'
	wait_in_guest "! $IS_HOOKED" 15
	stop_tracer KILL
}

test_the_first_sigterm_ends_a_stalled_run() {
	start_stalled 'trace --json fentry:do_getpgid'
	signal_tracer TERM
	wait_in_guest "! $IS_HOOKED" 10
	wait_in_guest '! test -e /proc/$(</tmp/tracer.pid)' 30
	expect_err 'nothing was reading it'
}

test_a_hot_breakpoint_is_braked_while_the_output_is_stalled() {
	start_stalled 'trace --json --breakpoint-rate 100 do_getpgid'
	guest_raw 'calls -n 3000'
	wait_for 'moving from its breakpoint to fentry' err
	expect_eq "$(guest_raw free-registers)" 4 'the free debug registers'
	stop_tracer KILL
}

# in_a_job 'ARGUMENTS': like start_tracer, but as a shell's job, which Ctrl-Z can stop.
in_a_job() {
	rm -f out err
	guest_raw "set -m; branchsnoop $1 & echo \$! >/tmp/tracer.pid; wait -f \$!" >out 2>err </dev/null &
	tracer=$!
	wait_for '^Tracing' err
}

IS_STOPPED='grep -q "^State:.T" /proc/$(</tmp/tracer.pid)/status'

test_ctrl_z_takes_the_probes_off_and_fg_puts_them_back() {
	in_a_job 'trace --json fentry:do_getpgid breakpoint:find_task_by_vpid'
	guest_raw 'calls -N before'
	signal_tracer TSTP
	wait_in_guest "$IS_STOPPED"
	guest_raw "! $IS_HOOKED && calls -N between" || fail 'a suspended run has hooks'
	expect_eq "$(guest_raw free-registers)" 4 'the free debug registers'
	signal_tracer CONT
	wait_for 'were off while' err
	guest_raw 'calls -N after'
	stop_tracer
	expect_hits 'map(select(.target == "do_getpgid" and .comm != "bash") | .comm) == ["before", "after"]'
	expect_jq '.[-1] | .complete == false and .blind_ns > 0'
	expect_err 'every probe was blind for up to'
}

test_a_stop_that_cannot_be_caught_disarms_why_and_still_stops_it() {
	in_a_job 'why -d 600 -p 1'
	signal_tracer STOP
	wait_in_guest "! $IS_HOOKED && $IS_STOPPED" 60
	stop_tracer KILL
}

test_the_deadline_holds_while_we_are_stopped() {
	in_a_job 'trace --json -d 2 fentry:do_getpgid'
	signal_tracer STOP
	wait_in_guest "! $IS_HOOKED && $IS_STOPPED" 15
	signal_tracer CONT
	wait "$tracer"
	expect_jq '.[-1].kind == "summary"'
}

test_nothing_is_attached_to_ftrace_while_it_is_off() {
	afterwards 'echo 1 >/proc/sys/kernel/ftrace_enabled'
	switch_ftrace_off || return 0
	guest 'branchsnoop why --json --wide -- mkdir /proc'
	expect_err 'kernel.ftrace_enabled is 0'
	expect_jq '.[0] | .explained.syscall == "mkdir" and .complete == false'
	guest 'echo 1 >/proc/sys/kernel/ftrace_enabled; branchsnoop trace --json kprobe:do_getpgid -- calls -n 3'
	expect_hit_count 3
	expect_a_clean_kernel_log
}

test_a_debug_register_is_left_unless_all_are_asked_for() {
	guest 'branchsnoop trace -o /dev/null vfs_{unlink,mkdir,rmdir,rename} -- free-registers'
	expect_out '^1$'
	guest 'branchsnoop trace -o /dev/null breakpoint:vfs_{unlink,mkdir,rmdir,rename} -- free-registers'
	expect_out '^0$'
}

test_a_live_run_replaces_a_file_only_when_it_is_whole() {
	echo old >"$SHARE/hits"
	start_tracer 'trace --json -o hits fentry:do_getpgid'
	stop_tracer KILL
	expect_eq "$(<"$SHARE/hits")" old
	start_tracer 'trace --json -o new fentry:do_getpgid'
	guest_raw calls
	wait_for '"hit"' "$SHARE/new"
	stop_tracer
}
