# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # jq's variables
# Reading perf.data and text, merging, and diff.

make_recording() {
	"$BUILD_DIR/tests/programs/make-recording" "$@"
}

# figures ARGUMENT...: samples, entries, distinct pairs, mispredicted, and the hottest pair's count.
figures() {
	"$BRANCHSNOOP" report --raw --json "$@" 2>err | jq -r '[.samples, .entries, (.rows | length),
		([.rows[].mispredicted // 0] | add), (.rows | map(select(.from.addr != "0x0"))[0].count)] | join(" ")'
}

# The figures are those of `perf script -F brstack`.
test_real_recordings_and_texts_give_perfs_figures() {
	need_corpus
	local file want
	while read -r file want; do
		expect_eq "$(figures -i "$CORPUS/$file")" "$want" "$file"
	done <<-'END'
		perf-data/intel-westmere-gzip.data 9232 147712 447 9319 21790
		perf-data/intel-skylake-user.data 3740 119424 13 5 15930
		perf-data/intel-skylake-kernel.data 13 416 222 21 12
		perf-data/intel-sandybridge-systemwide-callchain.data 1856 29696 8630 1716 159
		perf-data/intel-celeron-attr80-callchain.data 923 14768 6810 880 228
		perf-data/intel-callstack-mode.data 29 69 8 0 21
		perf-data/x86-simpleperf.data 19 386 3 0 353
		perf-data/amd-zen4-spec.data 8 128 45 9 25
		perf-data/arm64-etm-user-hw-index.data 5 116 74 0 4
		perf-data/arm64-etm-kernel.data 24 1445 495 0 320
		brstack/ip-mmap.txt 3 96 6 0 21
		brstack/callstack-banner.txt 1 16 2 1 15
		brstack/pid-task-events-spec.txt 2 32 4 0 8
		brstack/pid-two-processes-types.txt 3 96 4 0 32
		brstack/bare.txt 13 416 222 21 12
		brstack/default-fields-dso.txt 8 128 45 9 25
		brstack/symbols.txt 50 800 66 41 96
	END
}

test_a_recording_without_branches_says_how_to_get_them() {
	need_corpus
	local file samples
	while read -r file samples; do
		run "$BRANCHSNOOP" report -i "$CORPUS/perf-data/nobranch-$file.data"
		expect_status 1
		expect_err "has $samples samples, but no branch records"
		expect_err 'perf record -b'
	done <<-'END'
		hybrid 7
		i686-six-events 703
		pipe 9
		zstd 8
		zstd-pipe 8
		zstd-compressed2 [1-9][0-9]*
	END
}

test_every_kind_of_input_agrees_with_perf() {
	make_recording 600 50 1 >a.data
	perf script -f -i a.data -F tid,time,brstack >a.txt 2>/dev/null
	"$BRANCHSNOOP" trace --raw --json -i a.data >a.json 2>/dev/null
	local want
	want="600 19200 50 $(grep -o /M/ a.txt | wc -l) $(grep -o '0x[0-9a-f]*/0x' a.txt | sort | uniq -c | sort -n | awk 'END { print $1 }')"
	expect_eq "$(figures -i a.data)" "$want" perf.data
	expect_eq "$(figures -i - < <(cat a.data))" "$want" "a pipe"
	expect_eq "$(figures -i a.txt)" "$want" text
	expect_eq "$(figures -i a.json)" "$want" JSON
	for file in a.txt a.json; do
		{ printf '\xef\xbb\xbfMonday, before the fix\r\n\r\n' && sed 's/$/\r\n\r/' $file; } >saved
		expect_eq "$(figures -i saved)" "$want" "$file from Windows"
	done
}

test_symbols_with_blanks_and_slashes_have_no_address() {
	echo 'my app 12/13 [002] 5.250000: 1 cycles: a<int, b>::operator/+0x4 (/lib/a b.so)/f+0x0 ([kernel.kallsyms])/M/-/-/7/CALL/- [unknown]/g+0x1/P/-/-/0//-' >a.txt
	run "$BRANCHSNOOP" trace --json -i a.txt
	expect_hits '.[0] | [.comm, .pid, .tid, .cpu, .time_ns] == ["my app", 12, 13, 2, 5250000000]'
	expect_hits '.[0].branches[1] | [.from.symbol, .from.module, .from.addr, .to.module, .type, .cycles, .mispredicted] ==
		["a<int, b>::operator/", "/lib/a b.so", null, "kernel", "call", 7, true]'
	expect_hits '.[0].branches[0] | [.from.symbol, .to.symbol, .cycles] == [null, "g", null]'
}

test_machines_merge_whatever_their_kaslr() {
	mkdir fleet
	make_recording 100 20 1 0xffffffff81000000 >fleet/a.data
	make_recording 100 20 1 0xffffffffa3200000 >fleet/b.data
	echo 'some notes' >fleet/README
	run "$BRANCHSNOOP" report --json -i fleet/a.data
	mv out one
	run "$BRANCHSNOOP" report --json -i fleet
	expect_err 'leaving out a file.*README'
	cat one >>out
	expect_jq '.[0].samples == 200 and (.[0].rows | map(.count)) == (.[1].rows | map(2 * .count))'
}

test_filters_by_task_time_and_function() {
	make_recording 100 20 1 >a.data
	printf '%s\n' 'ffffffff81000000 T first' 'ffffffff81000000 T _text' 'ffffffff81000100 T second' 'ffffffff81f00000 T _etext' >kallsyms
	expect_eq "$(figures -i a.data -p 7 --time 0.011,0.02 | cut -d' ' -f1)" 10
	expect_eq "$(figures -i a.data -p 8 | cut -d' ' -f1)" 0
	expect_eq "$(figures -i a.data --kallsyms kallsyms 'fir*' | cut -d' ' -f1)" 100
	expect_eq "$(figures -i a.data --kallsyms kallsyms second | cut -d' ' -f1)" 0
}

test_a_cut_or_damaged_file_gives_what_is_readable() {
	make_recording 100 20 1 >a.data
	local size=$((40 + 32 * 24)) end
	end=$(stat -c %s a.data)
	head -c $((end - 10 * size - 5)) a.data >cut.data
	run "$BRANCHSNOOP" report --json -i cut.data
	expect_status 0
	expect_jq '.[0] | .samples == 89 and .skipped == 1'
	expect_err "truncated at offset $((end - 11 * size));"
	printf '\0\0' | dd of=a.data bs=1 seek=$((end - 50 * size + 6)) conv=notrunc status=none
	run "$BRANCHSNOOP" report --json -i a.data
	expect_jq '.[0].samples == 50'
	expect_err "invalid at offset $((end - 50 * size));"
}

test_what_is_no_recording_is_refused() {
	echo hello >a.txt
	run "$BRANCHSNOOP" report -i a.txt
	expect_status 1
	expect_err "give --input-format"
	run "$BRANCHSNOOP" report -i a.txt -j cond
	expect_status 2
}

test_diff_finds_the_change_and_not_the_noise() {
	make_recording 2000 200 1 >a.data
	make_recording 1500 200 2 0xffffffffa3200000 >same.data
	make_recording 2000 201 3 0xffffffffa3200000 3 >changed.data
	run "$BRANCHSNOOP" diff --json a.data same.data
	expect_jq '.[0] | .compared == 200 and .rows == []'
	run "$BRANCHSNOOP" diff --json a.data changed.data
	expect_jq '.[0].rows | map([.change, .from.addr[-4:]]) | sort ==
		[["appeared", "3210"], ["mispredicts", "0010"], ["share", "0010"]]'
}

# Every release must go on reading this file, and giving these answers.
test_format_version_1_still_opens() {
	run "$BRANCHSNOOP" trace --json --no-lines -i "$ROOT/tests/data/format-1.data"
	expect_hit_count 5
	expect_jq '.[-1].thinned == 5'
	expect_hits 'all(.target == "array_map_alloc_check%return" and .via == "fexit" and .retval == -22 and
		.comm == "bad-map" and .args[0].name == "attr" and .stack[1].symbol == "map_create")'
	expect_hits '.[-1].branches | any(.type == "ind_call" and .entries == 3 and .to.symbol == "array_map_alloc_check") and
		any(.after_gap)'
	run "$BRANCHSNOOP" trace --disasm --no-lines -i "$ROOT/tests/data/format-1.data"
	expect_out 'cmp dword ptr \[rdi\+0x04\], 0x04'
}
