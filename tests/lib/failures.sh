# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Real failures, made by tests/programs/fail.c, and where the kernel's source decides each.

# shellcheck disable=SC2034 # the tests read them
readonly SUBTLE_FAILURES=(value-size max-segment map-flags sample-freq) PLAIN_FAILURES=(key-size
	socket-family soft-limit priority signal-stack poll-itself semaphores write-to-folder)

# Whether a condition became a taken jump, an untaken one or a select is up to the compiler. That
# was read in the code of these releases.
readonly DISASSEMBLED=(6.12.122+deb12 7.3.8+deb13)

# Case, error, function (the first that the kernel has), and the decision in each of those releases.
readonly FAILURES='
value-size       E2BIG         array_map_alloc_check           select   taken
max-segment      EINVAL        do_tcp_setsockopt               taken    taken
map-flags        EINVAL        do_mmap                         taken    taken
sample-freq      EINVAL        __do_sys_perf_event_open,__se_sys_perf_event_open untaken  untaken
key-size         EINVAL        array_map_alloc_check           taken    taken
socket-family    EAFNOSUPPORT  __sock_create                   taken    taken
soft-limit       EINVAL        do_prlimit                      taken    taken
priority         EINVAL        __sched_setscheduler            taken    taken
signal-stack     ENOMEM        do_sigaltstack                  taken    taken
poll-itself      EINVAL        do_epoll_ctl_file,do_epoll_ctl  taken    taken
semaphores       EINVAL        newary                          taken    taken
write-to-folder  EISDIR        may_open                        taken    taken
empty-name       ENOENT        do_getname,getname_flags        untaken  untaken
mount            EINVAL        fs_param_is_u32                 taken    taken'

# The file, and what `source_line` needs to find the condition in it, separated by " ... ".
declare -rA CONDITIONS=(
	[value-size]='kernel/bpf/arraymap.c ... round_up\(attr->value_size, 8\) > PCPU_MIN_UNIT_SIZE'
	[max-segment]='net/ipv4/tcp.c ... val < TCP_MIN_MSS'
	[map-flags]='mm/mmap.c ... switch \(flags & MAP_TYPE\) ... switch \(flags & MAP_TYPE\)'
	[sample-freq]='kernel/events/core.c ... attr.sample_freq > sysctl_perf_event_sample_rate'
	[key-size]='kernel/bpf/arraymap.c ... attr->key_size != 4'
	[socket-family]='net/socket.c ... ^int __sock_create ... family >= NPROTO'
	[soft-limit]='kernel/sys.c ... new_rlim->rlim_cur > new_rlim->rlim_max'
	[priority]='kernel/sched/syscalls.c ... attr->sched_priority > MAX_RT_PRIO'
	[signal-stack]='kernel/signal.c ... ss_size < min_ss_size'
	[poll-itself]='fs/eventpoll.c ... ^int do_epoll_ctl ... == .*\|\| !is_file_epoll'
	[semaphores]='ipc/sem.c ... ^static int newary ... if \(!nsems\)'
	[write-to-folder]='fs/namei.c ... ^static int may_open ... case S_IFDIR ... acc_mode & MAY_WRITE'
	[empty-name]='fs/namei.c ... The empty path is special ... !\(flags & LOOKUP_EMPTY\)'
	[mount]='fs/fs_parser.c ... ^int fs_param_is_u32 ... kstrtouint\('
)

# each_failure FUNCTION CASE...: goes on after a case that fails, so that one run shows them all.
each_failure() {
	local case failed=()
	need_release
	for case in "${@:2}"; do
		"$1" "$case" &
		wait $! || failed+=("$case")
	done
	rm -f out err
	((${#failed[@]} == 0)) || fail "these cases failed: ${failed[*]}"
}

# look_up_failure CASE: sets $error, $function and $form, which is empty for another release.
look_up_failure() {
	local row i
	need_release
	read -ra row < <(grep "^$1 " <<<"$FAILURES")
	error=${row[1]} function=${row[2]} form=
	if [[ $function == *,* ]]; then
		function=$(guest_raw "for name in ${function//,/ }; do
			grep -owm1 \$name /proc/kallsyms && break; done" </dev/null)
	fi
	for i in "${!DISASSEMBLED[@]}"; do
		[[ $RELEASE != "${DISASSEMBLED[i]}"-*amd64 ]] || form=${row[i + 3]}
	done
}

# expect_decision CASE: of the commonest path with its error.
expect_decision() {
	local error function form place line path
	look_up_failure "$1"
	mapfile -t place <<<"${CONDITIONS[$1]// ... /$'\n'}"
	line=$(source_line "${place[@]}")
	path=".[0].outcomes[] | select(.errno == \"$error\") | .paths[0]"
	expect_jq "$path | .chain[-1].function | startswith(\"$function\")"
	expect_jq "$path.decided_at | .operand_from // .from | [.file, .line] == [\"${place[0]}\", $line]"
	case $form in
	select) expect_jq "$path.decided_at | [.kind, .taken] == [\"select\", null]" ;;
	taken) expect_jq "$path.decided_at | [.kind, .taken] == [\"branch\", true]" ;;
	untaken) expect_jq "$path.decided_at | [.kind, .taken] == [\"branch\", false]" ;;
	*)
		expect_jq "$path.decided_at.kind | IN(\"branch\", \"select\")"
		[[ $GUEST_ARCH != x86_64 ]] ||
			skip_check "which way each jump goes is known only for Linux ${DISASSEMBLED[*]}, not $RELEASE"
		;;
	esac
}

# A timer interrupt in the wrong place wipes the records, and one call is all there is to go by.
# why_until_decided 'ARGUMENTS'
why_until_decided() {
	local try
	for try in 1 2 3; do
		guest "branchsnoop why --json $1" </dev/null
		expect_status 0
		jq -e '.next_command' out >/dev/null || return 0
		echo "try $try was undecided" >&2
	done
}
