# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # the guest expands these
# With the kernel's debug package. An interrupt can fill a record, so each test makes several hits.
# machines: debug

test_a_hit_reads_like_source_code() {
	local call
	call=$(source_line kernel/bpf/syscall.c '= ops->map_alloc_check\(')
	guest 'branchsnoop trace --disasm array_map_alloc_check -- bad-map 5'
	expect_out "map_create\+0x[0-9a-f]+ +-> array_map_alloc_check +ind_call .* kernel/bpf/syscall.c:$call\b"
	expect_out '^ {4,}memchr_inv.* cond .* x9 +lib/string.c:[0-9]+'
	expect_out 'lib/string.c:[0-9]+ \(check_bytes8\)'
	expect_out '\| \+0x[0-9a-f]+ +j[a-z]+ map_create\+0x[0-9a-f]+  \(not taken\)'
	refuse_err 'for source lines'
}

test_a_line_and_an_inlined_function_are_targets() {
	guest 'branchsnoop trace --json --no-fold array_map_alloc_check%return -- bad-map 5'
	local line
	line=$(jq -rs 'map(.branches[-1]?.from | select(.file) | "\(.file):\(.line)") | group_by(.) | max_by(length)[0]' out)
	[[ $line == kernel/bpf/arraymap.c:* ]] || fail "the last branch is at $line"
	guest "branchsnoop report --json --by caller $line bpf_map_attr_numa_node -- bad-map 5"
	expect_err 'bpf_map_attr_numa_node is inlined'
	# map_create() and array_map_alloc_check() each ask for the node.
	expect_jq '.[0].rows | group_by(.target) | map(map(.count) | add) == [10, 5]'
}

test_kept_lines_are_those_of_the_debug_file() {
	local run places='map(.branches[]?.from | select(.module == "kernel") | {key: .addr, value: [.file, .line]}) | from_entries'
	for run in cold warm; do
		guest "[ $run = warm ] || rm -rf /run/branchsnoop
			branchsnoop trace --json array_map_alloc_check -- bad-map 5"
		jq -s "$places" out >$run
	done
	guest 'ls /run/branchsnoop'
	expect_out '^lines-'
	jq -s '.[0] as $cold | .[1] | with_entries(select($cold[.key])) | length > 5 and all(to_entries[]; .value == $cold[.key])' cold warm >out
	expect_out true
}

test_a_module_has_lines() {
	guest "modprobe dummy numdummies=0 && branchsnoop report --json --by line ether_setup -- \
		sh -c 'for i in 1 2 3; do busybox ip link add d\$i type dummy; done'; rmmod dummy"
	expect_jq '.[0].rows | any(.from.file == "drivers/net/dummy.c" and .function == "dummy_setup")'
}

test_any_module_has_lines() {
	local line
	line=$(source_line drivers/net/ifb.c '^static void ifb_setup' 'ether_setup\(dev\)')
	guest "modprobe ifb numifbs=0 && branchsnoop trace --json ether_setup -- \
		sh -c 'for i in 1 2 3; do busybox ip link add i\$i type ifb; done'; rmmod ifb"
	expect_hits "any(.branches[-1].from | .file == \"drivers/net/ifb.c\" and .line == $line)"
}

test_a_foreign_vmlinux_costs_only_the_lines() {
	guest 'branchsnoop trace --json --vmlinux /usr/bin/bash array_map_alloc_check -- bad-map 3'
	expect_status 0
	expect_hit_count 3
	expect_err 'not using /usr/bin/bash for kernel: its build id'
	expect_err 'install linux-image-.*-dbg'
	expect_hits 'all(.branches[].from | select(.module == "kernel") | .symbol != null and .file == null)'
}
