# shellcheck shell=bash
# The instruction decoder against objdump.
# shellcheck source=tests/lib/x86.sh
source "$ROOT/tests/lib/x86.sh"

check_insns() {
	run "$BUILD_DIR/tests/tools/check-insns"
}

test_all_of_libc_reads_as_in_objdump() {
	objdump -d -w "$(gcc -print-file-name=libc.so.6)" >listing
	check_insns <listing
	expect_status 0
	expect_out '^[0-9]{6,} instructions, [0-9]{5,} branches, 0 different$'
}

test_a_wrong_type_or_target_is_noticed() {
	printf ' 10:\teb 00 \t%s\n' 'jmp 12' 'jmp 13' 'call 12' >listing
	check_insns <listing
	expect_status 1
	expect_out '^3 instructions, 3 branches, 2 different$'
}
