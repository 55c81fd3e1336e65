# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# What holds for any recording, tried on seeded ones.

SAMPLE_SIZE=$((40 + 32 * 24))

make_recording() {
	"$BUILD_DIR/tests/programs/make-recording" "$@"
}

# Four of a recording's branches to a function.
write_kallsyms() {
	local i
	echo 'ffffffff81000000 T _text'
	for ((i = 0; i < 100; i++)); do
		printf '%x T function_%d\n' $((0xffffffff81000008 + 256 * i)) $i
	done
	echo 'ffffffff81f00000 T _etext'
}

# typed_text SEED: samples as `perf script` prints them, with every type and some absent fields.
typed_text() {
	awk -v seed="$1" 'BEGIN {
		srand(seed); split("COND UNCOND IND CALL IND_CALL RET", types); split("P M -", guesses)
		for (sample = 0; sample < 200; sample++) {
			for (left = 1 + int(rand() * 16); left; left--) {
				from = int(rand() * 40)
				printf " 0xffffffff8100%04x/0xffffffff8100%04x/%s/-/-/%d/%s", 128 * from + 16,
					256 * int(rand() * 4) + 8, guesses[1 + int(rand() * 3)], rand() * 300, types[1 + from % 6]
			}
			print ""
		}
	}'
}

table() {
	"$BRANCHSNOOP" report --json --kallsyms kallsyms "$@" 2>err
}

test_merged_files_give_the_tables_of_their_concatenation() {
	local seed by
	write_kallsyms >kallsyms
	for seed in 1 2 3; do
		typed_text $seed >$seed.txt
	done
	cat 1.txt 2.txt 3.txt >all
	for by in branch function path indirect cond type line; do
		table --by $by -i all >out
		table --by $by -i 1.txt -i 2.txt -i 3.txt >>out
		expect_jq '.[0] == .[1] and .[0].samples == 600 and (.[0].rows | length > 1)'
	done
}

test_merged_recordings_give_the_counts_of_perfs_text() {
	local seed
	write_kallsyms >kallsyms
	for seed in 1 2 3; do
		make_recording $((seed * 2500)) $((seed * 100)) $seed >$seed.data
		perf script -f -i $seed.data -F brstack 2>/dev/null
	done | tr -s ' ' '\n' | awk -F / 'NF { count[$1 " " $2]++; missed[$1 " " $2] += $3 == "M" }
		END { for (pair in count) print pair, count[pair], missed[pair] }' | sort >theirs
	table -i 1.data -i 2.data -i 3.data |
		jq -r '.rows[] | "\(.from.addr) \(.to.addr) \(.count) \(.mispredicted)"' | sort >ours
	expect_eq "$(wc -l <theirs)" 300
	diff theirs ours
}

test_each_tables_rows_sum_to_what_it_counts() {
	local by pattern
	write_kallsyms >kallsyms
	typed_text 4 >a.txt
	while read -r by pattern; do
		table --by "$by" -i a.txt >out
		expect_jq "[.[0].rows[].count] | add == $(grep -oE "$pattern" a.txt | wc -l)"
	done <<-'END'
		branch /-/-/
		type /-/-/
		line /-/-/
		indirect /IND
		cond /COND
		path ^.
	END
}

# As when perf writes three CPUs' buffers in turn: each has the same times.
test_samples_come_out_in_the_order_of_time() {
	local seed file
	make_recording 0 1 1 >a.data
	dd if=/dev/zero of=a.data bs=1 seek=48 count=8 conv=notrunc status=none
	for seed in 1 2 3; do
		make_recording 500 50 $seed | tail -c $((500 * SAMPLE_SIZE)) | split -d -b $((100 * SAMPLE_SIZE)) - "cpu$seed."
		make_recording 500 50 $seed | "$BRANCHSNOOP" trace --json -i - 2>err | grep '"hit"' >>apart
	done
	# A round ends with a record of type 68. The last CPU is always a round behind.
	printf '\x44\0\0\0\0\0\x08\0' >end
	cat a.data cpu{1,2}.00 end cpu{1,2}.01 cpu3.00 end cpu{1,2}.02 cpu3.01 end cpu{1,2}.03 cpu3.02 end \
		cpu{1,2}.04 cpu3.03 end cpu3.04 >even.data
	cat a.data cpu{1,2}.00 end cpu{1,2}.0{1..4} cpu3.* end >uneven.data
	for file in even.data uneven.data; do
		"$BRANCHSNOOP" trace --json -i $file 2>err | grep '"hit"' >together
		expect_eq "$(wc -l <together)" 1500
		sort -s -t : -k 3,3n apart | cmp - together
	done
}

test_equal_paths_come_in_the_same_order_each_time() {
	write_kallsyms >kallsyms
	typed_text 5 >a.txt
	table --by path -i a.txt >out
	table --by path -i a.txt >>out
	expect_jq '.[0] == .[1] and (.[0].rows | length > 100)'
}
