# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2154 # start_tracer sets $tracer
# `why` on programs that crash. The lines come from the comments in tests/data/crashes.c.
# machines: default
# thorough machines: 6.1 awkward amd no-pmu arm64

source "$ROOT/tests/lib/programs.sh"

# Each case's signal and kind, and the case whose lines it has.
declare -gA CRASHES=(
	[call]="SIGSEGV bad_call" [tail]="SIGSEGV bad_(jump|call)" [smash]="SIGSEGV bad_return"
	[wild]="SIGSEGV bad_return" [load]="SIGSEGV bad_load" [store]="SIGSEGV bad_store"
	[constant]="SIGSEGV bad_store" [overflow]="SIGSEGV stack_overflow"
	[divide]="SIGFPE division_by_zero" [quotient]="SIGFPE division_overflow"
	[give_up]="SIGABRT abort" [assertion]="SIGABRT assertion" [twice]="SIGABRT abort"
	[trap]="SIGILL trap" [bus]="SIGBUS bad_load" [library]="SIGSEGV bad_load"
	[thread]="SIGSEGV bad_load load" [child]="SIGSEGV bad_call call"
	[handled]="SIGSEGV bad_call call" [once]="SIGSEGV bad_call call"
	[later]="SIGFPE division_by_zero divide" [breakpoint]="SIGTRAP trap"
)
# There, no division fails, and a trap is a breakpoint.
if [[ $MACHINE == arm64* ]]; then
	unset 'CRASHES[divide]' 'CRASHES[quotient]' 'CRASHES[later]'
	CRASHES[trap]="SIGTRAP trap"
fi

# build COMPILER OPTION...
build() {
	guest_cc "$@" -g -pthread -o "$SHARE/crashes" "$ROOT/tests/data/crashes.c"
}

expect_crash() {
	local signal kind like at from check
	read -r signal kind like <<<"${CRASHES[$1]}"
	at=$(marked_line crashes.c "${like:-$1}: at") from=$(marked_line crashes.c "${like:-$1}: from")
	check=$(marked_line crashes.c "${like:-$1}: check")
	expect_jq ".[0] | .explained.via == \"signal\" and .crash.signal == \"$signal\""
	expect_jq '.[0] | .outcomes == [] or (.explained.reason | test("stack could not grow|could not be brought in"))'
	expect_jq ".[0].crash.kind | test(\"^$kind\$\")"
	expect_jq ".[0].crash | $at == null or (.caller // .at).line == $at"
	! lacks_records || return 0
	expect_jq ".[0].crash | $from == null or .origin.at.line == $from"
	expect_jq ".[0].crash | $check == null or .checks[0].from.line == $check"
}

check_crash() {
	guest "branchsnoop why --json -- ./crashes $1"
	expect_crash "$1"
}

if ! lacks_records; then
	test_a_call_of_null() {
		build gcc -O2
		check_crash call
		expect_jq '.[0].crash | .address == "0x0" and (.branches[-1] | .from.symbol == "dispatch" and .to.addr == "0x0")'
		expect_jq '.[0].crash.stack[:3] | map(.symbol) == ["dispatch", "call", "main"]'
		expect_why_schema
	}

	test_the_library_does_not_push_out_an_assertions_branches() {
		build gcc -O2
		guest 'branchsnoop why -- sh -c "./crashes assertion; exit 1"'
		expect_out '^crashes [0-9]+ was killed by SIGABRT: an assertion failed$'
		expect_out "^  after +assertion\\+.* crashes.c:$(marked_line crashes.c 'assertion: check') "
	}
else
	test_without_records() {
		local name
		build gcc -O0
		for name in call load divide assertion overflow thread; do
			[[ -v CRASHES[$name] ]] || continue
			check_crash "$name"
			expect_jq '.[0].crash | .branches == [] and (.stack | length > 1)'
		done
		guest 'branchsnoop why -- ./crashes smash'
		expect_out 'it returned to address 0x414141414141$'
		expect_out '^Branch records, which this run lacks, would add'
		guest 'branchsnoop why -- ./crashes zeroed'
		expect_out 'returned to address 0$'
	}
fi

# Each compiler and level on one machine, and one of them on the rest.
check_builds() {
	local builds=("gcc -O2") words
	[[ $MACHINE != @(default|arm64) ]] || builds+=("gcc -O0" "clang -O0" "clang -O2")
	for words in "${builds[@]}"; do
		build "${words% *}" "${words#* }"
		check_crash "$1"
	done
}

if [[ ${THOROUGH:-} && $MACHINE == @(default|arm64) ]]; then
	test_a_static_and_a_stripped_program() {
		build gcc -O2 -static
		check_crash assertion
		build gcc -O2 -static -s
		guest 'branchsnoop why --json -- ./crashes call'
		expect_jq '.[0].crash | .kind == "bad_call" and (.stack | length > 3)'
		build gcc -O2 -s
		guest 'branchsnoop why --json -- ./crashes call'
		expect_jq '.[0].crash | .kind == "bad_call" and (.stack | length > 3)'
		lacks_records || expect_jq '.[0].crash.checks[0].condition[0].compare == "cmp esi, 0x03"'
	}

	test_a_stack_protector() {
		guest_cc gcc -O1 -fstack-protector-strong -x c -o "$SHARE/crashes" - <<<'#include <string.h>
			int main(int n, char **v) { char b[8]; return *strcpy(b, v[1]); }'
		guest 'branchsnoop why --json -- ./crashes far-more-than-eight-bytes'
		expect_jq '.[0].crash | .kind == "stack_smashed" and .at.symbol == "main"'
		lacks_records || expect_jq '.[0].crash.checks[0].function == "main"'
	}

	test_a_fault_that_is_mended_is_no_crash() {
		build gcc -O2
		local name
		for name in recovered escaped; do
			guest "branchsnoop why --json -- ./crashes $name"
			expect_jq '.[0] | .crash == null and .explained.path == "/no/such/file"'
		done
	}

	test_a_wrapper_that_passes_the_signal_on() {
		build gcc -O2
		guest 'branchsnoop why --json -- timeout 60 ./crashes load'
		expect_crash load
	}

	test_a_signal_to_another_thread_is_one_crash() {
		build gcc -O2
		guest 'branchsnoop why -- ./crashes sibling'
		expect_out "^  raised at .* crashes.c:$(marked_line crashes.c 'sibling: at') "
		refuse_err 'tasks crashed'
	}

	test_a_signal_from_outside() {
		# shellcheck disable=SC2016 # the guest expands it
		guest 'branchsnoop why --json -- sh -c "(sleep 1; kill -SEGV \$\$) & exec sleep 60"'
		expect_jq '.[0].crash | .kind == "sent" and .comm == "sleep" and .address == null'
	}
fi

if [[ $MACHINE == arm64* ]]; then
	test_signed_return_addresses_do_not_end_the_call_stack() {
		build gcc -O2 -mbranch-protection=pac-ret+leaf
		check_crash call
		expect_jq '.[0].crash.stack[:3] | map(.symbol) == ["dispatch", "call", "main"]'
		check_crash assertion
		expect_jq '.[0].crash.stack | any(.symbol == "main")'
	}

	test_a_return_to_a_bad_address() {
		local protection
		for protection in none pac-ret+leaf; do
			build gcc -O2 -mbranch-protection=$protection
			guest 'branchsnoop why --json -- ./crashes smash'
			expect_jq '.[0].crash | .kind == "bad_return" and (.address | endswith("414141414141"))'
		done
	}

	# BTI holds only where every object asks for it, which Debian 12's C library does not.
	test_a_call_that_misses_its_landing_pad() {
		guest_cc gcc -O2 -g -mbranch-protection=bti -static -nostdlib -x c -o "$SHARE/crashes" - <<<'
			volatile int sink;
			void hook(void) { sink = 1; }
			char *volatile pointer = (char *)hook + 4;
			void _start(void) { ((void (*)(void))pointer)(); sink = 2; }'
		guest 'branchsnoop why -- ./crashes'
		expect_out 'killed by SIGILL: it jumped to address 0x[0-9a-f]+, which is no landing pad$'
		expect_out '^  called from _start'
	}
fi

if [[ ${THOROUGH:-} && $MACHINE != *no-pmu ]]; then
	for name in "${!CRASHES[@]}"; do
		# Only records show where these left.
		[[ $name != @(tail|smash|wild) ]] || ! lacks_records || continue
		eval "test_crash_$name() { check_builds $name; }"
	done

	test_a_running_process() {
		rm -f "$SHARE/go"
		build gcc -O2
		# shellcheck disable=SC2016 # the guest expands it
		start_tracer 'why --json -p $(setsid -f sh -c "echo \$\$; exec ./crashes thread go >/dev/null 2>&1" | { read -r pid; sleep 2; echo "$pid"; })'
		guest_raw 'touch go'
		wait "$tracer"
		expect_crash thread
	}
fi
