# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# -x, --if and --args.
# machines: default
# thorough machines: 6.1

test_a_condition_on_fields_and_the_result_costs_no_entry() {
	guest "branchsnoop trace --json --args \
		--if 'attr->key_size > 4 && retval < 0 && attr->map_type == BPF_MAP_TYPE_ARRAY && comm == \"bad-map\"' \
		array_map_alloc_check -- sh -c 'bad-map 7; busybox true; bpftool map create /sys/fs/bpf/m \
			type array key 6 value 4 entries 1 name m'"
	expect_hit_count 7
	expect_hits 'all(.target == "array_map_alloc_check%return" and .retval == -22 and .args[0].name == "attr")'
	# As without a condition: the exit's detour and the entry's.
	expect_hits 'map(.tracer_entries) | min <= 22'
}

test_errors_and_string_arguments() {
	guest "branchsnoop trace --args -x ENOTDIR,EISDIR do_sys_openat2 syscall:openat -- \
		busybox cat /none /etc/passwd/x /dev/null"
	expect_err '^2 hits'
	expect_out 'do_sys_openat2%return\(dfd=-100, filename="/etc/passwd/x", how=0xffff[0-9a-f]+\) = -20 ENOTDIR'
	expect_out 'syscall:openat%return\(.*\) = -20 ENOTDIR'
}

test_registers_and_tracepoints_have_arguments_too() {
	guest "branchsnoop trace --json --if 'arg0 == 0 && cpu == 1' kprobe:do_getpgid syscalls:sys_enter_getpgid -- \
		sh -c 'taskset -c 1 calls -n 3; taskset -c 0 calls -n 5'"
	expect_hit_count 6
}
