# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# How a lab test reaches its guest. Lines run there as root, in $SHARE.

: "${GUEST_ARCH:=x86_64}" "${GUEST_BUILD:=$BUILD_DIR}"

# These go by the machine's name, so that they also serve to choose a file's tests.
lacks_records() {
	[[ $MACHINE == *no-pmu || $MACHINE == arm64* ]]
}

# The machines on which tests check source lines.
checks_lines() {
	[[ $MACHINE == *debug || $MACHINE == arm64 ]]
}

# guest_cc COMPILER ARGUMENT...: builds for the guest.
guest_cc() {
	case $GUEST_ARCH-$1 in
	arm64-gcc) aarch64-linux-gnu-gcc "${@:2}" ;;
	arm64-*) "$1" --target=aarch64-linux-gnu "${@:2}" ;;
	*) "$@" ;;
	esac
}

# guest_raw 'SHELL LINE': passes output and status through, so it also works with `&`.
guest_raw() {
	"$ROOT/tools/lab/lab" exec "${LAB:?only lab tests have a guest}" \
		"PATH=${GUEST_BUILD@Q}:${GUEST_BUILD@Q}/tests/programs:\$PATH; $*"
}

# skip_check REASON: the test goes on without one check, which is reported as skipped.
skip_check() {
	echo "${*:?skip_check needs a reason}" >>"$SKIP_FILE.parts"
}

# Sets $RELEASE to the guest's `uname -r`.
need_release() {
	[[ ${RELEASE-} ]] || RELEASE=$(guest_raw 'uname -r' </dev/null)
}

# source_line FILE REGEX...: in the source of the guest's kernel, the number of the first line that
# matches the last expression, after lines that match the others in turn.
source_line() {
	local file regex line=0 found
	need_release
	file=$("$ROOT/tools/lab/lab" source --arch "$GUEST_ARCH" -k "$(cut -d . -f 1,2 <<<"$RELEASE")")/$1
	for regex in "${@:2}"; do
		found=$(tail -n "+$((line + 1))" "$file" | grep -nEm1 -e "$regex") ||
			fail "$file has no /$regex/ after line $line"
		line=$((line + ${found%%:*}))
	done
	echo "$line"
}

# guest 'SHELL LINE': like `run`.
guest() {
	run guest_raw "$@"
}
