# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Prints and counts results. They go through a file, as lab machines report concurrently.

start_results() {
	: >"$WORK/results"
}

# tally pass|fail|skip NAME: counts a result without printing it.
tally() {
	echo "$1 $2" >>"$WORK/results"
}

# record pass|fail|skip NAME [NOTE [LOG]]: LOG is shown for a failure.
record() {
	local verdict=$1 name=$2 note=${3:-} log=${4:-}
	local -A label=([pass]=ok [fail]=FAIL [skip]=skip)
	{
		flock 9
		printf '%-4s  %s%s\n' "${label[$verdict]}" "$name" "${note:+  ($note)}"
		if [[ $verdict == fail && -s $log ]]; then
			awk '{ print "      " $0 }' "$log"
		fi
		tally "$verdict" "$name"
	} 9>"$WORK/print.lock"
}

# count_results [pass|fail|skip]
count_results() {
	grep -c "^${1:-}" "$WORK/results" || true
}

# Succeeds if nothing failed.
summarise() {
	local failed
	failed=$(count_results fail)
	echo
	sed -n 's/^fail /failed: /p' "$WORK/results"
	echo "$(count_results pass) passed, $failed failed, $(count_results skip) skipped"
	((failed == 0))
}

microseconds() {
	echo "${EPOCHREALTIME//[!0-9]/}"
}

# time_since MICROSECONDS
time_since() {
	local tenths=$((($(microseconds) - $1) / 100000))
	echo "$((tenths / 10)).$((tenths % 10)) s"
}
