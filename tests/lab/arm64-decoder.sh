# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands these
# The arm64 decoder against the guest's CPU, against objdump, and in the property test of `why`.
# thorough machines: arm64

test_effects_are_what_the_cpu_does() {
	guest '"$(dirname "$(command -v branchsnoop)")"/tests/tools/check-effects 20000 1'
	expect_status 0
	expect_out '^[0-9]{5} instructions, [0-9]{4,} results, 0 different$'
}

test_all_of_libc_reads_as_in_objdump() {
	aarch64-linux-gnu-objdump -d -w "$("$ROOT/tools/lab/lab" sysroot)/usr/lib/aarch64-linux-gnu/libc.so.6" >listing
	run "$BUILD_DIR/tests/tools/check-insns" <listing
	expect_status 0
	expect_out '^[0-9]{6,} instructions, [0-9]{5,} branches, 0 different$'
}

test_random_checks_under_qemu_user() {
	local level builds=()
	for level in -O0 -O1 -O2 -O3; do
		builds+=("aarch64-linux-gnu-gcc $level -g" "clang --target=aarch64-linux $level -g")
	done
	run "$ROOT/tests/lib/random_checks.py" "$BUILD_DIR/tests/tools/why-steps" 1 40 "${builds[@]}"
	expect_status 0
	expect_jq '.[0] | .failures > 1000 and .in_c > 0.9 * .failures'
}
