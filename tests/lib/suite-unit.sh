# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Runs the Criterion binary and counts its TAP report. Passes are printed as one line.

# Prints a Criterion filter for the suites that the files define, or for all without files.
criterion_filter() {
	local suites
	(($#)) || { echo '*' && return; }
	suites=$(sed -nE 's/^(Test|ParameterizedTestParameters)\( *(\w+),.*/\2/p' "$@" |
		sort -u | paste -sd '|')
	echo "@($suites)/*"
}

# Prints `VERDICT NAME NOTE` for each test, leaving out those that the filter left out.
read_tap() {
	sed -nE -e '/# SKIP (test|suite) (was skipped|is disabled)$/d' \
		-e 's/^ok - (\S+) +# SKIP */skip \1 /p' \
		-e 's/^ok - (\S+).*/pass \1/p' \
		-e 's/^not ok - (\S+) *(\([0-9.]+s\))?/fail \1 /p' "$1"
}

suite_unit() {
	local tap=$WORK/unit.tap log=$WORK/unit.log status=0 passed=0 start verdict name note
	build unit-binary || return
	start=$(microseconds)
	: >"$tap"
	(cd "$ROOT" && timeout --foreground 600 "$BUILD_DIR/tests/unit-tests" --tap="$tap" \
		--filter "$(criterion_filter "$@")") >"$log" 2>&1 </dev/null || status=$?

	local failed_before
	failed_before=$(count_results fail)
	while read -r verdict name note; do
		is_selected "unit: $name${VARIANT:-}" || continue
		if [[ $verdict == pass ]]; then
			tally pass "unit: $name${VARIANT:-}"
			passed=$((passed + 1))
		else
			record "$verdict" "unit: $name${VARIANT:-}" "$note"
		fi
	done < <(read_tap "$tap")

	if (($(count_results fail) > failed_before)); then
		sed 's/^/      /' "$log"
	elif ((status != 0)) && ! grep -q '^not ok' "$tap"; then
		record fail "unit${VARIANT:-}" "the test binary ended with status $status" "$log"
	fi
	((passed == 0)) || echo "ok    unit: $passed tests${VARIANT:-}  ($(time_since "$start"))"
}
