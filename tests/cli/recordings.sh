# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# What perf and LLVM write: whose each sample is, of which event, and in which form.
# shellcheck source=tests/lib/recordings.sh
source "$ROOT/tests/lib/recordings.sh"

script() {
	perf script -f "$@" 2>perf.err
}

samples() {
	"$BRANCHSNOOP" report --json "$@" 2>err | jq .samples
}

# Two processes with the program at different addresses; a thread of the first, and a child of it.
record_family() {
	link_app app
	describe <<-'END'
		r = Recording()
		r.name(100, 100, "my app 1", True)
		one = r.load(100, Elf("app"), 0x555500000000)
		r.name(200, 200, "other", True)
		two = r.load(200, Elf("app"), 0x400000)
		r.fork(100, 100, 101)
		r.fork(100, 1234567, 1234567)
		for pid, tid, at in (100, 100, one), (200, 200, two), (100, 101, one), (1234567, 1234567, one):
		    r.sample(pid, [(at["call_leaf"], at["leaf"]), (at["leaf_ret"], at["after_leaf"])], tid, period=200)
		r.write("a.data")
	END
	FAMILY_ROWS='4 leaf+1>work+10, 4 work+5>leaf+0'
}

test_text_has_the_rows_of_its_recording_whatever_its_fields() {
	record_family
	expect_eq "$(rows -i a.data)" "$FAMILY_ROWS"
	local fields events
	for fields in '' ip pid tid pid,tid pid,ip tid,ip period period,ip pid,period,ip comm comm,period,ip \
		comm,tid,ip comm,tid,cpu,misc,time,period,event,ip,sym,dso event,ip; do
		for events in '' --show-task-events; do
			script -i a.data --show-mmap-events $events -F "brstack${fields:+,$fields}" >a.txt
			expect_eq "$(rows -i a.txt)" "$FAMILY_ROWS" "-F $fields $events"
		done
	done
}

test_a_lone_id_is_a_pid_or_a_tid_and_a_period_is_neither() {
	record_family
	local fields want
	while read -r fields want; do
		script -i a.data --show-mmap-events --show-task-events -F "$fields,brstack" >a.txt
		expect_eq "$(tasks -i a.txt | sed 's/ work,*//g')" "$want" "-F $fields"
	done <<-'END'
		pid,tid 100/100 200/200 100/101 1234567/1234567
		tid 100/100 200/200 100/101 1234567/1234567
		comm,tid,period,ip 100/100 200/200 100/101 1234567/1234567
		tid,misc,time 100/100 200/200 100/101 1234567/1234567
		pid 100/100 200/200 100/100 1234567/1234567
		period,ip null/null null/null null/null null/null
		comm,period null/null null/null null/null null/null
		ip null/null null/null null/null null/null
	END
	script -i a.data -F period,ip,brstack >a.txt
	expect_eq "$(samples -i a.txt -p 200)" 0
	expect_err "has 4 samples, but the filters let none through: no sample has a task's id"
	refuse_err 'no samples'
	script -i a.data -F pid,brstack >a.txt
	expect_eq "$(samples -i a.txt -p 100)" 2
	script -i a.data --show-task-events -F tid,brstack >a.txt
	expect_eq "$(samples -i a.txt -p 100) $(samples -i a.txt -t 101) $(samples -i a.txt --comm 'my app 1')" "2 1 3"
}

test_a_tasks_name_may_look_like_other_fields() {
	describe <<-'END'
		r = Recording()
		for pid, name in enumerate(("pool [1]", "worker 3", "1234", "a:", "dd", "U"), 100):
		    r.name(pid, pid, name)
		    r.sample(pid, [(0x401136, 0x401110)], period=200)
		r.write("a.data")
	END
	local fields want names='pool [1]|worker 3|1234|a:|dd|U'
	while read -r fields want; do
		script -i a.data -F "$fields,brstack" >a.txt
		run "$BRANCHSNOOP" trace --json -i a.txt
		expect_eq "$(jq -rs 'map(select(.kind == "hit")) |
			"\(.[0].cpu) \(map(.pid) | add) \(map(.comm // empty) | join("|"))"' out | sed 's/ $//')" \
			"$want" "-F $fields"
		expect_eq "$(samples -i a.txt)" 6 "-F $fields"
	done <<-END
		comm,tid,cpu,time 0 615 $names
		comm,pid,tid,period,event null 615 $names
		comm,time null null $names
		comm,cpu,misc,period 0 null $names
		comm,misc,period null null $names
		comm,event null null $names
		misc,period,event null null
	END
}

test_the_task_stands_above_a_call_stack() {
	describe <<-'END'
		r = Recording(stacks=True)
		for pid in 100, 1234567:
		    r.sample(pid, [(0x401136, 0x401110)], stack=(0x401110, 0x401200))
		r.write("a.data")
	END
	local fields
	for fields in pid comm,pid,time; do
		script -i a.data -F $fields,ip,brstack >a.txt
		expect_eq "$(tasks -i a.txt)" "100/100 null, 1234567/1234567 null" "-F $fields"
	done
}

test_the_first_name_of_a_line_is_told_from_what_precedes_it() {
	record_family
	hide_labels
	local fields
	for fields in '' ip ip,sym ip,sym,symoff ip,sym,symoff,dso ip,dso pid comm period,ip event \
		comm,tid,time,period,event,ip,sym,symoff,dso; do
		script -i a.data -F "brstacksym${fields:+,$fields}" >a.txt
		expect_eq "$(rows -i a.txt)" "$FAMILY_ROWS" "-F $fields"
	done
	# Neither the entry before nor the end of a number tells where "first" starts.
	objcopy --redefine-sym leaf=first app
	describe <<-'END'
		r = Recording()
		at = r.load(100, Elf("app"), 0x555500000000)
		r.sample(100, [(at["first"] + 1, at["work"] + 10)])
		r.write("one.data")
	END
	for fields in ip ip,sym ip,sym,symoff pid,tid,ip pid,tid,ip,sym comm,misc,ip,sym; do
		script -i one.data -F "brstacksym,$fields" >a.txt
		expect_eq "$(rows -i a.txt)" '1 first+1>work+10' "-F $fields"
	done
	local name
	for name in 'V::size() const' 'operator new' '(anonymous namespace)::add' 'net/http.serve' \
		'JS:*spin /app/loop.js:3' 'A<int>::operator>'; do
		echo "$name+0x4/$name+0x20/P/-/-/3//- $name+0x4/$name+0x20/P/-/-/3//- " >a.txt
		echo "  app  100  5.000001: $name+0x4/$name+0x20/P/-/-/3//- " >>a.txt
		expect_eq "$(rows -i a.txt)" "3 $name+4>$name+32"
	done
}

test_llvms_forms_of_text() {
	printf '7\n 401136 0x401136/0x401110/P/-/-/1\n 401136 0x401136/0x401110/P/-/-/1\n' >a.txt
	expect_eq "$(rows -i a.txt)" '8 ?>?'
	printf '; CHECK: 0x1/0x2\n7\n\t401136\n 0x401136/0x401110 0x401150/0x401120\n' >a.txt
	expect_eq "$(rows -i a.txt)" '7 ?>?, 7 ?>?'
	expect_jq '.[0] | .skipped == 0 and all(.rows[]; .mispredicted == null)'
	printf ' 0x401136/0x401110/P/-/-/1\n 0x401136/0x4011' >a.txt
	expect_eq "$(rows -i a.txt)" '1 ?>?'
	expect_err 'line 2 .* cut'
	printf '99999999999\n 0x401136/0x401110\n' >a.txt
	expect_eq "$(samples -i a.txt)" 0
	expect_err 'count is over'

	link_app app --build-id=0xc0ffee0102030405
	local leaf id
	leaf=0x$(nm app | sed -n 's/^0*\(.*\) t leaf$/\1/p')
	for id in c0ffee01 deadbeef; do
		echo "  $id:${leaf#0x} $id:$leaf/$id:$leaf/P/-/-/9"
	done >a.txt
	expect_eq "$(rows -i a.txt)" '1 ?>?, 1 ?>?'
	expect_eq "$(rows -i a.txt --binary app)" '1 ?>?, 1 leaf+0>leaf+0'
}

test_a_long_header_and_trailing_spaces_change_nothing() {
	link_app app
	record_app a.data
	{ seq -f 'line %g of a long preamble' 9000 && script -i a.data --header --show-mmap-events -F ip,brstack; } |
		sed 's/$/  \t/' >a.txt
	expect_eq "$(rows -i - <a.txt)" "$APP_ROWS"
}

test_a_compressed_file_is_refused_with_the_command_that_unpacks_it() {
	link_app app
	record_app a.data
	local pack
	for pack in gzip zstd xz; do
		$pack -c a.data >packed
		run "$BRANCHSNOOP" report -i packed
		expect_status 1
		# shellcheck disable=SC2016 # the message's quotes
		eval "$(sed -n 's/.*unpack it with `\(.*\)`.*/\1/p' err)"
		expect_eq "$(rows -i unpacked)" "$APP_ROWS" "$pack"
		rm unpacked
	done
}

test_a_folder_of_threads_is_one_recording_in_the_order_of_time() {
	link_app app
	describe <<-'END'
		r = Recording()
		r.name(100, 100, "app")
		r.part = 10
		at = r.load(100, Elf("app"), 0x10000)
		for tid, part in (101, 0), (102, 10), (103, 1), (104, 0):
		    r.part = part
		    r.sample(100, [(at["call_leaf"], at["leaf"])], tid)
		r.write("fleet/perf.data")
	END
	expect_eq "$(script -i fleet/perf.data -F tid | xargs)" "101 102 103 104" "what perf reads"
	local path
	for path in fleet/perf.data fleet/perf.data/data fleet; do
		expect_eq "$(tasks -i $path)" "100/101 leaf, 100/102 leaf, 100/103 leaf, 100/104 leaf" $path
	done
	cp fleet/perf.data/data header
	expect_eq "$(samples -i header)" 0
	expect_err 'only the header of a .perf record --threads'
}

test_deferred_frames_join_their_samples() {
	link_app app
	describe <<-'END'
		r = Recording(stacks=True)
		at = r.load(100, Elf("app"), 0x10000)
		for tid, cookie in (100, 1), (101, 2), (100, 1), (102, 3):
		    r.sample(100, [(at["loop_end"], at["loop"])], tid, stack=(IN_KERNEL, 2**63, USER_DEFERRED, cookie))
		r.deferred(100, 101, 2, [at["leaf"], at["after_leaf"]])
		r.deferred(100, 100, 1, [at["loop"]])
		r.write("a.data")
	END
	run "$BRANCHSNOOP" trace --json -g -i a.data
	expect_jq 'map(select(.kind == "hit") | [.tid, .stack[].symbol]) | sort ==
		[[100, null, "work"], [100, null, "work"], [101, null, "leaf", "work"], [102, null]]'
	expect_jq '.[-1].skipped == 0'
}

# record_events FILE NAME=SAMPLES...: the last event's samples come first.
record_events() {
	describe "$@" <<-'END'
		import sys
		events = [word.rsplit("=", 1) for word in sys.argv[2:]]
		r = Recording([name for name, _ in events])
		for index, (_, count) in reversed(list(enumerate(events))):
		    for _ in range(int(count)):
		        r.sample(1, [(0x1010, 0x1000)], event=index)
		r.write(sys.argv[1])
	END
}

test_events_are_counted_apart() {
	record_events a.data idle=0 cycles:u=3 branch-misses:u=5
	expect_eq "$(samples -i a.data)" 3
	expect_err 'cycles:u \(3 samples\).*-e EVENT.*branch-misses:u \(5 samples\)'
	run "$BRANCHSNOOP" report --json -i a.data -e branch-misses
	expect_jq '.[0] | .samples == 5 and (.events | map([.name, .samples, .counted]) | sort) ==
		[["branch-misses:u", 5, true], ["cycles:u", 3, false]]'
	script -i a.data -F event,brstack >a.txt
	expect_eq "$(samples -i a.txt) $(samples -i a.txt -e cycles:u)" "5 3"
	run "$BRANCHSNOOP" report -i a.data -e instructions
	expect_status 1
	expect_err 'one of its events: .*cycles:u'
	run "$BRANCHSNOOP" trace --json -i a.data
	expect_hit_count 8
}

test_events_stay_apart_across_files_and_kinds_of_core() {
	record_events a.data cycles:u=3
	record_events b.data branches=7 cycles:ppp=4
	record_events c.data branches=20
	expect_eq "$(samples -i a.data -i b.data -i c.data)" 7
	expect_err 'branches \(27 samples\)'
	record_events hybrid.data cpu_atom/cycles/u=1 cpu_core/cycles/u=6
	expect_eq "$(samples -i hybrid.data) $(samples -i hybrid.data -e cpu_atom/cycles/) $(samples -i hybrid.data -e cycles)" "6 1 7"
	record_events twice.data cycles=2 cycles=9
	expect_eq "$(samples -i twice.data) $(samples -i twice.data -e 'cycles#2')" "2 9"
}

test_diff_compares_one_event() {
	record_events a.data cycles=3 branches=5
	record_events b.data branches=7 cycles=4
	run "$BRANCHSNOOP" diff --json a.data b.data
	expect_jq '.[0] | [.old_samples, .new_samples] == [3, 4]'
	run "$BRANCHSNOOP" diff --json -e branches a.data b.data
	expect_jq '.[0] | [.old_samples, .new_samples] == [5, 7]'
	record_events c.data instructions=2
	run "$BRANCHSNOOP" diff a.data c.data
	expect_err 'warning: one side was sampled on cycles and the other on instructions'
}

test_equal_offsets_in_two_binaries_stay_apart() {
	link_app app
	local leaf file
	leaf=0x$(nm app | sed -n 's/^0*\(.*\) t leaf$/\1/p')
	for file in /opt/app /lib/libc.so.6; do
		echo " $leaf($file)/$leaf($file)/P/-/-/1"
	done >a.txt
	expect_eq "$(rows -i a.txt)" '1 ?>?, 1 ?>?'
	expect_eq "$(rows -i a.txt --binary app)" '1 ?>?, 1 leaf+0>leaf+0'
}

test_a_file_without_samples_says_so() {
	describe <<-'END'
		r = Recording()
		r.mapping(1, 0x1000, 0x1000, 0, "/a")
		r.write("none.data")
		r.sample(1, [])
		r.write("empty.data")
	END
	expect_eq "$(samples -i none.data -i empty.data)" 1
	expect_err 'warning: none.data holds no samples'
	expect_err 'warning: the branch records of empty.data are empty'
	script -i empty.data --show-mmap-events >a.txt
	run "$BRANCHSNOOP" report -i a.txt
	expect_status 1
	expect_err '-F \+brstack'
}

test_the_entry_that_skylake_repeats_is_removed_and_a_loops_is_not() {
	link_app app
	describe <<-'END'
		for name, branch_filter in ("all", 8), ("conditional", 1 << 10):
		    r = Recording(branch_filter=branch_filter)
		    at = r.load(1, Elf("app"), 0x10000)
		    back = (at["leaf_ret"], at["after_leaf"])
		    r.sample(1, [back] + 2 * [(at["loop_end"], at["loop"])])  # across the call
		    r.sample(1, [(at["_start"], at["work"])] + 2 * [(at["skip"], at["after_leaf"])])
		    r.sample(1, [back] + 2 * [(at["spin_end"], at["spin"])])
		    r.write(name + ".data")
	END
	script -i all.data --show-mmap-events -F brstack >all.txt
	local file
	for file in all.data all.txt; do
		run "$BRANCHSNOOP" trace --json --no-fold -i $file
		expect_hits 'map([(.branches | length), .removed.stale]) == [[2, 1], [2, 1], [3, 0]]'
	done
	run "$BRANCHSNOOP" trace --json --no-fold -i conditional.data
	expect_hits 'all(.branches | length == 3)'
	run "$BRANCHSNOOP" trace --json --raw -i all.data
	expect_hits 'all(.branches | length == 3)'
	hide_labels
	objcopy -N _Z5parsei.cold app # BOLT 19 refuses a cold part without its function
	"$BRANCHSNOOP" export -i all.data -o app.bolt 2>err
	run llvm_tool perf2bolt --pa -p app.bolt -o app.fdata app
	expect_out 'traces mismatching disassembled function contents: 0'
}

test_a_real_skylakes_repeats_are_removed() {
	need_corpus
	run "$BRANCHSNOOP" trace --json --no-fold -i "$CORPUS/perf-data/intel-skylake-user.data"
	# In so many of perf script's lines, the first two entries are one forward branch.
	expect_eq "$(grep -c '"stale":1' out)" 733
}

test_autofdo_reads_the_profile_whichever_linker_made_the_program() {
	local linker
	echo 'volatile int v; int main(void) { for (;;) v++; }' >app.c
	for linker in -fuse-ld=bfd -fuse-ld=lld '-fuse-ld=lld -no-pie'; do
		# shellcheck disable=SC2086 # several words
		clang -O1 -gdwarf-4 -Wl,--build-id $linker app.c -o app
		describe <<-'END'
			r, elf = Recording(), Elf("app")
			main = r.load(1, elf, 0x555500000000 if elf.address < 0x200000 else 0)["main"]
			r.sample(1, 30 * [(main + 6, main)])
			r.write("a.data")
			print(f"{elf.symbols['main'] - elf.address + elf.offset:x}", file=open("offset", "w"))
		END
		"$BRANCHSNOOP" export -i a.data --binary app -o app.autofdo 2>err
		create_llvm_prof --profiler=text --profile=app.autofdo --binary=app --format=text --out=out 2>err
		expect_out '^main:[1-9]'
		run "$BRANCHSNOOP" export -i a.data --binary app --format autofdo --file-offsets
		expect_out "^$(cat offset)-"
	done
}

# Process 100, its thread 101 and process 200 take turns on CPU 0, whose trace perf wrote before the
# records of CPU 1, where they started.
record_turns() {
	link_app app
	describe "$@" <<-'END'
		import sys
		kind, marker = sys.argv[1:]
		r = Recording([kind + "//"], "x86_64" if kind == "pt" else "aarch64", trace=kind)
		r.cpu = 1
		one, two = r.load(100, Elf("app"), 0x555500000000), r.load(200, Elf("app"), 0x566600000000)
		r.fork(100, 100, 101)
		late = r.parts[None][2:]
		del r.parts[None][2:]
		r.cpu, trace = 0, (b"\x02\x82" * 8 + b"\x99\x01\x02\x23" if kind == "pt" else b"")
		for pid, tid, at in (100, 101, one), (200, 200, two), (100, 100, one):
		    ticks = r.switch_to(pid, tid) if marker == "time" else 0
		    if kind == "pt":  # on at the call, and off at an interrupt in its callee
		        trace += b"\x19" + pack("<Q", ticks)[:7] + b"\x71" + pack("<Q", at["call_leaf"])[:6]
		        trace += b"\x7d" + pack("<Q", at["leaf_ret"])[:6] + b"\x01"
		        continue
		    trace += b"\xb0" + pack("<Q", at["call_leaf"] | 1 << 63) + b"\x4a\x00"
		    trace += b"\xb1" + pack("<Q", at["leaf"] | 1 << 63)
		    trace += b"\x64" + pack("<I", tid) if marker == "context" else b""
		    trace += b"\x71" + pack("<Q", ticks) if ticks else b"\x01"
		r.traced_bytes(trace)
		r.parts[None] += late
		r.end_round()
		r.write("a.data")
	END
}

test_spe_samples_find_their_tasks() {
	local marker
	for marker in context time; do
		record_turns spe $marker
		expect_eq "$(tasks -i a.data)" "100/101 leaf, 200/200 leaf, 100/100 leaf" "by $marker"
	done
	record_turns spe nothing
	expect_eq "$(tasks -i a.data)" "null/null leaf, null/null leaf, null/null leaf"
}

test_a_cpus_pt_trace_follows_its_tasks() {
	need_pt_flow
	record_turns pt time
	expect_eq "$(tasks -i a.data)" "100/101 leaf, 200/200 leaf, 100/100 leaf"
	record_turns pt nothing
	expect_eq "$(rows -i a.data)" "3 work+5>leaf+0"
}

# The crystal ticks once in 100 of the trace's clock, and an MTC comes at each tick.
test_a_cpus_pt_trace_follows_its_tasks_without_their_code() {
	describe <<-'END'
		r = Recording(["pt//"], trace="pt")
		start = r.switch_to(100, 100)
		r.switch_to(200, 200)
		target = b"\x6d" + pack("<Q", 0x401000)[:6]
		r.traced_bytes(b"\x02\x82" * 8 + b"\x19" + pack("<Q", start)[:7] + b"\x02\x73\xfa\0\0\0\0" +
		               b"\x99\x01\x7d" + target[1:] + b"\x02\x23" + target +
		               b"\x59\x04" + target + b"\x59\x0e" + target)
		r.write("a.data")
	END
	run "$BRANCHSNOOP" trace --json -i a.data
	expect_hits 'map([.pid, (.branches | length)]) == [[100, 2], [200, 1]]'
}
