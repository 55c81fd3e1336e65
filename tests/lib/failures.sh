# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Real failures, made by tests/programs/fail.c, and where the kernel's source decides each.

# The lines were read in the source of this release. In any other, only the files are compared.
readonly LINES_ARE_FROM=6.12.122

# Case, function, error, kind of decision, whether its jump is taken, and the condition's place.
# shellcheck disable=SC2034 # the tests read them
readonly SUBTLE_FAILURES='
value-size       array_map_alloc_check     E2BIG         select  null   kernel/bpf/arraymap.c:77
max-segment      do_tcp_setsockopt         EINVAL        branch  true   net/ipv4/tcp.c:3736
map-flags        do_mmap                   EINVAL        branch  true   mm/mmap.c:441
sample-freq      __do_sys_perf_event_open  EINVAL        branch  false  kernel/events/core.c:12927' PLAIN_FAILURES='
key-size         array_map_alloc_check     EINVAL        branch  true   kernel/bpf/arraymap.c:58
socket-family    __sock_create             EAFNOSUPPORT  branch  true   net/socket.c:1498
soft-limit       do_prlimit                EINVAL        branch  true   kernel/sys.c:1478
priority         __sched_setscheduler      EINVAL        branch  true   kernel/sched/syscalls.c:533
signal-stack     do_sigaltstack            ENOMEM        branch  true   kernel/signal.c:4324
poll-itself      do_epoll_ctl              EINVAL        branch  true   fs/eventpoll.c:2526
semaphores       newary                    EINVAL        branch  true   ipc/sem.c:540
write-to-folder  may_open                  EISDIR        branch  true   fs/namei.c:3405'

# each_failure FUNCTION ROWS: calls it with each row's words.
each_failure() {
	local row
	while read -ra row <&3; do
		((${#row[@]} == 0)) || "$1" "${row[@]}"
	done 3<<<"$2"
}

# expect_decision FUNCTION ERROR KIND TAKEN FILE:LINE: of the commonest path with that error.
expect_decision() {
	local exact=true
	[[ $(guest_raw 'uname -r' </dev/null) == "$LINES_ARE_FROM"[+-]* ]] || exact=false
	expect_jq ".[0].outcomes[] | select(.errno == \"$2\") | .paths[0] |
		(.chain[-1].function | startswith(\"$1\")) and .decided_at.kind == \"$3\" and
		(.decided_at | (.operand_from // .from) as \$at | \$at.file == \"${5%:*}\" and
			(($exact | not) or (\$at.line == ${5#*:} and .taken == $4)))"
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
