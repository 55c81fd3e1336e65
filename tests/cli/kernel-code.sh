# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # the assembler's and jq's
# A recorded kernel's conditionals, from its vmlinux or a saved kcore.
# shellcheck source=tests/lib/x86.sh
source "$ROOT/tests/lib/x86.sh"

MOVED=0xffffffff9a000000

# link_kernel FILE ADDRESS HOOK RETURN: in record.txt, `entry` is called, passes a conditional at +7, takes one at +9, and returns.
link_kernel() {
	as -o kernel.o <<-END
		.globl _text
		_text: .org 0x10
		caller: call entry; ret; .org 0x20
		entry: $3; test %edi, %edi; jz 1f; js 2f
		1: nop
		2: $4; .org 0x40
		__fentry__: ret; .org 0x50
		__x86_return_thunk: ret
		_etext:
	END
	ld -Ttext="$2" -e _text --build-id=none -o "$1" kernel.o
}

write_recording() {
	printf '%s\n' "PERF_RECORD_MMAP -1/0: [$MOVED(0x1000) @ $MOVED]: x [kernel.kallsyms]_text" >record.txt
	printf ' 0x%x/0x%x/P/-/-/2/' $((MOVED + 0x2c)) $((MOVED + 0x15)) $((MOVED + 0x29)) $((MOVED + 0x2c)) \
		$((MOVED + 0x10)) $((MOVED + 0x20)) >>record.txt
	echo >>record.txt
}

# save_kcore FOLDER ADDRESS: the kernel as it ran, with a nop for its hook and a plain return.
save_kcore() {
	mkdir "$1"
	link_kernel running "$2" '.byte 0x0f, 0x1f, 0x44, 0, 0' ret
	nm -n running | awk '$3 ~ /text|caller|entry|thunk/ { print $1, "T", $3 }' >"$1/kallsyms"
	cp running "$1/kcore"
	printf '\x04' | dd of="$1/kcore" bs=1 seek=16 conv=notrunc status=none # ET_CORE
}

expect_both_conditionals() {
	run "$BRANCHSNOOP" annotate -i record.txt --json entry "$@"
	expect_status 0
	expect_jq '.[0].functions[0].instructions | map(select(.taken + .not_taken > 0) | [.at.offset, .type, .taken, .not_taken]) ==
		[[7, "cond", 0, 1], [9, "cond", 1, 0], [12, "ret", 1, null]]'
}

test_a_vmlinux_has_them_despite_the_kernels_patches() {
	link_kernel vmlinux 0xffffffff81000000 'call __fentry__' '{disp32} jmp __x86_return_thunk'
	write_recording
	expect_both_conditionals --vmlinux vmlinux
	save_kcore saved $MOVED
	mv saved/kallsyms .
	expect_both_conditionals --vmlinux vmlinux --kallsyms kallsyms
	# No patch takes a call of another function away.
	link_kernel vmlinux 0xffffffff81000000 'call caller' ret
	run "$BRANCHSNOOP" report -i record.txt --vmlinux vmlinux --kallsyms kallsyms --by block --json
	expect_jq '.[0].coverage.impossible == 1'
}

test_a_saved_kcore_has_them() {
	save_kcore saved $MOVED
	write_recording
	expect_both_conditionals --kcore saved/kcore
	expect_both_conditionals --kcore saved
	expect_both_conditionals --kallsyms saved/kallsyms
	expect_jq '.[0].functions[0].instructions[0].text | startswith("nop")'
}

test_a_wrong_kcore_is_not_used() {
	save_kcore saved $MOVED
	save_kcore other 0xffffffff99c00000
	write_recording
	run "$BRANCHSNOOP" annotate -i record.txt --json --kallsyms saved/kallsyms --kcore other/kcore entry
	expect_err 'another boot'
	expect_jq '.[0].functions[0].has_code | not'
	run "$BRANCHSNOOP" report -i record.txt --kcore running
	expect_status 1
	expect_err 'no copy of /proc/kcore'
}
