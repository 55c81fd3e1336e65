# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# For tests whose programs are x86-64 code: on another machine, these names are the cross tools'.
# They are functions, since on the PATH the machine's own compiler would find them too.

if [[ $HOSTTYPE != x86_64 ]]; then
	as() { x86_64-linux-gnu-as "$@"; }
	gcc() { x86_64-linux-gnu-gcc "$@"; }
	ld() { x86_64-linux-gnu-ld "$@"; }
	nm() { x86_64-linux-gnu-nm "$@"; }
	objcopy() { x86_64-linux-gnu-objcopy "$@"; }
	objdump() { x86_64-linux-gnu-objdump "$@"; }
	strip() { x86_64-linux-gnu-strip "$@"; }
fi
