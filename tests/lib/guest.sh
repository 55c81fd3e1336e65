# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# How a lab test reaches its guest. Lines run there as root, in $SHARE.

# guest_raw 'SHELL LINE': passes output and status through, so it also works with `&`.
guest_raw() {
	"$ROOT/tools/lab/lab" exec "${LAB:?only lab tests have a guest}" \
		"PATH=${BUILD_DIR@Q}:${BUILD_DIR@Q}/tests/programs:\$PATH; $*"
}

# guest 'SHELL LINE': like `run`.
guest() {
	run guest_raw "$@"
}
