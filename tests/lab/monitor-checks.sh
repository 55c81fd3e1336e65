# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2016 # the guest expands them
# machines: no-pmu
# thorough machines: debug arm64
# The checks that `monitor` names, against the kernel's source and the workloads' own counts.
# shellcheck source=tests/lib/tracing.sh
source "$ROOT/tests/lib/tracing.sh"
# shellcheck source=tests/lib/metrics.sh
source "$ROOT/tests/lib/metrics.sh"
# shellcheck source=tests/lib/failures.sh
source "$ROOT/tests/lib/failures.sh"

CHECKS=check_failures_total

start_monitor() {
	METRICS=$SHARE/m.prom
	rm -f "$METRICS"
	afterwards 'touch enough; kill -KILL $(</tmp/tracer.pid) 2>/dev/null; true'
	start_tracer "monitor --interval 300ms -o m.prom $*"
}

# teach LINES 'SHELL LINE': runs that until the file `enough` exists, which it does once the monitor
# has announced so many checks.
teach() {
	local tries
	rm -f "$SHARE/enough"
	guest_raw "$2" >/dev/null 2>&1 </dev/null &
	for ((tries = 0; tries < 240 && $(wc -l <out) < $1; tries++)); do sleep 0.5; done
	touch "$SHARE/enough"
	wait $! || true
	(($(wc -l <out) >= $1)) || fail "only $(wc -l <out) of $1 checks were found: $(cat "$METRICS")"
}

test_two_causes_of_one_error_get_their_own_calls_and_no_others() {
	local array='kernel/bpf/arraymap.c'
	start_monitor syscall:bpf
	teach 2 'refused -e enough -s 20000 key-size good-array bpf-command'
	guest_raw 'refused -N judge -n 30 key-size good-array; refused -N judge -p -n 7 bpf-command
		refused -N judge no-entries' >/dev/null
	stop_tracer TERM
	expect_status 0
	expect_valid_metrics "$METRICS"
	expect_total 38 "$METRICS" syscall_failures_total judge
	expect_total 37 "$METRICS" $CHECKS judge
	expect_total 30 "$METRICS" $CHECKS judge \
		"function=\"array_map_alloc_check\",file=\"$array\",line=\"$(source_line $array 'attr->key_size != 4')\""
	expect_total 7 "$METRICS" $CHECKS judge 'function="__sys_bpf"'
	expect_jq 'any(.[]; [.syscall, .errno, .chain[-1]] == ["bpf", "EINVAL", "array_map_alloc_check"])'
	"$ROOT/tests/lib/validate.py" monitor out
}

[[ ${THOROUGH:-} ]] || return 0

# shellcheck disable=SC2034 # look_up_failure sets them
expect_found() {
	local error function form place
	look_up_failure "$1"
	mapfile -t place <<<"${CONDITIONS[$1]// ... /$'\n'}"
	start_monitor "--comm fail -x $error"
	teach 1 "until [[ -e enough ]]; do fail $1; done"
	stop_tracer TERM
	expect_jq ".[0] | [.errno, .file, .line] == [\"$error\", \"${place[0]}\", $(source_line "${place[@]}")]"
}

test_known_failures_of_short_lived_programs() {
	each_failure expect_found "${SUBTLE_FAILURES[@]}"
}

test_more_known_failures() {
	each_failure expect_found priority signal-stack poll-itself semaphores write-to-folder
}

# The search of a folder in /proc passes entries that do not match on its way to one that does.
test_a_search_that_ends_well_is_not_credited_with_a_later_failure() {
	start_monitor -x ENOENT --comm searcher
	teach 1 'until [[ -e enough ]]; do refused -N searcher -n 50 -s 20000 /proc/zzz/x; done'
	guest_raw 'echo 2 >/proc/sys/vm/drop_caches
		mkdir /sys/fs/cgroup/{found,missing}
		(echo 0 >/sys/fs/cgroup/found/cgroup.procs
			refused -N searcher /proc/{bus,driver,fs,irq,sysvipc,tty}/../../dev/missing)
		(echo 0 >/sys/fs/cgroup/missing/cgroup.procs; refused -N searcher -n 5 /proc/zzz/x)
		rmdir /sys/fs/cgroup/{found,missing}' >/dev/null
	stop_tracer TERM
	expect_total 6 "$METRICS" syscall_failures_total '"/found"'
	expect_total 0 "$METRICS" $CHECKS '"/found"' proc_lookup_de
	expect_total 5 "$METRICS" $CHECKS '"/missing"' proc_lookup_de
}

test_a_hot_probe_comes_off_and_goes_back_and_the_count_stays_exact() {
	start_monitor --budget 100 syscall:prlimit64
	teach 1 'refused -e enough -s 100000 soft-limit'
	guest_raw 'refused -N flood -n 50000 soft-limit' >/dev/null
	wait_for 'to keep to the budget' err
	wait_for_total 1 "$METRICS" monitor_probes_taken_off_total
	wait_for_total 1 "$METRICS" monitor_probes
	stop_tracer TERM
	expect_total 50000 "$METRICS" syscall_failures_total flood
	(($(total "$METRICS" $CHECKS flood) < 50000))
}

test_a_stopped_monitor_takes_its_probes_off_and_goes_on_counting() {
	start_monitor syscall:prlimit64
	teach 1 'refused -e enough -s 20000 soft-limit'
	signal_tracer STOP
	wait_in_guest '! grep -q . /sys/kernel/debug/kprobes/list && grep -q "^State:.T" /proc/$(</tmp/tracer.pid)/status'
	guest_raw 'refused -N meanwhile -n 9 soft-limit' >/dev/null
	signal_tracer CONT
	wait_in_guest 'grep -q . /sys/kernel/debug/kprobes/list'
	wait_for_total 9 "$METRICS" syscall_failures_total meanwhile
	stop_tracer KILL
	wait_in_guest '! grep -q . /sys/kernel/debug/kprobes/list'
}

test_a_check_is_found_again_after_its_module_and_a_cpu_have_returned() {
	guest 'modprobe vsock'
	expect_status 0
	start_monitor syscall:listen
	teach 1 'refused -e enough -p -s 20000 vsock-listen'
	guest_raw "rmmod vsock && modprobe dummy && modprobe vsock && $CPU_RETURNS"
	rm "$SHARE/enough"
	guest_raw 'taskset -c 1 refused -N later -e enough -p -s 20000 vsock-listen' >/dev/null &
	wait_for_total 1 "$METRICS" $CHECKS later 'file="net/vmw_vsock/'
	touch "$SHARE/enough"
	wait $!
	stop_tracer TERM
	expect_jq 'all(.chain | index("vsock_listen"))'
	guest 'rmmod vsock dummy'
	expect_a_clean_kernel_log
}

test_the_capabilities_of_the_unit_are_enough_and_needed() {
	local set
	set=$(sed -n 's/^CapabilityBoundingSet=//p' "$ROOT/tools/packaging/branchsnoop-monitor.service")
	set=$(tr -d ' ' <<<"${set//CAP_/,+}" | tr '[:upper:]' '[:lower:]')
	guest_raw "echo \$\$ >/tmp/tracer.pid; BRANCHSNOOP_CACHE= exec setpriv --bounding-set -all$set branchsnoop monitor -o m.prom syscall:prlimit64" >out 2>err &
	tracer=$! METRICS=$SHARE/m.prom
	teach 1 'setpriv --reuid 65534 refused -e enough -s 20000 soft-limit'
	stop_tracer TERM
	guest "setpriv --bounding-set -all${set/,+sys_admin/} branchsnoop monitor -- refused -n 200 -s 20000 soft-limit"
	expect_err 'counted but not explained.*CAP_SYS_ADMIN'
	expect_total 200 out syscall_failures_total prlimit64
}

test_drops() {
	guest 'branchsnoop monitor drops -- traffic connect ::1 7'
	expect_status 0
	expect_valid_metrics out
	expect_total 7 out packet_drops_total 'reason="NO_SOCKET"' \
		"function=\"tcp_v6_rcv\",file=\"net/ipv6/tcp_ipv6.c\",line=\"$(source_line net/ipv6/tcp_ipv6.c ' tcp_v6_rcv\(' 'if \(!sk\)')\""
	expect_err '^\{"kind":"explanation".*"reason":"NO_SOCKET"'
}

test_drops_are_still_counted_after_a_module_has_come() {
	start_monitor drops
	guest_raw 'traffic send 5; modprobe dummy'
	wait_in_guest 'grep -Eq "^branchsnoop_monitor_blind.* [0-9.]*[1-9]" m.prom'
	guest_raw 'traffic send 6'
	stop_tracer TERM
	expect_total 11 "$METRICS" packet_drops_total NO_SOCKET
	guest 'rmmod dummy'
}
