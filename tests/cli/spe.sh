# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Arm SPE, raw and in perf.data. The streams are made up, and perf is the judge of what they hold.

PC='b0 00 10 40 00 00 00 00 80'
TARGET='b1 40 20 40 00 00 00 00 80'
# 27 bytes: a mispredicted return from 0x401000 to 0x402040, with a latency of 11.
RETURN="$PC 4a 12 52 82 00 98 0b 00 $TARGET 01"

bytes() {
	# shellcheck disable=SC2048,SC2086 # a word for each byte
	printf %b "$(printf '\\x%s' $*)"
}

stream() {
	"$BUILD_DIR/tests/tools/spe-stream" "$@"
}

wrap() {
	"$BUILD_DIR/tests/tools/spe-wrap" "$@"
}

decode() {
	run "$BRANCHSNOOP" decode spe "$@"
}

# convert FUNCTION [JQ OPTION...]: applies one of tests/lib/spe.jq to standard input.
convert() {
	jq -nc -L "$ROOT/tests/lib" "${@:2}" "include \"spe\"; $1"
}

perfs_packets() {
	perf report -f -D -i "$1" 2>perf.err | convert perfs_packets --raw-input
}

expect_same_lines() {
	(($(wc -l <"$1") >= 100)) || fail "'$1' has too few lines to prove anything"
	diff "$1" "$2" >out || fail "'$1' and '$2' differ"
}

test_packets_as_text_and_json() {
	bytes "$RETURN" 00 >raw
	decode raw
	expect_status 0
	expect_out '^0x0  address index=0 of=pc addr=0x401000 el=0 ns$'
	expect_out '^0xb  events value=0x82 retired mispredicted$'
	refuse_err .
	decode --json - <raw
	expect_jq 'map([.offset, .packet]) == [[0, "address"], [9, "operation"], [11, "events"],
		[14, "counter"], [17, "address"], [26, "end"], [27, "pad"]]'
}

test_records_and_their_summary() {
	bytes 00 00 "$RETURN" "$PC" 49 01 01 >raw
	decode --records --json raw
	expect_jq 'map([.offset, .pc, .target, .class, .total_latency]) ==
		[[2, "0x401000", "0x402040", "branch", 11], [29, "0x401000", null, "store", null]]'
	decode --records raw
	expect_out '^0x2  record pc=0x401000 target=0x402040 .* type=ret .*mispredicted$'
	decode --summary --json raw
	expect_jq '.[0] | .records == 2, .packets == 11, .kinds.address == 3, .dropped_records == 0'
}

test_packets_of_two_cpus_are_those_that_perf_prints() {
	stream 1 300 >cpu0
	stream 2 200 >cpu1
	wrap 4096 cpu0 cpu1 >perf.data
	perfs_packets perf.data | sort >theirs
	decode --json perf.data
	refuse_err .
	convert our_packets <out | sort >ours
	expect_same_lines theirs ours
}

test_branches_are_those_in_perfs_packets() {
	local file
	stream 3 400 >raw
	wrap 8192 raw >perf.data
	perfs_packets perf.data | convert branches >theirs
	for file in raw perf.data; do
		"$BRANCHSNOOP" trace --json -i $file | jq -c 'select(.kind == "hit") | .branches[0] + {tid} |
			[.from.addr, .to.addr, .tid, .latency, .mispredicted, .taken]' >ours
		expect_same_lines theirs ours
	done
	run "$BRANCHSNOOP" report --json --limit 0 -i perf.data
	expect_jq ".[0] | .samples == $(wc -l <theirs), ([.rows[].count] | add) == $(grep -c 'true]' theirs)"
	run "$BRANCHSNOOP" report --json --limit 0 --by cond -i perf.data
	expect_jq "[.[0].rows[].not_taken] | add == $(grep -c 'false]' theirs)"
}

test_packets_may_be_split_between_chunks() {
	local size
	stream 4 200 >raw
	"$BRANCHSNOOP" decode spe --records raw >whole
	for size in 1 13 64; do
		wrap $size raw >perf.data
		"$BRANCHSNOOP" decode spe --records - <perf.data | sed 's/^cpu 0  //' >joined
		expect_same_lines whole joined
	done
}

test_trace_report_and_top_keep_latency_apart_from_cycles() {
	bytes "$RETURN" "$RETURN" "$PC" 4a 01 42 42 01 "$PC" 49 00 01 >raw
	run "$BRANCHSNOOP" trace -i raw
	expect_status 0
	expect_out '0x401000 -> 0x402040 +ret +latency 11 +mispredicted$'
	expect_out '0x401000 -> 0x401004 +cond +not taken$'
	expect_err 'left out 1 record of other operations'
	run "$BRANCHSNOOP" trace --json -i - <raw
	expect_jq '.[1] | .source == "spe", .branches[0].latency == 11, .branches[0].cycles == null'
	run "$BRANCHSNOOP" report -i raw
	expect_out '^ *2 .* ret +0x401000 +0x402040'
	refuse_out CYCLES
	run "$BRANCHSNOOP" top -i raw --json
	expect_jq '.[-1] | .samples == 3, (.rows | map([.count, .mispredicted, .cycles_mean]) == [[2, 2, null]])'
}

test_input_format_names_a_stream_that_does_not_start_with_a_pc() {
	bytes 4a 12 "$PC" "$TARGET" 01 >raw
	run "$BRANCHSNOOP" trace -i raw
	expect_status 1
	expect_err 'give --input-format'
	run "$BRANCHSNOOP" trace -i raw --input-format spe
	expect_out '0x401000 -> 0x402040 +ret$'
}

test_invalid_and_truncated_packets_differ_and_decoding_goes_on() {
	bytes "$RETURN" "$PC" ff 4a 12 01 "$RETURN" b0 00 10 >raw
	decode --json raw
	expect_status 0
	expect_jq 'map(select(.error) | [.error, .offset]) == [["invalid", 36], ["truncated", 67]]'
	expect_err 'invalid.* offset 36$'
	expect_err 'truncated.* offset 67$'
	expect_err 'dropped: 2'
	run "$BRANCHSNOOP" report --json -i raw
	expect_jq '.[0] | .samples == 2, .skipped == 2'
	expect_err 'invalid packet at offset 36 '
	expect_err 'truncated packet at offset 67 '
}

test_a_record_without_its_end_is_truncated() {
	bytes "$RETURN" "$PC" 4a 12 >raw
	run "$BRANCHSNOOP" report --json -i raw
	expect_jq '.[0] | .samples == 1, .skipped == 1'
	expect_err 'truncated record at offset 27 '
	decode --records raw
	expect_err 'truncated records: 1, the first at offset 27$'
}

test_files_without_spe_fail() {
	decode /dev/null
	expect_status 1
	expect_err 'no SPE packet'
	decode "$ROOT/tests/data/format-1.data"
	expect_status 1
	expect_err 'no Arm SPE trace'
}
