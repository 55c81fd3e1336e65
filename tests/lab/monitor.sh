# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2016 # the guest expands them
# machines: no-pmu
# thorough machines: 6.1 arm64
# `monitor`: its counts against the workloads' own, and what happens to a host in the course of weeks.
# shellcheck source=tests/lib/tracing.sh
source "$ROOT/tests/lib/tracing.sh"
# shellcheck source=tests/lib/metrics.sh
source "$ROOT/tests/lib/metrics.sh"

FAILURES=syscall_failures_total

test_counts_are_exact_whatever_the_names() {
	cat >"$SHARE/work" <<-'END'
		refused -n 300 key-size good-array soft-limit & refused -n 20 -p key-size no-such-call; wait
		refused -n 2 -N $'a"b\\\n\xff\e' socket-family
		refused -n 3 -N $'\x01' socket-family; refused -n 4 -N '\x01' socket-family
		group=/sys/fs/cgroup/$'x"} 1\xfe'
		mkdir -p "$group/in" && (echo 0 >"$group/in/cgroup.procs"; exec refused -n 5 socket-family)
		rmdir "$group/in" "$group"
		exit 7
	END
	guest 'branchsnoop monitor --pass-status -- bash work'
	expect_status 7
	expect_valid_metrics out
	expect_total 320 out $FAILURES '{syscall="bpf",errno="EINVAL",comm="refused",cgroup="/"}'
	expect_total 300 out $FAILURES 'syscall="prlimit64",errno="EINVAL"'
	expect_total 20 out $FAILURES 'syscall="99999",errno="ENOSYS"'
	expect_total 2 out $FAILURES 'EAFNOSUPPORT' 'comm="a\"b\\\\x0a\\xff\\x1b"'
	expect_total 7 out $FAILURES 'EAFNOSUPPORT' 'comm="\\x01"'
	expect_total 5 out $FAILURES 'EAFNOSUPPORT' 'cgroup="/x\"} 1\\xfe/in"'
	expect_total 0 out monitor_losses_total
}

[[ ${THOROUGH:-} ]] || return 0

test_filters_choose_the_failures() {
	local filter want
	afterwards 'rmdir /sys/fs/cgroup/chosen'
	guest 'mkdir /sys/fs/cgroup/chosen'
	echo 'taskset -c 0 refused -n 1 key-size; taskset -c 0 refused -n 2 -N other soft-limit
		echo 0 >/sys/fs/cgroup/chosen/cgroup.procs; taskset -c 1 refused -n 4 socket-family' >"$SHARE/work"
	while IFS='|' read -r filter want; do
		guest "branchsnoop monitor $filter -- bash work" </dev/null
		expect_status 0
		expect_total "$want" out $FAILURES
	done <<-'END'
		syscall:bpf 'syscall:prl*'|3
		-x EAFNOSUPPORT|4
		--comm other|2
		-x EINVAL,EAFNOSUPPORT -C 0|3
		-x EINVAL,EAFNOSUPPORT -G chosen|4
	END
	guest 'branchsnoop monitor syscall:nothing'
	expect_status 1
	expect_err 'no system call matches'
}

test_a_flood_of_names_is_capped_and_still_adds_up() {
	guest 'branchsnoop monitor --max-series 20 syscall:socket -- refused -u -n 40000 socket-family'
	expect_valid_metrics out
	expect_total 40000 out $FAILURES
	expect_total 39981 out $FAILURES '"(other)"'
	expect_eq "$(grep -c "^branchsnoop_$FAILURES" out)" 20
}

test_a_full_disk_a_clock_step_and_a_cpu_that_returns_lose_nothing() {
	afterwards 'umount -l /mnt'
	guest 'mount -t tmpfs -o size=64k none /mnt'
	start_tracer 'monitor --interval 200ms -o /mnt/m.prom syscall:socket'
	guest 'cat /dev/zero >/mnt/filler; refused -n 10 socket-family'
	wait_for 'No space left' err
	guest_raw 'cat /mnt/m.prom' >old.prom
	expect_valid_metrics old.prom
	guest_raw "date -s '-1 day'; $CPU_RETURNS; taskset -c 1 refused -n 5 socket-family; rm /mnt/filler"
	wait_in_guest 'grep -q "EAFNOSUPPORT.* 15$" /mnt/m.prom'
	guest_raw "date -s '+1 day'; refused socket-family"
	stop_tracer TERM
	expect_status 0
	refuse_err 'someone else'
	guest 'cat /mnt/m.prom'
	expect_total 16 out $FAILURES
	expect_total 0 out monitor_up
	(($(total out monitor_write_failures_total) > 0))
	guest 'stat -c "%n %a" /mnt/*; ls -A /mnt | wc -l'
	expect_eq "$(xargs <out)" '/mnt/m.prom 644 1'
}

test_a_restart_after_a_kill_shows_and_counts_from_zero() {
	start_tracer 'monitor --interval 200ms -o m.prom syscall:socket'
	guest_raw 'refused -n 10 socket-family'
	wait_for_total 10 "$SHARE/m.prom" $FAILURES
	stop_tracer KILL
	cp "$SHARE/m.prom" before.prom
	expect_valid_metrics before.prom
	guest 'branchsnoop monitor -o m.prom syscall:socket -- refused -n 3 socket-family'
	expect_total 3 "$SHARE/m.prom" $FAILURES
	[[ $(grep ^branchsnoop_monitor_start before.prom) != $(grep ^branchsnoop_monitor_start "$SHARE/m.prom") ]]
}

test_it_watches_the_whole_machine_but_itself_with_three_capabilities() {
	guest 'setpriv --bounding-set -all,+bpf,+perfmon,+syslog branchsnoop monitor -d 2 --comm branchsnoop'
	expect_status 0
	expect_total 0 out $FAILURES
}

test_a_second_monitor_on_one_file_is_noticed() {
	start_tracer 'monitor --interval 200ms -o /tmp/m.prom'
	guest_raw 'branchsnoop monitor -d 1 -o /tmp/m.prom'
	wait_for 'someone else has replaced' err
	stop_tracer TERM
}
