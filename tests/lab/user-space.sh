# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands these
# machines: unmitigated

test_a_uprobe_shows_each_calls_own_path() {
	local line
	line=$(grep -n 'the line that calls visit' "$ROOT/tests/programs/known-path.c" | cut -d: -f1)
	guest 'sysctl -q kernel.randomize_va_space=2
		branchsnoop trace --json --args "uprobe:$(which known-path):visit" -- known-path 20
		sysctl -q kernel.randomize_va_space=0'
	expect_hit_count 20
	# Without the restart after each single step, every hit would repeat the first one's records.
	expect_hits 'map(select((.branches | map(select(.from.module != "kernel")) | .[-2].from.symbol) ==
		(if .args[0].value % 2 == 1 then "detour" else "main" end))) | length >= 17'
	expect_hits "any(.branches[-1].from | .symbol == \"shop::Till::ring\" and .line == $line and
		.inlined[0].function == \"inlined_step\")"
	expect_hits '[.[].branches[].to] | any(.symbol == "getpgid@plt") and all(.module != "[uprobes]")'
}

test_generated_code_and_source_lines() {
	guest 'branchsnoop trace --show-source -j any,u syscall:getpgid -- known-path jit'
	expect_out 'main.* -> Generated.ask\(\) \[jit-[0-9]+\] +ind_call'
	expect_out '\| known-path.c:[0-9]+  \(\(void \(\*\)\(void\)\)page\)\(\);'
}

test_a_program_that_only_a_container_sees() {
	guest 'branchsnoop trace --json -j any_call,u syscall:getpgid -- unshare --mount sh -c \
		"mount -t tmpfs none /mnt && cp $(which known-path) /mnt/inside && /mnt/inside 3; sleep 2"'
	expect_hits '[.[].branches[].from] | any(.module == "/mnt/inside" and .symbol == "visit")'
}

test_an_offset_inside_an_instruction_is_refused() {
	guest 'branchsnoop trace vfs_read+1 -- true'
	expect_status 1
	expect_err 'inside an instruction'
}
