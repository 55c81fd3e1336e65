# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# `why` on single-stepped random functions, judged by the compiler; and on damaged debug information.

STEPS=$BUILD_DIR/tests/tools/why-steps

# No request has that number, and no process that id: a kernel says so, and qemu-user gives ENOSYS.
need_ptrace() {
	/usr/bin/python3 -c 'import ctypes, errno
ctypes.CDLL(None, use_errno=True).ptrace(-1, 0, 0, 0)
exit(ctypes.get_errno() == errno.ENOSYS)' || skip "single-stepping needs ptrace, which qemu-user lacks"
}

# random_checks SEED FUNCTIONS BUILD...: leaves the last build in ./program.
random_checks() {
	need_ptrace
	run "$ROOT/tests/lib/random_checks.py" "$STEPS" "$@"
	expect_status 0
}

# answers PROGRAM: the decisions that were found with every branch, as one array in `out`.
answers() {
	run "$STEPS" "$1"
	expect_status 0
	jq -s 'map(select(.exact).decided_at)' out >answers
	mv answers out
}

test_the_deciding_if_is_named_with_a_true_condition_and_true_values() {
	local seed seeds=(1) functions=8
	[[ -z ${THOROUGH:-} ]] || seeds=(1 2 3 4 5 6) functions=30
	for seed in "${seeds[@]}"; do
		random_checks "$seed" "$functions" {gcc,clang}" -g -O"{0,1,2,3}
		# Saying nothing is never wrong, so most failures have to get a whole answer.
		expect_jq '.[0] | .wrong == 0, .failures > 300, .sure > .failures * 0.8, .with_values > .failures * 0.85'
	done
}

test_the_answer_reads_as_the_source_does() {
	random_checks 1 1 "gcc -O2 -g"
	cat >checks.c <<-'END'
		#include "prelude.h"
		int decide_0(struct item *p, int count, unsigned int flags, long size, unsigned char tag)
		{
			if (size == 0 || size > 32767)
				return -7;
			if (p->kind == KIND_DIR)
				return -21;
			if (p->next->room > quota.room + tag)
				return -28;
			if (flags & F_WRITE)
				return -30;
			return weigh(count) > 0;
		}
	END
	cat >inputs.c <<-'END'
		#include "prelude.h"
		struct part quota = { .room = 1000 }, big = { .room = 1481 }, small;
		struct item file = { .next = &small }, dir = { .kind = KIND_DIR }, full = { .next = &big };
		int decide_0(struct item *p, int count, unsigned int flags, long size, unsigned char tag);
		int weigh(int value) { return value; }
		void begin(void)
		{
			decide_0(&file, 0, 0, 40000, 0), decide_0(&dir, 0, 0, 1, 0), decide_0(&full, 0, 0, 1, 200);
			decide_0(&file, 0, 6, 1, 0), *(volatile int *)0 = 0;
		}
	END
	gcc -O2 -g -static -nostdlib -fno-pie -fno-stack-protector -Wl,--build-id,-e,begin -o program checks.c inputs.c
	answers ./program
	expect_eq "$(jq -r '.[0:][] | "\(.line): \(.expression); \(.values[0] | "\(.expression) = \(.value)")"' out)" \
		"4: size > 32767; size = 40000
6: p->kind == KIND_DIR; p->kind = KIND_DIR (2)
8: p->next->room > quota.room + tag; p->next->room = 1481
10: flags & F_WRITE; flags = F_WRITE | 0x4 (0x6)"
}

test_btf_alone_names_members() {
	random_checks 2 8 "gcc -O2 -gbtf"
	objcopy --strip-debug program
	answers ./program
	expect_jq '.[0] | all(.line == null), (map(select(.expression // "" | test("p->"))) | length > 10)'
}

test_without_types_only_instructions_are_shown() {
	random_checks 2 8 "gcc -O2"
	objcopy --strip-debug program
	answers ./program
	expect_jq '.[0] | all(.expression // "" | test("p->|flags") | not), any(.condition[-1].compare), any(.values != [])'
}

test_debug_files_of_another_build_are_not_used() {
	random_checks 2 8 "gcc -O1 -g"
	objcopy --only-keep-debug program other.debug
	random_checks 2 8 "gcc -O2 -g"
	objcopy --only-keep-debug program program.debug
	objcopy --strip-debug --add-gnu-debuglink=program.debug program
	answers ./program
	expect_jq '.[0] | any(.line), any(.expression // "" | test("p->"))'
	mv other.debug program.debug
	answers ./program
	expect_jq '.[0] | all(.line == null), all(.expression // "" | test("p->") | not)'
}

# damage SECTION SEED: ./damaged is ./program with some bytes of that section changed.
damage() {
	objcopy --dump-section "$1=section" program copy
	python3 -c 'import random, sys
rng, data = random.Random(sys.argv[1]), bytearray(open("section", "rb").read())
for _ in range(1 + len(data) // 60):
    data[rng.randrange(len(data))] = rng.randrange(256)
open("section", "wb").write(data)' "$2"
	objcopy --update-section "$1=section" program damaged
}

test_damaged_types_leave_the_decisions_as_they_were() {
	local build section seed tries=1 wanted
	[[ -z ${THOROUGH:-} ]] || tries=40
	for build in "-g .debug_info .debug_abbrev .debug_loclists .debug_line" "-gbtf .BTF"; do
		random_checks 3 3 "gcc -O2 ${build%% *}"
		answers ./program
		wanted=$(jq -c 'map([.from.addr, .condition[-1].instruction])' out)
		for section in ${build#* }; do
			for ((seed = 0; seed < tries; seed++)); do
				damage "$section" $seed
				answers ./damaged
				expect_eq "$(jq -c 'map([.from.addr, .condition[-1].instruction])' out)" "$wanted" "$section, seed $seed"
			done
		done
	done
}
