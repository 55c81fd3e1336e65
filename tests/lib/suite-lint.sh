# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Each linter counts as one test.

# The process group of a clang-tidy that runs beside the other suites, if one does.
idle_tidy=

run_linter() {
	local start verdict=pass note
	start=$(microseconds)
	run_make -s -k -O "lint-$1" >"$WORK/lint.log" 2>&1 || verdict=fail
	note=$(sed -n '/^Not judged: /{s///p;q}' "$WORK/lint.log")
	[[ $verdict == fail || -z $note ]] || verdict=skip
	record "$verdict" "lint: $1" "${note:-$(time_since "$start")}" "$WORK/lint.log"
}

# Guests often wait, and clang-tidy takes minutes, so it gets the time that they leave.
start_idle_tidy() {
	set -m
	chrt --idle 0 make -C "$ROOT" -s -k BUILD="$BUILD" lint-tidy </dev/null &>/dev/null &
	idle_tidy=$!
	disown
	set +m
}

stop_idle_tidy() {
	[[ -z $idle_tidy ]] || kill -- "-$idle_tidy" 2>/dev/null
	idle_tidy=
}

# The files that it has not passed by now are checked in the usual way.
finish_idle_tidy() {
	[[ $idle_tidy ]] || return 0
	stop_idle_tidy
	run_linter tidy
}

suite_lint() {
	local linter
	for linter in $(run_make -s list-linters); do
		is_selected "lint: $linter" || continue
		if [[ $linter == tidy && -v requested[lab] ]]; then
			start_idle_tidy
		else
			run_linter "$linter"
		fi
	done
}
