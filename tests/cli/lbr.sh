# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Dumps of the LBR registers.

DUMP=$ROOT/tests/data/lbr.txt
# Its branches, oldest first: slots 30, 31, 0 and 1.
IS_THE_DUMPS='map([.from.addr, .to.addr, .cycles, .mispredicted]) == [
	["0x401000", "0x401040", 3, false],
	["0x401050", "0xffffffff81000100", 100, false],
	["0xffffffff81000110", "0xffffffff81000200", 7, true],
	["0xffffffff81000230", "0xffffffff81000115", 25, false]]'

decode() {
	run "$BRANCHSNOOP" decode lbr "$@"
}

expect_the_dumps_branches() {
	expect_status 0
	expect_jq ".[0].branches | $IS_THE_DUMPS"
}

test_text_explains_the_processor_the_controls_and_the_branches() {
	decode "$DUMP"
	expect_status 0
	expect_out '^Skylake.*32 records, FROM at 0x680, TO at 0x6c0, a filter, a call-stack mode'
	expect_out '^DEBUGCTL +value=0x801 lbr freeze_lbr_on_pmi$'
	expect_out '^PERF_CAPABILITIES .*lbr_format=5 '
	expect_out '^format 5, 4 of 32 slots'
	expect_out '0xffffffff81000110 -> 0xffffffff81000200 +7 cycles +mispredicted$'
	refuse_err .
}

test_json_from_standard_input() {
	decode --json - <"$DUMP"
	expect_the_dumps_branches
	expect_jq '.[0] | .schema == 1, .format == 5, .depth == 32, .cpu.call_stack,
		.registers.DEBUGCTL.lbr, .registers.LBR_SELECT.drop_user == false'
}

test_fields_that_a_format_lacks_are_null() {
	decode --json --format 1 "$DUMP"
	expect_jq '.[0].branches[] | [.cycles, .mispredicted, .in_tx, .type] == [null, null, null, null]'
}

test_architectural_records_have_types_and_event_counts() {
	printf '%s\n' '1500 1234567' '1600 76543210' '1200 940000e400000019' '1501 10' '1601 20' >dump
	decode --json dump
	expect_jq '.[0] | .format == "arch", .event_counts == [null, [0, 1, 2, 3]],
		(.branches | map(.type) == [null, "call"])'
	decode dump
	expect_out 'before branch 2: 0 1 2 3$'
}

test_dumps_as_people_paste_them() {
	local edit
	while read -r edit; do
		sed -E "$edit" "$DUMP" >dump
		decode --json dump
		expect_the_dumps_branches
		run "$BRANCHSNOOP" trace --json -i dump
		expect_jq ".[1].branches | $IS_THE_DUMPS"
	done <<-'END'
		s/0x//g; s/ /=/; s/.*/\U&/
		s/ /: /; s/$/\r/; 1s/^/\xef\xbb\xbf/
		s/(.*) (.*)/"\1","\2"/; 1s/.*/register,value/
		s/$/\t# from CPU 3/; 1s/.*/CentOS 7\n/
		s/^0x1c9/lbr_tos/; s/^0x68(.)/MSR_LASTBRANCH_\1_FROM_IP/; s/^0xdc(.)/MSR_LBR_INFO_\1/
		s/^0x(.*) 0x/  perf-91  [003] d.h1.  51.250: read_msr: \1, value /
	END
}

test_trace_report_and_top_read_a_dump() {
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000100 T outer' 'ffffffff81000200 T inner' \
		'ffffffff81000300 T _etext' >kallsyms
	run "$BRANCHSNOOP" trace -i "$DUMP" --kallsyms kallsyms
	expect_status 0
	expect_out 'outer\+0x10 +-> inner.* 7 cycles +mispredicted'
	run "$BRANCHSNOOP" report -i - <"$DUMP"
	expect_out '100\.0% +7\.0 .*0xffffffff81000110 +0xffffffff81000200'
	run "$BRANCHSNOOP" top -i "$DUMP" --json
	expect_jq '.[-1] | .samples == 1, .entries == 4, (.rows | length == 4)'
}

test_input_format_names_a_dump_that_starts_late() {
	{ seq -f '# line %g of a long preamble' 4000 && cat "$DUMP"; } >dump
	run "$BRANCHSNOOP" trace -i dump
	expect_status 1
	expect_err 'give --input-format'
	run "$BRANCHSNOOP" trace -i dump --input-format lbr --json
	expect_jq ".[1].branches | $IS_THE_DUMPS"
}

test_a_dump_without_a_format_says_which_option_gives_it() {
	grep -vE '^(CPUID|0x345)' "$DUMP" >dump
	decode dump
	expect_status 1
	expect_err 'give --format .*--cpuid'
	refuse_out .
	run "$BRANCHSNOOP" report -i dump
	expect_status 1
	expect_err 'give --lbr-format '
	decode --json --format 5 dump
	expect_the_dumps_branches
	decode --json --cpuid 0x906e0 dump
	expect_the_dumps_branches
	run "$BRANCHSNOOP" trace --json --lbr-format 5 -i dump
	expect_jq ".[1].branches | $IS_THE_DUMPS"
	decode --cpuid 0x11111111 dump
	expect_status 1
	expect_err 'no processor with the signature 0x11111111'
}

test_a_dump_without_tos_is_not_put_in_some_order() {
	grep -v ^0x1c9 "$DUMP" >dump
	decode dump
	expect_status 1
	expect_err 'TOS register \(0x1c9\)'
}

test_truncated_and_invalid_lines_are_skipped_with_their_offsets() {
	sed -e 's/^0x6c0 .*/0x6c0 0xffffffff8l000200/' -e '$s/ .*//' "$DUMP" >dump
	decode --json dump
	expect_status 0
	expect_err "1 invalid line, the first at offset $(grep -b ^0x6c0 dump | cut -d: -f1) \(line 8\)"
	expect_err "1 truncated line, the first at offset $(grep -b ^0xddf dump | cut -d: -f1) \(line 18\)"
	expect_err 'left out 1 slot '
	expect_jq '.[0].branches | map([.cycles, .after_gap]) == [[3, false], [null, false], [25, true]]'
	run "$BRANCHSNOOP" report --json -i dump
	expect_jq '.[0].skipped == 2'
}

test_what_is_not_one_dump_fails() {
	{ cat "$DUMP" && echo '0x680 0x1'; } >dump
	decode dump
	expect_status 1
	expect_err 'line 19 contradicts'
	decode /dev/null
	expect_status 1
	expect_err 'no line gives a register'
	iconv -t utf-16 "$DUMP" >dump
	decode dump
	expect_status 1
	expect_err UTF-16
}

test_a_filter_gives_the_values_that_select_it() {
	decode -j any_call,k
	expect_status 0
	expect_out '^LBR_SELECT +value=0xe6 drop_user '
	expect_out '^LBR_CTL +value=0x580003 enabled kernel call ind_call far$'
	decode -j stack,u --cpuid 0x906e0 --json
	expect_jq '.[0].registers | map_values(.value) == {LBR_SELECT: "0x3c5"}'
	decode -j stack,u --cpuid 0x106a0
	expect_status 1
	expect_err 'Nehalem.* no call-stack mode'
	decode -j any_call --cpuid 0x6f0
	expect_status 1
	expect_err 'Core 2 has no register that filters'
}

test_a_signature_alone_describes_the_processor() {
	decode --cpuid 0x406c0 --json
	expect_jq '.[0].cpu | .depth == 8, .from_base == "0x40", .filter, .call_stack == false'
}

test_wrong_usage() {
	local arguments
	for arguments in '' '-j sideways' '-j any -' '--format 8 -' '--cpuid skylake -' '- -'; do
		# shellcheck disable=SC2086 # several words
		decode $arguments <"$DUMP"
		expect_status 2
	done
}
