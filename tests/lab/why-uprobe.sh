# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2154,SC2016 # start_tracer sets $tracer; the guest and jq expand the rest
# `why uprobe:...`. The counts follow from main() in tests/data/results.c, and the lines from its
# comments.
# machines: default
# thorough machines: 6.1 no-pmu arm64

source "$ROOT/tests/lib/programs.sh"

# build COMPILER OPTION...
build() {
	guest_cc "$@" -g -shared -fPIC -DLIBRARY -o "$SHARE/libstock.so" "$ROOT/tests/data/results.c"
	guest_cc "$@" -g -pthread -o "$SHARE/results" "$ROOT/tests/data/results.c" -L"$SHARE" -lstock '-Wl,-rpath,$ORIGIN'
}

# ask FUNCTION [OPTION...]
ask() {
	[[ $1 == *:* ]] || set -- "./results:$1" "${@:2}"
	guest "branchsnoop why --json ${*:2} uprobe:$1 -- ./results"
	expect_status 0
	expect_err '^all done$'
}

# expect_outcome RETVAL ERRNO COUNT FUNCTION COMMENT. A select may have the line of its statement's
# end, so only a branch's is checked.
expect_outcome() {
	expect_jq "[.[0].outcomes[] | select(.retval == $1 and .errno == $2)] | length == 1 and (.[0] |
		.count == $3 and all(.paths[].decided_at; .function == \"$4\" and
			(.kind == \"select\" or .kind == \"branch\" and .line == $(marked_line results.c "$5"))))"
}

expect_orders() {
	expect_jq '.[0] | .calls == 80 and .complete and (.outcomes | length == 4)'
	expect_outcome -2 null 4 place empty
	expect_outcome -3 null 6 check_kind 'bad kind'
	expect_outcome -1 '"ERANGE"' 8 check_stock 'out of stock'
}

test_callees_threads_and_a_library() {
	build gcc -O2
	ask place
	expect_orders
	expect_why_schema
}

test_a_function_of_the_c_library() {
	build gcc -O2
	ask libc:inet_pton
	expect_jq '.[0].outcomes | map([.retval, .errno, .count]) | sort == [[-1, "EAFNOSUPPORT", 10], [0, null, 10], [1, null, 10]]'
	expect_jq '.[0].outcomes | map(.paths[0].decided_at) | all(.kind == "branch") and (map([.from.addr, .taken]) | unique | length == 3)'
}

check_build() {
	build "$@"
	ask place
	expect_orders
	ask name_of
	expect_outcome 0 '"ENOENT"' 5 name_of 'no name'
	ask is_even
	expect_jq '.[0].outcomes | map([.kind, .count]) | sort == [["false", 5], ["true", 5]]'
	ask by_table
	expect_jq '.[0].outcomes[] | select(.retval == -5) | .count == 1 and .paths[0].decided_at.kind == "branch"'
	ask may_jump
	expect_outcome -1 null 4 may_jump odd
	expect_err '2 calls were not seen to return'
}

if [[ ${THOROUGH:-} ]]; then
	test_a_running_process_in_a_container() {
		rm -f "$SHARE/go"
		build gcc -O2
		start_tracer 'why --json uprobe:/mnt/results:place -p $(setsid -f unshare --mount sh -c "mount -t tmpfs none /mnt &&
			cp results libstock.so /mnt && echo \$\$ && exec /mnt/results go >/dev/null 2>&1" | { read -r pid; sleep 2; echo "$pid"; })'
		guest_raw 'touch go'
		wait "$tracer"
		expect_orders
	}

	test_more_of_the_c_library() {
		build gcc -O2
		ask libc:fopen
		expect_jq '.[0].outcomes | map([.retval, .errno, .count]) | sort == [[0, "EINVAL", 10], [0, "ENOENT", 10]]'
		ask libc:setenv -x EINVAL
		expect_jq '.[0].outcomes | map([.retval, .errno, .count, .paths[0].decided_at.kind]) == [[-1, "EINVAL", 10, "branch"]]'
	}
fi

if [[ ${THOROUGH:-} && $MACHINE == @(default|arm64) ]]; then
	test_gcc_without_optimisation() { check_build gcc -O0; }
	test_gcc() { check_build gcc -O2; }
	test_clang_without_optimisation() { check_build clang -O0; }
	test_clang() { check_build clang -O2; }

	test_one_comparison_for_two_causes_gives_two_rows() {
		build gcc -O2
		ask weigh -x any
		expect_jq '.[0].outcomes[0].paths | map([.decided_at.expression, .count]) == [["grams < 3", 3], ["grams > 8", 1]]'
	}

	# The next call has the same stack as the one that jumped away, and is no part of it.
	test_a_jump_to_a_function_without_probes() {
		build gcc -O2
		ask pass_on
		expect_jq '.[0] | .calls == 2 and (.complete | not) and (.outcomes[0].paths | map(.chain | length)) == [1]'
		expect_outcome -4 null 2 pass_on fourth
	}

	test_other_ways_of_linking() {
		local pads=-fcf-protection objcopy=objcopy
		[[ $GUEST_ARCH != arm64 ]] || pads=-mbranch-protection=standard objcopy=aarch64-linux-gnu-objcopy
		build gcc -O2 -fno-plt "$pads" -Wl,-z,now
		ask place
		expect_orders
		"$objcopy" --only-keep-debug "$SHARE/results" "$SHARE/results.debug"
		"$objcopy" --strip-all --add-gnu-debuglink="$SHARE/results.debug" "$SHARE/results"
		ask place
		expect_orders
	}

	test_conditions() {
		build gcc -O2
		ask place --if "'order->kind == 7 && retval < 0'"
		expect_jq '.[0].outcomes | map([.retval, .count]) == [[-3, 6]]'
		ask place -x any -n 5
		expect_jq '.[0] | .calls == 5 and all(.outcomes[]; .retval < 0)'
		guest 'branchsnoop why --if "order->kynd" uprobe:./results:place -- true'
		expect_err 'did you mean kind'
	}

	test_exceptions_pass_through() {
		guest_cc clang++ -g -O2 -o "$SHARE/results" "$ROOT/tests/data/results.cc"
		ask ./results:shop::Till::ring
		expect_jq ".[0].outcomes[] | select(.retval == -1) | .count == 4 and
			.paths[0].decided_at.line == $(marked_line results.cc odd)"
		expect_err '2 calls were not seen to return'
	}

	test_a_go_program_whose_stacks_move() {
		GOARCH=${GUEST_ARCH/x86_/amd} GOCACHE=$PWD/cache go build -o "$SHARE/results" "$ROOT/tests/data/results.go"
		ask main.check
		expect_jq ".[0] | .calls == 40 and (.outcomes[] | select(.retval == -1) | .count == 20 and
			.paths[0].decided_at.line == $(marked_line results.go odd))"
	}
fi
