# shellcheck shell=bash
# The instruction decoder against objdump.

check_insns() {
	run "$BUILD_DIR/tests/tools/check-insns"
}

test_all_of_libc_reads_as_in_objdump() {
	[[ $(uname -m) == x86_64 ]] || skip "libc is not x86-64 code here"
	objdump -d -w "$(ldd "$BRANCHSNOOP" | awk '$1 ~ /^libc\.so/ { print $3 }')" >listing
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
