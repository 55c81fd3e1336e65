# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # jq's variables
# Intel PT: packets, and the branches that they stand for.

TOOLS=$BUILD_DIR/tests/tools
PSB='02 82 02 82 02 82 02 82 02 82 02 82 02 82 02 82'
# PSB, 64-bit mode, PSBEND, and tracing starts at 0x1000.
START="$PSB 99 01 02 23 31 00 10"

# bytes HEX...
bytes() {
	local byte
	# shellcheck disable=SC2048 # An argument may hold several.
	for byte in $*; do
		printf '%b' "\\x$byte"
	done
}

# Prints "FROM TO" for each branch in `out`.
pairs() {
	jq -r '.branches[]? | "\(.from.addr) \(.to.addr)"' out
}

# Prints the branches in `out` as FROM>TO:TYPE, with | for a gap and ? for what is not known.
path() {
	jq -rs '[.[].branches[]? | (select(.after_gap) | "|"),
		"\(.from.addr // "?")>\(.to.addr):\(.type // "?")"] | join(" ") | gsub("0x"; "")' out
}

link_program() {
	need_pt_flow
	as "$ROOT/tests/data/pt-path.s" -o program.o
	ld -Ttext=0x1000 program.o -o program
}

# follow HEX...: reads those bytes as a trace of that program.
follow() {
	link_program
	bytes "$@" >trace.pt
	run "$BRANCHSNOOP" trace -i trace.pt --binary program --no-fold --json
	expect_status 0
}

# step_known_path PSB-PERIOD ROUNDS: writes known.data, and what really ran in `branches`.
step_known_path() {
	need_pt_flow
	env -i "$TOOLS/pt-steps" "$1" "$BUILD_DIR/tests/programs/known-path" "$2" >known.pt
	"$TOOLS/pt-wrap" 1001 maps <known.pt >known.data
}

# expect_libipts_packets RAW [FILE]: FILE holds the stream RAW. libipt 2.0 lacks three of our fields.
expect_libipts_packets() {
	need_libipt
	"$TOOLS/pt-libipt" "$1" >theirs
	run "$BRANCHSNOOP" decode pt --json "${2:-$1}"
	expect_status 0
	refuse_err .
	sed -E -e 's/,"(leaf|interrupts)":[^,}]*//g' -e '/"pwre"/s/,"payload":[^}]*//' out >ours
	[[ -s theirs ]] || fail "libipt found no packet"
	diff theirs ours >differences || fail "libipt disagrees: $(head -n 20 differences)"
}

# The figures are those of libipt 2.0.5.
test_real_traces_have_libipts_counts() {
	need_corpus
	local file packets outcomes taken kinds
	while read -r file packets outcomes taken kinds; do
		run "$BRANCHSNOOP" decode pt --summary --json "$CORPUS/pt/$file"
		expect_status 0
		expect_jq ".[0] | .kinds == {$kinds}, .invalid + .truncated + .skipped_bytes == 0,
			[.packets, .tnt_bits, .tnt_taken] == [$packets, $outcomes, $taken]"
	done <<-'END'
		skylake-auxtrace.data 105109 377248 186127 pad:20016, psb:10, psbend:10, fup:149, tip:12039, "tip.pge":10, "tip.pgd":10, tnt:69516, mode:34, pip:441, cbr:24, tsc:24, tma:24, mtc:2802
		skylake-cpu0.pt 9980 47456 27035 pad:874, psb:1, psbend:1, fup:10, tip:505, "tip.pge":1, "tip.pgd":1, tnt:8242, mode:2, pip:15, cbr:1, tsc:1, tma:1, mtc:325
		cycle-accurate.pt 20451 23091 12307 pad:2673, psb:2, psbend:2, fup:41, tip:1910, "tip.pge":52, "tip.pgd":52, tnt:4768, mode:3, cbr:2, tsc:2, tma:2, mtc:2204, cyc:8738
		timing-no-tnt.pt 1141 0 0 pad:45, psb:1, psbend:1, fup:1, "tip.pge":3, "tip.pgd":3, mode:1, cbr:1, tsc:1, tma:1, mtc:538, cyc:545
	END
}

test_real_packets_are_libipts() {
	need_corpus
	local name
	for name in skylake-cpu0 cycle-accurate timing-no-tnt; do
		expect_libipts_packets "$CORPUS/pt/$name.pt"
	done
}

test_each_cpu_is_a_stream_of_its_own() {
	need_corpus
	"$BRANCHSNOOP" decode pt --json "$CORPUS/pt/skylake-cpu0.pt" >alone
	run "$BRANCHSNOOP" decode pt --json "$CORPUS/pt/skylake-auxtrace.data"
	sed -n 's/,"cpu":0,/,/p' out | cmp - alone
	expect_out '^\{"offset":0,"cpu":3,"packet":"psb"\}$'
}

# This trace has the erratum that puts a FUP in a PSB's group while tracing is off.
test_a_real_trace_without_its_code_gives_each_target() {
	need_pt_flow
	need_corpus
	run "$BRANCHSNOOP" report -i "$CORPUS/pt/skylake-auxtrace.data" --raw --json --limit 1
	expect_status 0
	expect_jq '.[0] | .entries == 12039 and .skipped == 0'
	expect_err 'is not at hand.*intel_pt//u'
	refuse_err warning
}

test_seeded_packets_are_libipts() {
	need_libipt
	local seed
	for seed in 1 2 3; do
		"$TOOLS/pt-stream" "$seed" 20000 >seeded.pt
		expect_libipts_packets seeded.pt
	done
	expect_eq "$(cut -d '"' -f 6 theirs | sort -u | wc -l)" 24 "the number of kinds"
}

test_records_of_perf_data_join_without_their_padding() {
	need_libipt
	local size
	"$TOOLS/pt-stream" 4 5000 >seeded.pt
	# The last record's padding cannot be told from PAD packets, so that record has 8 bytes.
	truncate -s %$((13 * 4096)) seeded.pt
	truncate -s +8 seeded.pt
	for size in 13 4096; do
		"$TOOLS/pt-wrap" "$size" <seeded.pt >seeded.data
		expect_libipts_packets seeded.pt seeded.data
	done
}

test_a_threads_trace_belongs_to_its_process() {
	bytes "$START 2d 34 12" | "$TOOLS/pt-wrap" 64 >thread.data
	run "$BRANCHSNOOP" trace -i thread.data --json
	expect_jq 'map(select(.kind == "hit") | [.cpu, .pid, .tid]) == [[null, 7, 8]]'
}

test_a_whole_cpus_trace_is_not_given_to_one_process() {
	need_pt_flow
	bytes "$START 2d 34 12" | "$TOOLS/pt-wrap" --whole-cpu 64 >cpu.data
	run "$BRANCHSNOOP" trace -i cpu.data --json
	expect_jq 'map(select(.kind == "hit") | [.cpu, .pid]) == [[0, null]]'
	expect_err --per-thread
}

test_packets_as_text() {
	bytes "$START 1c 0d 02 43 03 04 06 08 0a 0c" >trace.pt
	run "$BRANCHSNOOP" decode pt trace.pt
	diff - out <<-'END'
		0x0  psb
		0x10  mode leaf=exec bits=64
		0x12  psbend
		0x14  tip.pge ip=0x1000
		0x17  tnt count=3 outcomes=TTN
		0x18  tip
		0x19  pip guest cr3=0xc0a080604020
	END
	run "$BRANCHSNOOP" decode pt --summary trace.pt
	expect_out '^packets +7$'
	expect_out '^tnt_taken +2$'
}

test_damage_has_a_kind_and_an_offset() {
	bytes "06 06 $PSB 05 06 06 $PSB 6d 10" >trace.pt
	run "$BRANCHSNOOP" decode pt --json trace.pt
	expect_status 0
	expect_jq 'map([.offset, .packet // .error, .bytes]) == [[0, "skipped", 2], [2, "psb", null],
		[18, "invalid", 1], [18, "skipped", 3], [21, "psb", null], [37, "truncated", 2]]'
	expect_err 'invalid packets: 1, the first at offset 18$'
	expect_err 'truncated packets: 1, the first at offset 37$'
	expect_err 'skipped 5 bytes'
}

test_a_file_without_a_trace_fails() {
	bytes 06 06 06 >trace.pt
	run "$BRANCHSNOOP" decode pt trace.pt
	expect_status 1
	expect_err 'holds no PSB'
	run "$BRANCHSNOOP" decode pt "$ROOT/tests/data/format-1.data"
	expect_status 1
	expect_err 'holds no Intel PT trace'
}

test_a_trace_that_starts_late_needs_its_format_named() {
	{ head -c 70000 /dev/zero && bytes "$START 2d 34 12"; } >trace.pt
	run "$BRANCHSNOOP" trace -i trace.pt
	expect_status 1
	expect_err --input-format
	run "$BRANCHSNOOP" trace -i trace.pt --input-format pt --json
	expect_eq "$(path)" '| ?>1234:?'
}

# A PSB every few instructions puts one at every kind of place.
test_the_flow_is_what_single_stepping_saw() {
	step_known_path 7 200
	run "$BRANCHSNOOP" trace -i known.data --symfs / --raw --json --no-lines
	expect_status 0
	refuse_err 'warning|not at hand'
	pairs | cmp - branches

	local binaries
	mapfile -t binaries < <(awk -F '[- ]+' '/ 00000000 .* \// { print "--binary=" substr($0, index($0, "/")) "@" $1 }' maps)
	run "$BRANCHSNOOP" trace -i known.pt "${binaries[@]}" --raw --json --no-lines
	pairs | cmp - branches
}

test_each_command_reads_the_flow() {
	step_known_path 5000 200
	local input=(-i known.data --symfs / --no-lines --json) command
	run "$BRANCHSNOOP" trace "${input[@]}" detour --depth 1000 --no-fold -n 30
	expect_jq 'map(select(.kind == "hit").branches | [length, last.to.symbol, last.to.offset]) ==
		[range(30) | [1000, "detour", 0]]'
	local last_call
	last_call=$(grep -n -m 30 -xF "$(pairs | tail -n 1)" branches | sed -n '30s/:.*//p')
	diff <(pairs | tail -n 1000) <(head -n "$last_call" branches | tail -n 1000)

	for command in report top; do
		run "$BRANCHSNOOP" "$command" "${input[@]}" --limit 0
		expect_jq 'last | .source == "pt", (.rows | map(select(.type == "call")) |
			map(select(.to.symbol == "visit").count) == [200],
			map(select(.to.symbol == "detour").count) == [100])'
	done
}

test_outcomes_targets_and_compressed_returns() {
	# Return, loop, return, go on; the indirect call goes to 0x1010; return.
	follow "$START 3c 2d 10 10 06"
	expect_eq "$(path)" '1000>1010:call 1011>1005:ret 1005>1000:cond 1000>1010:call 1011>1005:ret 1007>1010:ind_call 1011>1009:ret'
}

test_an_interrupt_leaves_between_two_instructions() {
	follow "$START 3d 11 10 2d 20 10 2d 11 10 06"
	expect_eq "$(path)" '1000>1010:call 1011>1020:irq 1020>1011:eret 1011>1005:ret'
}

test_an_overflow_is_a_gap() {
	# libipt does not tell where the last branch before the overflow went.
	follow "$START 0e 02 f3 3d 07 10 2d 10 10"
	expect_eq "$(path)" '1000>1010:call 1011>1005:ret | 1007>1010:ind_call'
}

test_the_flow_resumes_after_damage() {
	follow "$START 06 05 06 06 $START 06 6d 00"
	expect_eq "$(path)" '1000>1010:call 1011>1005:ret | 1000>1010:call 1011>1005:ret'
	expect_err 'at offset 24 of its trace: an invalid packet'
	expect_jq 'last.skipped == 2'
	follow "$START 06 6d 00"
	expect_err 'at offset 24 of its trace: a truncated packet'
}

test_a_trace_that_contradicts_the_code_is_reported() {
	# A return cannot be "not taken".
	follow "$START 04 $START 06"
	expect_eq "$(path)" '1000>1010:call | 1000>1010:call 1011>1005:ret'
	expect_err 'at offset 0 .* cannot be followed .*compressed return'
}

test_a_loop_that_cannot_use_the_next_packet_ends() {
	link_program
	bytes "$PSB 99 01 02 23 31 30 10 06" >trace.pt
	run "$BRANCHSNOOP" report -i trace.pt --binary program
	expect_status 0
	expect_err 'cannot be followed'
}

test_where_the_code_ends_only_targets_are_known() {
	follow "$START 0c 2d 00 50 06 2d 00 60 3d 04 60 2d 00 70 $START 06"
	expect_eq "$(path)" '1000>1010:call 1011>1005:ret 1007>5000:ind_call | ?>6000:? | 6004>7000:irq | 1000>1010:call 1011>1005:ret'
	expect_err 'the code at 0x5000 is not at hand.*--binary'
}

test_without_code_a_fup_that_has_an_owner_is_no_interrupt() {
	# The owners: PTWRITE, the start of a transaction, and the end of a PEBS record.
	bytes "$START 02 92 00 00 00 00 3d 01 10 2d 00 20 99 21 3d 01 20 2d 00 30 02 b3 3d 01 30 2d 00 40" >trace.pt
	run "$BRANCHSNOOP" trace -i trace.pt --json
	expect_eq "$(path)" '| ?>2000:? | ?>3000:? | ?>4000:?'
}

test_packets_newer_than_libipt_leave_the_flow_alone() {
	# A PEBS record and an event, each with a FUP; then a trigger and event data.
	follow "$START 02 63 84 04 01 02 03 04 02 b3 3d 10 10 02 13 81 03 3d 11 10 d9 00 01" \
		"02 53 00 01 02 03 04 05 06 07 08 06"
	expect_eq "$(path)" '1000>1010:call 1011>1005:ret'
	refuse_err warning
}

test_lbr_entries_of_a_pebs_record_are_a_sample() {
	local high='00 00 00 00 00 00'
	local newest="02 63 08 04 11 11 $high 0c 22 22 $high 14 07 00 00 00 00 00 00 80"
	local incomplete="1c 33 33 $high 24 44 44 $high"
	local oldest="02 63 09 04 55 55 $high 0c 66 66 $high 14 09 00 $high"
	# The first record is cut short by a TIP.PGD, and must leave nothing behind.
	bytes "$PSB 02 23 02 63 08 2c 01 00 $high 01 $newest $incomplete 59 01 $oldest 02 33 $oldest 02 33" >trace.pt
	run "$BRANCHSNOOP" trace -i trace.pt --json
	expect_jq 'map(select(.kind == "hit").branches | map([.from.addr, .to.addr, .mispredicted, .cycles])) ==
		[[["0x5555", "0x6666", false, 9], ["0x1111", "0x2222", true, 7]], [["0x5555", "0x6666", false, 9]]]'
}
