# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# A terminal for lab tests: tmux on the host, showing a shell line that runs in the guest.

SCREEN_WAIT_SECONDS=60

screen_tmux() {
	LC_ALL=C.UTF-8 tmux -u -f /dev/null -L "branchsnoop-$$" "$@"
}

# screen_start 'SHELL LINE': at 80x24. The screen stays after the line has ended.
screen_start() {
	local line="PATH=${BUILD_DIR@Q}:${BUILD_DIR@Q}/tests/programs:\$PATH; $1"
	trap 'screen_tmux kill-server' EXIT
	# shellcheck disable=SC2016 # The inner shell expands it.
	screen_tmux new-session -d -x 80 -y 24 bash -c 'TERM=screen "$@"; read -r' - \
		"$ROOT/tools/lab/lab" exec -T "${LAB:?}" "$line"
}

# press KEY...: by tmux's names. Any other word is typed.
press() {
	screen_tmux send-keys "$@"
}

# screen_until COMMAND...: copies the screen to the file `screen` until COMMAND succeeds.
screen_until() {
	local end=$((SECONDS + SCREEN_WAIT_SECONDS))
	until screen_tmux capture-pane -p >screen && "$@"; do
		((SECONDS < end)) || fail "the screen never passed: $*"$'\n'"$(<screen)"
		sleep 0.1
	done
}

screen_lacks() {
	! grep -Eq -- "$1" screen
}

see() {
	screen_until grep -Eq -- "$1" screen
}

see_no() {
	screen_until screen_lacks "$1"
}
