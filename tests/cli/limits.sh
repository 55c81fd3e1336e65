# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Each limit that the documentation states for files, passed by far, with little memory.

MB=$((1 << 20))

# capped MEGABYTES ARGUMENT...: like `run`. The cap is on address space, of which the program and
# its libraries take about 20 MB. Sanitizers and emulators need far more, and run without one.
capped() {
	local cap=(prlimit --as=$(($1 * MB)))
	[[ ! ${NO_MEMORY_CAP:-} ]] || cap=()
	run "${cap[@]}" "$BRANCHSNOOP" "${@:2}"
	refuse_err 'out of memory'
}

# repeated TEXT BYTES
repeated() {
	yes "$1" | tr -d '\n' | head -c "$2"
}

# little_endian BYTES NUMBER
little_endian() {
	local i
	for ((i = 0; i < $1; i++)); do
		printf '%b' "\\x$(printf %02x $(($2 >> 8 * i & 255)))"
	done
}

# poke FILE OFFSET NUMBER
poke() {
	little_endian 8 "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# Where the fields of a perf.data's header are.
ATTRS_SIZE=32 DATA_OFFSET=40 DATA_SIZE=48
SAMPLE_SIZE=$((40 + 32 * 24))
HIT='{"kind":"hit","branches":[{"from":{"addr":"0x1"},"to":{"addr":"0x2"}}]}'

make_recording() {
	"$BUILD_DIR/tests/programs/make-recording" "$@"
}

# A recording without its samples, and without an end.
make_open_recording() {
	make_recording 0 1 1 >"$1"
	poke "$1" $DATA_SIZE 0
}

test_an_endless_input_is_judged_by_its_first_64_kb() {
	capped 40 report -i - < <(yes)
	expect_status 1
	expect_err 'first 64 KB'
}

test_options_past_their_limits_are_wrong_usage() {
	capped 40 report -i /dev/null --depth 1000001
	expect_status 2
	expect_err 'from 1 to 1000000'
	capped 40 report -i /dev/null -p "$(seq -s , 33)"
	expect_status 2
	expect_err 'at most 32'
	capped 40 report -i /dev/null -x "$(seq -s , 17)"
	expect_status 2
	expect_err 16
}

test_a_long_file_needs_no_more_memory_than_a_short_one() {
	make_recording 100000 100 1 >a.data
	capped 48 report --json -i a.data
	expect_jq '.[0].entries == 3200000'
	capped 48 trace --json -o /dev/null -i a.data
	expect_err '^100000 samples'
}

test_records_out_of_order_wait_in_64_mb() {
	make_open_recording start
	make_recording 500 10 1 | tail -c $((500 * SAMPLE_SIZE)) >samples
	capped 104 report --json -i - < <(cat start && yes samples | head -n 600 | xargs cat)
	expect_jq '.[0] | .samples == 300000 and .skipped == 0'
}

test_a_section_of_more_than_64_mb_is_not_read() {
	make_recording 1 1 1 >a.data
	truncate -s 1G a.data
	poke a.data $ATTRS_SIZE $((64 * MB + 1))
	capped 40 report -i a.data
	expect_status 1
	expect_err 'header'
}

test_a_section_full_of_ids_is_not_indexed_whole() {
	make_recording 1 1 1 >a.data
	local ids_place end
	ids_place=$(($(od -An -tu8 -j $DATA_OFFSET -N 8 a.data) - 16)) end=$(stat -c %s a.data)
	seq 10000000 20000000 | tr -d '\n' | head -c $((64 * MB)) >>a.data
	poke a.data $ids_place "$end"
	poke a.data $((ids_place + 8)) $((64 * MB))
	capped 256 report --json -i a.data
	expect_jq '.[0].samples == 1'
}

# Each zstd block says "128 KB of the byte 8", which are records of an unknown kind.
test_compressed_records_are_never_unpacked_whole() {
	local blocks=4096
	make_open_recording a.data
	{
		little_endian 4 81 && little_endian 2 0 && little_endian 2 $((8 + 6 + 4 * blocks))
		printf '\x28\xb5\x2f\xfd\x00\x38'
		printf '\x02\x00\x10\x08%.0s' $(seq $blocks)
	} >>a.data
	capped 48 report --json -i a.data
	expect_jq ".[0].skipped == $((blocks * 128 * 1024 / 0x808))"
}

test_a_line_of_text_of_more_than_256_kb_costs_only_itself() {
	local line='0x1/0x2/P/-/-/0'
	capped 40 report --json -i - < <(echo $line && repeated x $((100 * MB)) && echo && echo $line)
	expect_jq '.[0].samples == 2'
}

test_a_line_of_json_of_more_than_64_mb_costs_only_itself() {
	capped 192 report --json -i - < <(echo "$HIT" && echo -n '{"kind":"hit","comm":"' &&
		repeated x $((200 * MB)) && echo '"}' && echo "$HIT")
	expect_jq '.[0] | .samples == 2 and .skipped == 1'
	expect_err "line at offset $((${#HIT} + 1)) is too large"
}

test_a_line_of_json_that_is_all_structure_costs_only_itself() {
	local value
	for value in '{},' '[],' '1,'; do
		capped 256 report --json -i - < <(echo -n '{"kind":"hit","branches":[' &&
			repeated "$value" $((30 * MB)) && echo '{}]}' && echo "$HIT")
		expect_jq '.[0] | .samples == 1 and .skipped == 1'
		expect_err 'line at offset 0 is too large'
	done
}

test_a_table_past_64_mb_merges_rows_and_keeps_its_total() {
	make_recording 16000 200000 1 >a.data
	capped 400 report --json -i a.data
	expect_out '"merged":true'
	expect_eq "$(grep -oE '"count":[0-9]+' out | awk -F : '{ sum += $2 } END { print sum }')" 512000
}

# After the start, each byte is one taken conditional, and no PSB ever comes.
test_a_pt_trace_without_an_end_is_not_kept_whole() {
	capped 96 report --json -i - < <(printf '\x02\x82%.0s' {1..8} && printf '\x99\x01\x02\x23\x31\x00\x10' &&
		repeated $'\x06' $((100 * MB)))
	expect_status 0
	expect_jq '.[0].skipped > 0'
}
