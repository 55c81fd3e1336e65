# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # the parts of ../lab share variables
# A guest that lives for one command.

end_single_use_guest() {
	stop_machine "$state"
	[[ ! -e $state/console ]] || mv "$state/console" "$build/lab/console"
	rm -rf "$state"
}

# Passes signals on to the client, and returns its status.
await_client() {
	local client=$1 signal status
	for signal in INT TERM HUP QUIT; do
		# shellcheck disable=SC2064 # expanded now on purpose
		trap "kill -$signal $client 2>/dev/null || true" "$signal"
	done
	while kill -0 "$client" 2>/dev/null; do
		wait "$client" || true
	done
	wait "$client" || status=$?
	return "${status-0}"
}

run_once() {
	prepare_machine
	mkdir -p "$build/lab"
	state=$(mktemp -d "$build/lab/guest.XXXXXX")
	trap end_single_use_guest EXIT
	# Ctrl-C is for the command, so keep it from QEMU; but QEMU must not outlive this script.
	qemu_launcher=(setsid setpriv --pdeathsig KILL)
	start_machine "$state" "$build/lab/share"
	if ((terminal)); then
		"$tools/client" -T "$state" "$1" <&0 &
	else
		# In a session of its own, or it would get each Ctrl-C twice.
		setsid "$tools/client" "$state" "$1" <&0 &
	fi
	await_client $!
}
