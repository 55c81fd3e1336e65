# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the benchmarks of the file commands share.
# shellcheck source=tools/bench/lib.sh
source "$(dirname "$0")/../lib.sh"

# Of 32 entries each.
# shellcheck disable=SC2034
TEN_MILLION_ENTRIES=312500

# make_recording NAME SAMPLES DISTINCT: writes NAME.data and NAME.kallsyms.
make_recording() {
	"$BUILD_DIR/tests/programs/make-recording" "$2" "$3" 1 >"$1.data"
	local i
	{
		echo "ffffffff81000000 T _text"
		for ((i = 0; i < $3; i += 4)); do
			printf '%x T function_%d\n' $((0xffffffff81000008 + 64 * i)) $i
		done
		echo "ffffffff81f00000 T _etext"
	} >"$1.kallsyms"
	# Or the kernel writes it out during the first timed runs.
	sync "$1.data"
}
