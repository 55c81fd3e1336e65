# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the benchmarks share.
# shellcheck disable=SC2034 # The variables are for them.
set -euo pipefail
shopt -s inherit_errexit

BRANCHSNOOP=$BUILD_DIR/branchsnoop
PEER=$BUILD_DIR/tools/bench/peer
WORKLOAD=$BUILD_DIR/tools/bench/workload
# The kernel function that the workload calls.
FUNCTION=__x64_sys_getpgid
REPEATS=${REPEATS:-5}
missed=0

# In the guest's memory, so that no figure includes the shared folder's speed.
cd "$(mktemp -d)" || exit

finish() {
	local status=$? children
	mapfile -t children < <(jobs -p)
	((${#children[@]} == 0)) || kill -KILL "${children[@]}" 2>/dev/null || true
	wait 2>/dev/null
	exit $((status || missed))
}
trap finish EXIT

die() {
	echo "bench: $*" >&2
	[[ ! -s tracer.err ]] || cat tracer.err >&2
	exit 1
}

# start_tracer COMMAND...: returns once it is attached, with its pid in $tracer.
start_tracer() {
	: >tracer.err
	rm -f tracer.pipe && mkfifo tracer.pipe
	tail -n 1 <tracer.pipe >tracer.summary &
	reader=$!
	"$@" >tracer.pipe 2>tracer.err &
	tracer=$!
	until grep -q '^Tracing' tracer.err; do
		kill -0 "$tracer" 2>/dev/null || die "$1 ended before it attached"
		sleep 0.5
	done
}

# Sets $hits to the number in the tracer's summary.
stop_tracer() {
	kill "$tracer"
	wait "$tracer" || die "the tracer ended with status $?"
	wait "$reader"
	[[ $(<tracer.summary) =~ \"summary\".*\"hits\":([0-9]+) ]] || die "the tracer gave no summary"
	hits=${BASH_REMATCH[1]}
}

end_why() {
	kill "$tracer"
	wait "$tracer" "$reader" || die "why ended with status $?"
}

median() {
	printf '%s\n' "$@" | sort -n |
		awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# figure LABEL UNIT VALUE...: prints the median, with the range if there are several.
figure() {
	local sorted range=
	mapfile -t sorted < <(printf '%s\n' "${@:3}" | sort -n)
	((${#sorted[@]} == 1)) || range="  (${sorted[0]} to ${sorted[-1]} in ${#sorted[@]} runs)"
	printf '  %-36s %8s %s%s\n' "$1" "$(median "${sorted[@]}")" "$2" "$range"
}

# quotient DIVIDEND DIVISOR
quotient() {
	awk -v a="$1" -v b="$2" 'BEGIN { if (a <= 0 || b <= 0) exit 1; printf "%.2f\n", a / b }' ||
		die "$1 / $2: a figure is not above zero, so the measurement is broken"
}

# target LABEL VALUE '<='|'>='|'<' LIMIT
target() {
	local verdict=met
	[[ $2 ]] || die "'$1' has no value"
	awk "BEGIN { exit !($2 $3 $4) }" || verdict=MISSED missed=1
	printf '  %-36s %8s     target %s %s: %s\n' "$1" "$2" "$3" "$4" "$verdict"
}

# race PEER 'PEER'S COMMAND' 'OUR COMMAND': runs them in turn, prints time and peak memory, and sets
# $speed_ratio (how many times as fast we are) and $memory_ratio (our share of the peer's).
race() {
	local i side seconds kilobytes commands=("$2" "$3") times=('' '') sizes=('' '') labels=("$1" branchsnoop)
	for ((i = 0; i < REPEATS; i++)); do
		for side in 0 1; do
			/usr/bin/time -o usage -f '%e %M' bash -c "${commands[side]}" 2>tracer.err ||
				die "'${commands[side]}' failed"
			read -r seconds kilobytes <usage
			times[side]+=" $seconds" sizes[side]+=" $((kilobytes / 1024))"
		done
	done
	# shellcheck disable=SC2086 # lists of numbers
	for side in 0 1; do
		figure "${labels[side]}" s ${times[side]}
		figure "" MB "$(median ${sizes[side]})"
		times[side]=$(median ${times[side]}) sizes[side]=$(median ${sizes[side]})
	done
	speed_ratio=$(quotient "${times[0]}" "${times[1]}")
	memory_ratio=$(quotient "${sizes[1]}" "${sizes[0]}")
}
