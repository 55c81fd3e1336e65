# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What command and lab tests check with. Regular expressions are those of `grep -E`.

# run COMMAND...: sets $status and writes the files `out` and `err`.
run() {
	last_command=$*
	status=0
	"$@" >out 2>err || status=$?
}

# Prints the innermost caller that is not in tests/lib.
caller_location() {
	local frame=1
	while [[ ${BASH_SOURCE[frame]:-} == "$ROOT"/tests/lib/* ]]; do
		frame=$((frame + 1))
	done
	local file=${BASH_SOURCE[frame]:-}
	echo "${file#"$ROOT"/}:${BASH_LINENO[frame - 1]}"
}

show_file() {
	[[ -s $1 ]] || return 0
	echo "--- $1 ($(wc -l <"$1") lines)"
	awk 'NR > 60 { print "..."; exit } { print substr($0, 1, 2000) }' "$1"
}

fail() {
	{
		echo "$(caller_location): $*"
		[[ -z ${last_command:-} ]] || echo "--- status $status from: $last_command"
		show_file out
		show_file err
	} >&2
	exit 1
}

skip() {
	echo "${*:?skip needs a reason}" >"$SKIP_FILE"
	exit 0
}

expect_status() {
	[[ $status == "$1" ]] || fail "the status is $status, not $1"
}

# expect_eq GOT WANT [WHAT]
expect_eq() {
	[[ $1 == "$2" ]] || fail "${3:-the value} is '$1', not '$2'"
}

# matches FILE REGEX. A missing file or a bad expression must not pass for "no match".
matches() {
	local result=0
	grep -aqE -e "$2" "$1" || result=$?
	((result < 2)) || fail "cannot search '$1' for /$2/"
	return "$result"
}

expect_out() {
	matches out "$1" || fail "standard output lacks /$1/"
}

expect_err() {
	matches err "$1" || fail "standard error lacks /$1/"
}

refuse_out() {
	! matches out "$1" || fail "standard output has /$1/: $(grep -aEm1 -e "$1" out)"
}

refuse_err() {
	! matches err "$1" || fail "standard error has /$1/: $(grep -aEm1 -e "$1" err)"
}

# expect_jq FILTER [FILE]: FILTER gets an array of the file's JSON values. jq -e alone
# judges only the last result, so each result is checked here, and there must be one.
expect_jq() {
	local file=${2:-out} results
	# jq 1.6's own is false for a condition that is true more than once of one value.
	local any='def any(g; f): [g | f | select(.)] != []; def any(f): any(.[]; f);'
	[[ -s $file ]] || fail "'$file' holds no JSON for: $1"
	results=$(jq -ce --slurp "$any $1" "$file") || fail "'$file' does not satisfy: $1"
	if [[ -z $results ]] || grep -qxE 'false|null' <<<"$results"; then
		fail "'$file' does not satisfy: $1"
	fi
}

# Sets $CORPUS to the folder of recordings from real hardware, which the tree does not hold.
need_corpus() {
	CORPUS=${BRANCHSNOOP_CORPUS:-$ROOT/../shared/corpus}
	[[ -d $CORPUS ]] || skip "no recordings at $CORPUS: set BRANCHSNOOP_CORPUS to their folder"
}

# The tools that link with libipt are built only where there is one, which is never on arm64.
need_libipt() {
	[[ -x $BUILD_DIR/tests/tools/pt-stream ]] || skip "this needs libipt, which Debian has for x86 alone"
}

need_pt_flow() {
	need_libipt
	[[ ! ${WITHOUT_LIBIPT:-} ]] || skip "this build cannot follow a trace through its code"
}
