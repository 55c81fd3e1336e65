# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # jq's and awk's variables
# `export`: each format in the hands of the tool that it is for.

DATA=$ROOT/tests/data
FORMATS=(html dot folded pprof perfetto bolt autofdo profgen brstack csv)

export_as() {
	run "$BRANCHSNOOP" export --format "$@"
	expect_status 0
}

repeat() {
	local i
	for ((i = 0; i < $1; i++)); do
		echo "$2"
	done
}

# Newest branch first. Three times, main calls parse, which calls check and then emit. Once, main
# calls retry, which jumps to emit and is mispredicted. So there are 42 + 9 cycles.
write_calls() {
	{
		repeat 3 'parse+0x20/emit+0x0/P/-/-/5/CALL check+0x8/parse+0x15/P/-/-/4/RET parse+0x10/check+0x0/P/-/-/3/CALL main+0x10/parse+0x0/P/-/-/2/CALL'
		echo 'retry+0x8/emit+0x0/M/-/-/7/UNCOND main+0x30/retry+0x0/P/-/-/2/CALL'
	} | awk '{ printf "app 7/7 [001] 5.%06d: %s\n", NR, $0 }' >calls.txt
}

# A chain of calls through functions whose names mean something in some format.
NAMES='["</script><img src=x onerror=alert(1)>", "a\"b\\", "=cmd()", "a;b,c", "&lt;x\ny"]'
write_awkward_names() {
	jq -nc --argjson names "$NAMES" '
		def place($n; $offset): {addr: "0x\(40 + $n)00\($offset)", symbol: $names[$n], $offset, module: "/\($names[0])"};
		{kind: "header", schema: 1},
		{kind: "hit", time_ns: 1000, pid: 7, tid: 7, comm: $names[1],
		 branches: [range(4) | {from: place(.; 4), to: place(. + 1; 0), type: "call", cycles: 3, mispredicted: false}]}' >names.json
}

total_of_folded() {
	awk '{ sum += $NF } END { print sum + 0 }' "$1"
}

# csv_as_json FILE
csv_as_json() {
	/usr/bin/python3 -c 'import csv, json, sys
json.dump(list(csv.DictReader(open(sys.argv[1], newline="", encoding="utf-8"), strict=True)), sys.stdout)' "$1"
}

# pprof_total FILE... [OPTION...]
pprof_total() {
	go tool pprof -symbolize=none -top "$@" 2>>err | sed -nE 's/.* of ([0-9]+) total.*/\1/p'
}

# On each thread time never runs back, and each end closes a slice that began before it.
IS_WELL_NESTED='.[0].traceEvents | map(select(.ph != "M")) | group_by([.pid, .tid])[] |
	(map(.ts) | . == sort) and
	([foreach .[] as $e (0; . + ({B: 1, E: -1}[$e.ph] // 0))] | min >= 0 and last == 0)'

test_every_format_reads_every_kind_of_input() {
	local input format samples
	"$BRANCHSNOOP" trace --json -i "$DATA/format-1.data" >hits.json 2>err
	"$BUILD_DIR/tests/tools/spe-stream" 1 200 >spe.bin
	"$BUILD_DIR/tests/tools/spe-wrap" 1000 spe.bin >spe.data
	for input in "$DATA"/{format-1.data,brstack.txt,lbr.txt} hits.json spe.data; do
		for format in "${FORMATS[@]}"; do
			run "$BRANCHSNOOP" export -i "$input" -o "x.$format"
			if [[ $input == spe.data && $format =~ autofdo|profgen ]]; then
				expect_status 1
				expect_err 'SPE samples single branches'
			else
				expect_status 0
			fi
		done
		samples=$("$BRANCHSNOOP" report --json -i "$input" 2>err | jq .samples)
		expect_eq "$(total_of_folded x.folded) $(pprof_total x.pprof) $(wc -l <x.brstack)" \
			"$samples $samples $samples" "the totals of $input"
		expect_jq "[.[0].traceEvents[] | select(.ph == \"i\")] | length == $samples" x.perfetto
		dot -Tsvg x.dot >x.svg
		grep -q "id=\"samples\">$samples<" x.html || fail "the page of $input lacks its total"
	done
}

test_a_pt_trace_gives_bolt_the_branches_that_ran() {
	local tools=$BUILD_DIR/tests/tools program=$BUILD_DIR/tests/programs/known-path visit format
	need_pt_flow
	env -i "$tools/pt-steps" 500 "$program" 7 >known.pt
	"$tools/pt-wrap" 1001 maps <known.pt >known.data
	visit=$(nm "$program" | awk '$3 == "visit" { sub(/^0+/, "", $1); print $1 }')
	export_as bolt -i known.data --symfs / --binary "$program"
	expect_eq "$(awk -v visit="$visit" '$1 == "B" && $3 == visit { sum += $4 } END { print sum }' out)" 7 "calls of visit"
	for format in "${FORMATS[@]}"; do
		export_as "$format" -i known.data --symfs /
	done
}

test_folded_has_the_calls_that_had_not_returned() {
	write_calls
	export_as folded -i calls.txt
	expect_eq "$(<out)" $'main;parse;emit 3\nmain;retry;emit 1'
	export_as folded -i calls.txt --limit 1
	expect_eq "$(<out)" $'main;parse;emit 3\n(rare paths, merged) 1'
	export_as folded -i calls.txt --by path
	expect_out '^main\+0x30;retry\+0x8;emit 1$'
	expect_eq "$(total_of_folded out)" 4
	# Without types, a call is known by where it lands.
	sed -E 's/(CALL|RET|UNCOND)//g' calls.txt >untyped.txt
	export_as folded -i untyped.txt
	expect_eq "$(<out)" $'main;parse;emit 3\nmain;retry;emit 1'
}

test_graphviz_draws_edges_by_count_and_mispredicts() {
	write_calls
	export_as dot -i calls.txt
	dot -Tjson out >graph.json
	expect_jq '.[0] | (.objects | map(.label | split("\\n")[0])) as $names |
		[.edges[] | {key: "\($names[.tail]) \($names[.head])", value: .}] | from_entries |
		(map_values(.label) == {"main parse": " 3", "parse emit": " 3", "main retry": " 1", "retry emit": " 1 (100% missed)"}),
		(.["parse emit"].penwidth | tonumber) > (.["main retry"].penwidth | tonumber),
		.["retry emit"].color != .["main retry"].color' graph.json
}

# Caller N calls N times, so the lightest 40 have 820 of the 5050 calls.
test_a_big_graph_says_what_it_leaves_out() {
	awk 'BEGIN { for (n = 1; n <= 100; n++) for (i = 0; i < n; i++) print "caller" n "+0x4/hub+0x0/P/-/-/1/CALL" }' >fan.txt
	export_as dot -i fan.txt
	expect_out 'heaviest 60 of 100 edges; 40 left out, with 16.2% of the weight'
	expect_out '"caller41\\n41"'
	refuse_out '"caller40\\n'
	export_as html -i fan.txt
	expect_out 'heaviest 60 of 100 edges; 40 left out'
	export_as dot -i fan.txt --limit 0
	refuse_out 'left out'
	expect_eq "$(gc -e out | awk '{ print $1 }')" 100 "edges"
}

test_pprof_reads_and_merges_profiles() {
	write_calls
	export_as pprof -i calls.txt --host web1 -o one.pb.gz
	export_as pprof -i "$DATA/format-1.data" --host web2 -o two.pb.gz
	expect_eq "$(pprof_total one.pb.gz) $(pprof_total -sample_index=mispredicts one.pb.gz) $(pprof_total -sample_index=cycles one.pb.gz)" "4 1 51"
	run go tool pprof -traces one.pb.gz
	expect_eq "$(grep -A2 -E '^ +3 +emit' out | xargs)" "3 emit parse main"
	local hits target
	read -r hits target < <("$BRANCHSNOOP" report --json -i "$DATA/format-1.data" 2>err | jq -r '"\(.samples) \(.rows[0].target)"')
	expect_eq "$(pprof_total one.pb.gz two.pb.gz)" $((4 + hits))
	run go tool pprof -tags one.pb.gz two.pb.gz
	expect_out ' 4(\.0)? .*: web1$'
	expect_out " $hits(\\.0)? .*: web2\$"
	expect_out ": $target\$"
}

test_pprof_names_the_build() {
	"$BUILD_DIR/tests/programs/make-recording" 50 4 1 >made.data
	export_as pprof -i made.data -o made.pb.gz
	run go tool pprof -symbolize=none -raw made.pb.gz
	expect_out "^1: 0xffffffff81000000/0xffffffff82000000/0x0 \[kernel.kallsyms\] $(printf 'a made-up kernel id\0' | od -An -tx1 | tr -d ' \n')"
}

test_perfetto_nests_calls_before_their_sample() {
	write_calls
	export_as perfetto -i calls.txt
	expect_jq "$IS_WELL_NESTED"
	expect_jq '.[0].traceEvents | any(.name == "thread_name" and .args.name == "app" and .tid == 7),
		(map(select(.ph == "i").ts) == [5000001, 5000002, 5000003, 5000004])'
	expect_eq "$(jq -r '[.traceEvents[] | {B: "\(.name)(", E: ")", i: "\n"}[.ph]] | add' out | uniq | xargs)" \
		'main(parse(check()emit())) main(retry()emit())'
	# check ran for the 4 cycles before its return.
	expect_jq '.[0].traceEvents | map(select(.ph != "M")) | (.[3].ts - .[2].ts) * 1000 | round == 4'
	# Records that are longer than the time between them must not overlap.
	sed 's|/4/RET|/60000/RET|' calls.txt >slow.txt
	export_as perfetto -i slow.txt
	expect_jq "$IS_WELL_NESTED"
	cut -d: -f2 calls.txt >untimed.txt
	export_as perfetto -i untimed.txt
	expect_err 'no time for 4 samples'
	expect_jq "$IS_WELL_NESTED"
}

test_csv_has_the_figures_of_report() {
	local by
	for by in branch caller function path cond type line block hot; do
		export_as csv -i "$DATA/format-1.data" --by $by -g -o table.csv
		csv_as_json table.csv >both.json
		"$BRANCHSNOOP" report --json -i "$DATA/format-1.data" --by $by -g >>both.json 2>err
		expect_jq '(.[0] | length > 0 and all(has("null") | not)),
			(.[0] | map([.count, .from_addr, .to_symbol, .mispredicted, .not_taken] | map(. // ""))) ==
			(.[1].rows | map([.count, .from.addr, .to.symbol, .mispredicted, .not_taken] | map(. // "" | tostring)))' both.json
	done
	write_calls
	export_as csv -i calls.txt --sort cycles_mean --limit 1
	csv_as_json out >rows.json
	expect_jq '.[0] | map([.from, .to, .cycles_mean]) == [["retry+0x8", "emit", "7"]]' rows.json
}

# A loop from 0x401010 to 0x401020 in a program mapped at 0x400000, which then calls a library.
write_loop() {
	cat >loop.txt <<-'END'
		PERF_RECORD_MMAP2 12/12: [0x401000(0x1000) @ 0x1000 <0123abcd>]: r-xp /opt/app
		PERF_RECORD_MMAP2 12/12: [0x7f0000002000(0x1000) @ 0x2000 <4567abcd>]: r-xp /opt/lib.so
		12 401010 0x7f0000002008/0x401035/P/-/-/1 0x401030/0x7f0000002000/P/-/-/1 0x401020/0x401010/M/-/-/1 0x401020/0x401010/P/-/-/1
	END
}

test_optimisers_get_one_binarys_branches_and_ranges() {
	write_loop
	export_as bolt -i loop.txt
	expect_err 'the profile is of /opt/app'
	expect_err 'not at hand'
	expect_eq "$(paste -sd, out)" 'B 401020 401010 2 1,B 401030 X:0 1 0,B X:0 401035 1 0,F 401010 401020 1,F 401010 401030 1'
	export_as bolt -i loop.txt --binary lib.so
	expect_eq "$(paste -sd, out)" 'B 2008 X:0 1 0,B X:0 2000 1 0,f 2000 2008 1'
	export_as autofdo -i loop.txt
	expect_eq "$(paste -sd, out)" '2,1010-1020:1,1010-1030:1,0,1,1020->1010:2'
	export_as profgen -i loop.txt
	expect_eq "$(paste -sd, out)" '2,10-20:1,10-30:1,1,20->10:2'
}

test_the_kernels_profile_is_free_of_kaslr() {
	"$BUILD_DIR/tests/programs/make-recording" 10 1 1 0xffffffff9a000000 >moved.data
	export_as bolt -i moved.data --binary kernel
	expect_out '^B ffffffff81000010 ffffffff81000020 320 '
}

test_a_format_says_what_the_input_lacks() {
	write_loop
	write_calls
	run "$BRANCHSNOOP" export --format bolt -i loop.txt --binary other
	expect_status 1
	expect_err 'no branch of the input is in other'
	expect_err 'such as /opt/app, /opt/lib.so'
	cp "$BUILD_DIR/branchsnoop" app
	run "$BRANCHSNOOP" export --format bolt -i loop.txt --binary ./app
	expect_status 1
	expect_err 'another build .* 0123abcd'
	run "$BRANCHSNOOP" export --format autofdo -i calls.txt
	expect_status 1
	expect_err 'names but no addresses'
	refuse_out .
}

test_names_lead_to_addresses_in_the_binary() {
	local main
	main=$(nm "$BUILD_DIR/branchsnoop" | awk '$3 == "main" { print $1 }')
	echo 'main+0x20/main+0x4/P/-/-/1/ main+0x20/main+0x4/P/-/-/1/' >named.txt
	export_as bolt -i named.txt --binary "$BUILD_DIR/branchsnoop"
	expect_out "$(printf '^B %x %x 2 0$' $((0x$main + 0x20)) $((0x$main + 4)))"
}

test_awkward_names_stay_text() {
	write_awkward_names
	local shown
	shown=$(jq -c 'map(gsub("\n"; "\\x0a"))' <<<"$NAMES")
	export_as folded -i names.json
	expect_eq "$(<out)" "$(jq -r 'map(gsub(";"; "\\x3b")) | join(";") + " 1"' <<<"$shown")"
	export_as dot -i names.json
	dot -Tjson out >graph.json
	expect_jq "[.[0].objects[] | first(._ldraw_[].text | values)] | sort == ($shown | sort)" graph.json
	export_as perfetto -i names.json
	expect_jq "[.[0].traceEvents[] | select(.ph == \"B\").name] == $shown"
	export_as csv -i names.json
	csv_as_json out >rows.json
	expect_jq ".[0] | all(.[][]; test(\"^[-=+@]\") | not),
		(map(.to_symbol | ltrimstr(\"'\")) == ${shown}[1:])" rows.json
	export_as pprof -i names.json -o names.pb.gz
	go tool pprof -traces names.pb.gz | awk '/^-+\+/ { traces++ } traces == 1' | sed -nE 's/^ +1? {3,}([^ ])/\1/p' | jq -R . >frames.json
	expect_jq "reverse == $shown" frames.json
	export_as html -i names.json -o names.html
	run "$ROOT/tests/lib/page.py" names.html 'texts=.node title' 'script=document.querySelectorAll("script, img").length'
	expect_status 0
	expect_jq "(.[0] | sort) == ($shown | sort), .[1] == 1"
}

test_the_page_sorts_searches_and_turns_dark() {
	write_calls
	export_as html -i calls.txt -o page.html
	local from='texts=#by-branch td:nth-last-child(2)' paper='script=getComputedStyle(document.body).backgroundColor'
	run "$ROOT/tests/lib/page.py" page.html \
		'click=#by-branch th:nth-child(5)' "$from" 'click=#by-branch th:nth-child(5)' "$from" \
		search=RETRY "$from" 'texts=.node:not(.faded) title' 'texts=#functions summary b' search= \
		'click=.node[data-node="0"]' 'script=document.getElementById("search").value' 'texts=.node[data-node="0"] title' search= \
		'texts=.link.m4 text' 'texts=#by-path td' 'texts=figure rect title' \
		scheme=light "$paper" scheme=dark "$paper" click=#theme "$paper"
	expect_status 0
	expect_jq '.[0][:4] == ["retry+0x8", "parse+0x20", "check+0x8", "parse+0x10"], .[1][-1] == "retry+0x8",
		(.[2] | sort) == ["main+0x30", "retry+0x8"], (.[3] | sort) == ["emit", "main", "retry"], .[4] == ["retry"],
		[.[5]] == .[6], .[7] == ["1 (100% missed)"], .[8][:3] == ["3", "75.0%", "main → parse → emit"],
		(.[9] | length == 6 and index("4 cycles: 3")),
		.[10] == "rgb(255, 255, 255)", .[11] == "rgb(15, 19, 24)", .[12] == .[10]'
}

# page_rows FILE TABLE: its rows as `report` would print them, with one space between cells.
page_rows() {
	sed -n "/id=\"by-$2\"/,/<\/tbody>/p" "$1" | sed -nE '/^<tr>/ { s/<[^>]*>/ /g; s/ +/ /g; s/^ | $//g; p }' | sort
}

test_the_pages_tables_equal_reports() {
	local by
	export_as html -i "$DATA/format-1.data" -o page.html
	for by in branch function cond type block hot; do
		"$BRANCHSNOOP" report --by $by --limit 0 -i "$DATA/format-1.data" 2>err |
			sed -nE '/^ *[-0-9]/ { s/ +/ /g; s/^ | $//g; p }' | sort >theirs
		[[ -s theirs ]] || fail "report has no $by rows"
		expect_eq "$(page_rows page.html $by)" "$(<theirs)" "the $by table"
	done
}

test_long_names_do_not_swell_the_page() {
	awk 'BEGIN { for (i = 0; i < 500; i++) name = name "&"
		for (n = 0; n < 3000; n++) { for (i = 0; i < 6; i++) printf "f%d%s+0x%x/f%d%s+0x0/P/-/-/%d/IND_CALL ", n + i + 1, name, i + 4, n + i, name, n; print "" } }' >long.txt
	export_as html -i long.txt --limit 0
	(($(stat -c %s out) < 5000000)) || fail "the page has $(stat -c %s out) bytes"
	expect_out 'rarer rows left out'
}

test_brstack_equals_perfs_text() {
	"$BUILD_DIR/tests/programs/make-recording" 300 5000 1 >made.data
	local file
	for file in made.data "$DATA/format-1.data"; do
		export_as brstack -i "$file"
		expect_out /0x
		perf script -f -F brstack -i "$file" 2>err | cmp - out
	done
}

test_real_recordings_give_perfs_text_and_figures() {
	need_corpus
	local file
	# perf 6.1 cannot open the one of simpleperf.
	for file in "$CORPUS"/perf-data/{intel,amd,arm64}-*.data; do
		export_as brstack -i "$file"
		perf script -f --no-itrace -F brstack -i "$file" 2>err | cmp - out
		mv out text
		export_as folded -i "$file"
		expect_eq "$(total_of_folded out)" "$(wc -l <text)" "the samples of $file"
	done
	file=$CORPUS/perf-data/intel-westmere-gzip.data
	export_as bolt -i "$file"
	expect_out '^B 4078ce 4078b0 21790 '
	export_as pprof -i "$file" -o gzip.pb.gz
	expect_eq "$(pprof_total -sample_index=mispredicts gzip.pb.gz)" 9319
	run go tool pprof -symbolize=none -tags gzip.pb.gz
	expect_out ": $(perf report -f --header-only -i "$file" 2>/dev/null | sed -n 's/^# hostname : //p')\$"
	run "$BRANCHSNOOP" export --format autofdo -i "$CORPUS/perf-data/intel-callstack-mode.data"
	expect_status 1
	expect_err 'its filter kept only some kinds'
}

expect_only_the_old_file() {
	expect_status 1
	expect_eq "$(ls -A results) $(<results/old.html)" "old.html old"
}

test_a_failed_export_spares_the_old_file() {
	write_calls
	mkdir results
	echo old >results/old.html
	run "$BRANCHSNOOP" export -i calls.txt -i absent -o results/old.html
	expect_only_the_old_file
	run "$BRANCHSNOOP" export -i absent -o results/new.html
	expect_only_the_old_file
	run bash -c 'ulimit -f 4; exec "$@"' - "$BRANCHSNOOP" export -i calls.txt -o results/old.html
	expect_only_the_old_file
	expect_err 'File too large'
	expect_err 'nothing was changed'
}

test_a_signal_leaves_no_partial_file() {
	local signal pid
	"$BUILD_DIR/tests/programs/make-recording" 20000 10 1 | "$BRANCHSNOOP" export --format brstack -i - >long.txt 2>err
	mkdir results
	mkfifo pipe
	for signal in TERM KILL; do
		echo old >results/old.brstack
		"$BRANCHSNOOP" export -i - -o results/old.brstack <pipe 2>err &
		pid=$!
		exec 3>pipe
		cat long.txt >&3 # more than a pipe holds, so the export is under way
		kill -$signal $pid
		exec 3>&-
		! wait $pid || fail "the export succeeded after SIG$signal"
		expect_eq "$(ls -A results) $(<results/old.brstack)" "old.brstack old" "what SIG$signal left"
	done
}

test_a_link_is_replaced_and_a_pipe_is_written() {
	write_calls
	echo precious >victim
	ln -s victim link.folded
	export_as folded -i calls.txt -o link.folded
	expect_eq "$(<victim) $(stat -c '%F %a' link.folded)" "precious regular file 600"
	mkfifo pipe
	cat pipe >piped &
	export_as folded -i calls.txt -o pipe
	wait
	cmp piped link.folded
	export_as folded -i calls.txt -o >(cat >substituted)
	wait $!
	cmp substituted link.folded
}

test_wrong_usage() {
	local arguments message
	write_calls
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086 # several words
		run "$BRANCHSNOOP" export $arguments
		expect_status 2
		expect_err "$message"
	done <<-'END'
		-i calls.txt|needs a format
		-i calls.txt -o x.png|does not tell the format
		-i calls.txt --format svg|html.*dot.*folded
		--format dot|needs something to read
		-i calls.txt --format csv -o calls.txt|both the input and the output
		-i calls.txt --format csv --sort nothing|cannot be sorted
		-i calls.txt --format dot --by cond|does not apply
		-i calls.txt --format bolt --limit 3|does not apply
	END
}
