# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the tests of other tools' files share: a small program, and recordings of it.
# shellcheck source=tests/lib/x86.sh
source "$ROOT/tests/lib/x86.sh"

# Runs the Python on standard input, with all of perfdata.py at hand.
describe() {
	{ echo 'from perfdata import *' && cat; } | PYTHONPATH=$ROOT/tests/lib /usr/bin/python3 -B - "$@"
}

# link_app NAME [LINKER OPTION...]: builds tests/data/app.s, and leaves this machine's cache alone.
link_app() {
	export HOME=$PWD/home
	unset PERF_BUILDID_DIR DEBUGINFOD_URLS
	clang --target=x86_64-linux -g -gdwarf-4 -c "$ROOT/tests/data/app.s" -o app.o
	"${LINKER:-ld}" -pie --build-id "${@:2}" app.o -o "$1"
}

# perf and BOLT take each label for a function.
hide_labels() {
	objcopy -w -N 'loop*' -N 'spin*' -N skip -N '*_leaf' -N leaf_ret app
}

# record_app FILE [PATH [no-id]]: one round of app's loop, with app mapped from PATH.
record_app() {
	describe "$@" <<-'END'
		import sys
		r = Recording()
		at = r.load(100, Elf("app"), 0x555500000000, *sys.argv[2:3], with_id=len(sys.argv) < 4)
		r.sample(100, [(at["call_leaf"], at["leaf"]), (at["leaf_ret"], at["after_leaf"]),
		               (at["loop_end"], at["loop"])])
		r.write(sys.argv[1])
	END
}

# What `rows` gives for that.
# shellcheck disable=SC2034
APP_ROWS='1 leaf+1>work+10, 1 work+14>work+1, 1 work+5>leaf+0'

# rows ARGUMENT...: prints the rows of `report`, sorted, as "COUNT FROM>TO". Writes `out` and `err`.
rows() {
	"$BRANCHSNOOP" report --json "$@" >out 2>err || echo "status $?"
	jq -r 'def place: if .symbol then "\(.symbol)+\(.offset)" else "?" end;
		[.rows[] | "\(.count) \(.from | place)>\(.to | place)"] | sort | join(", ")' out
}

# shellcheck disable=SC2034
NAMELESS_ROWS='1 ?>?, 1 ?>?, 1 ?>?'

# tasks ARGUMENT...: prints "PID/TID FUNCTION" for each sample, by its newest branch's target.
tasks() {
	"$BRANCHSNOOP" trace --json --no-lines "$@" 2>err | jq -rs 'map(select(.kind == "hit") |
		"\(.pid)/\(.tid) \(.branches[-1].to.symbol)") | join(", ")'
}

# llvm_tool NAME ARGUMENT...: of the newest LLVM that has it.
llvm_tool() {
	"$(printf '%s\n' /usr/lib/llvm-*/bin/"$1" | sort -V | tail -n 1)" "${@:2}"
}
