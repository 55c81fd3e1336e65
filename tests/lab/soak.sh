# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2154 # start_tracer sets $tracer
# shellcheck disable=SC2016 # the guest expands these
# Seeded, random targets and mechanisms on two busy CPUs, while CPUs, modules and signals come and
# go. A kernel warning ends the guest, and a hang passes the lab's time limit; both fail the test.
# machines: unmitigated
# thorough machines: default 6.1 arm64

SOAK_SECONDS=${SOAK_SECONDS:-60}
SOAK_SEED=${SOAK_SEED:-1}
WITNESS_CALLS=200
WITNESSED=do_getpgid
[[ $MACHINE != arm64* ]] || WITNESSED=__arm64_sys_getpgid
MODULES=(dummy ifb veth)

# Subshells reseed $RANDOM, so each choice is made here and left in $choice.
choose() {
	choice=${*:RANDOM % $# + 1:1}
}

# Writes a line for each function: its name, then the mechanisms that `list` offers.
list_functions() {
	guest_raw "modprobe -a ${MODULES[*]}; branchsnoop list --json" |
		jq -r '.targets[] | select(.kind == "function") | [.name] + .mechanisms | join(" ")' >functions
	mapfile -t functions <functions
	((${#functions[@]} > 10000)) || fail "list offers only ${#functions[@]} functions"
	# Most functions never run, so those that are likely to get a share of their own.
	mapfile -t hot_functions < <(grep -E \
		'^_*(raw_|mutex_|rcu_|kmem_|kfree|kmalloc|sched|irq|hrtimer|tick_|vfs_|udp_|bpf_|perf_|ftrace_|cpu|dummy_|ifb_)' functions)
}

add_target() {
	local name mechanisms number=$((RANDOM << 15 | RANDOM))
	if ((RANDOM % 2)); then
		read -r name mechanisms <<<"${functions[number % ${#functions[@]}]}"
	else
		read -r name mechanisms <<<"${hot_functions[number % ${#hot_functions[@]}]}"
	fi
	# shellcheck disable=SC2086 # several words
	choose bare bare glob $mechanisms
	case $choice in
	bare) targets+=" $name" ;;
	glob) targets+=" '${name:0:12}*'" ;;
	breakpoint) ((breakpoints++ >= 2)) || targets+=" breakpoint:$name" ;;
	*) targets+=" $choice:$name" ;;
	esac
}

choose_targets() {
	local count breakpoints=0
	targets=
	for ((count = 1 + RANDOM % 6; count > 0; count--)); do
		add_target
	done
}

disturb() {
	choose cpu module stop ctrl-z rival
	disturbances+=" $choice"
	case $choice in
	cpu) guest_raw "$CPU_RETURNS" ;;
	module)
		choose "${MODULES[@]}"
		guest_raw "rmmod $choice; modprobe $choice" 2>/dev/null
		;;
	stop) guest_raw 'kill -STOP $(</tmp/tracer.pid); sleep 0.3; kill -CONT $(</tmp/tracer.pid)' ;;
	ctrl-z) guest_raw 'kill -TSTP $(</tmp/tracer.pid); sleep 1; kill -CONT $(</tmp/tracer.pid)' ;;
	rival) guest_raw "branchsnoop report --buffer 64K -d 1 $targets" &>rival || (($? == 1)) ;;
	esac </dev/null
}

# The witness's calls are all hits, or else covered by what the summary admits to.
expect_sums_to_agree() {
	expect_jq "(map(select(.kind == \"hit\")) | length) == .[-1].hits"
	expect_jq "(map(select(.comm == \"witness\" and .target == \"$WITNESSED\")) | length) as \$seen |
		.[-1] | \$seen <= $WITNESS_CALLS and (.complete == false or \$seen == $WITNESS_CALLS) and
		(.blind_ns > 0 or \$seen + .lost + .missed >= $WITNESS_CALLS)"
}

expect_nothing_attached() {
	guest "${GUEST_BUILD@Q}/tests/lib/bpf-leftovers && free-registers &&
		cat /sys/kernel/tracing/enabled_functions /sys/kernel/debug/kprobes/list"
	expect_eq "$status $(<out)" '0 4' 'what is left'
}

trace_round() {
	local witness options count disturbances=
	choose {fentry:,kprobe:,kprobe.multi:,}"$WITNESSED"
	witness=$choice
	choose '--comm witness' '--comm witness' '--comm witness -g' '--buffer 64K' \
		'--buffer 64K --source callchain'
	options=$choice
	choose_targets
	echo "round $round: trace $options $witness $targets"
	start_tracer "trace --json $options $witness $targets"
	if ! grep -q '^Tracing' err; then
		# The kernel may refuse what `list` offers, and a glob may be too wide.
		wait "$tracer" || expect_eq $? 1 'the status of a refusal'
		return
	fi
	guest_raw "calls -N witness -n $WITNESS_CALLS -s 5000" </dev/null &
	for ((count = RANDOM % 3; count > 0; count--)); do
		disturb
	done
	wait $!
	choose INT INT TERM HUP KILL
	echo "  among$disturbances, ended by $choice"
	stop_tracer "$choice"
	traced=$((traced + 1))
	[[ $choice != KILL ]] || return 0
	expect_status 0
	expect_sums_to_agree
}

why_round() {
	local name
	read -r name _ <<<"${hot_functions[RANDOM % ${#hot_functions[@]}]}"
	echo "round $round: why $name"
	guest "branchsnoop why --json --no-follow --buffer 1M -d 1 $name"
	((status <= 1)) || fail "why exited with $status"
}

test_random_probes_on_a_busy_machine() {
	local functions hot_functions choice targets round=0 traced=0
	afterwards "busybox killall busy; rmmod ${MODULES[*]}"
	list_functions
	guest_raw 'for cpu in 0 1; do busy >/dev/null 2>&1 & done'
	echo "SOAK_SEED=$SOAK_SEED"
	RANDOM=$SOAK_SEED
	for ((SECONDS = 0; SECONDS < SOAK_SECONDS || !traced; round++)); do
		if ((RANDOM % 8)); then
			trace_round
		else
			why_round
		fi
		expect_nothing_attached
	done
	expect_a_clean_kernel_log
	echo "seed $SOAK_SEED: $round rounds, of which $traced traced, in $SECONDS s" | tee -a "$BUILD_DIR/soak.log"
}
