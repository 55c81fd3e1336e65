# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Recordings of a real program, made by single-stepping it.
# shellcheck source=tests/lib/x86.sh
source "$ROOT/tests/lib/x86.sh"

# A record of this depth holds a whole run of tests/data/rounds.c.
# shellcheck disable=SC2034
WHOLE_RUN=2700

# emulate_steps PROGRAM: writes `branches` and `maps` as pt-steps does, where that cannot run. QEMU
# logs each instruction; the option for that was renamed in 8.1.
emulate_steps() {
	QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1 qemu-x86_64 -d exec,nochain -D steps "$1"
	objdump -d --no-show-raw-insn "$1" | awk -F '[:/ \t]+' '
		NR == FNR && $2 ~ /^[0-9a-f]+$/ && /^ / { after[last] = $2; last = $2; name[$2] = $3 == "notrack" ? $4 : $3 }
		NR == FNR { next }
		{ to = $5; sub(/^0+/, "", to)
		  if (from && (to != after[from] || name[from] ~ /^(jmp|call|ret)/)) print "0x" from, "0x" to
		  from = to }' - steps >branches
	local kind offset start size flags
	readelf -lW "$1" | while read -r kind offset start _ _ size flags; do
		[[ $kind != LOAD || $flags != *E* ]] ||
			printf '%x-%x r-xp %08x 00:00 0 %s\n' "$start" $((start + size)) "$offset" "$(realpath "$1")"
	done >maps
	rm steps
}

# step_program NAME SOURCE [FLAG...]: builds NAME, to start at begin(), and writes NAME.maps and NAME.branches. Every
# instruction takes two cycles, by objdump's count. A conditional is mispredicted each third time
# that it is taken.
step_program() {
	gcc -g -static -nostdlib -fno-stack-protector -fcf-protection=none -Wl,--build-id,-e,begin -o "$1" "${@:2}"
	if [[ -x $BUILD_DIR/tests/tools/pt-steps && $HOSTTYPE == x86_64 ]]; then
		env -i "$BUILD_DIR/tests/tools/pt-steps" 1000000 "./$1" >/dev/null
	else
		emulate_steps "./$1"
	fi
	mv maps "$1.maps"
	objdump -d --no-show-raw-insn "$1" | awk '
		NR == FNR && $1 ~ /^[0-9a-f]+:$/ { at = "0x" substr($1, 1, length($1) - 1); place[at] = FNR; name[at] = $2 }
		NR == FNR { next }
		{ missed = name[$1] ~ /^j/ && name[$1] != "jmp" && ++taken[$1] % 3 == 0
		  print $1, $2, FNR == 1 ? 2 : 2 * (place[$1] - place[last] + 1), missed; last = $2 }' - branches >"$1.branches"
	rm branches
}

# cut_into_samples NAME DEPTH [SAMPLES]: writes NAME.data.
cut_into_samples() {
	"$BUILD_DIR/tests/tools/lbr-wrap" "$2" "$1.maps" "${@:3}" <"$1.branches" >"$1.data"
}

# record_rounds NAME DEPTH [FLAG...]: both, for tests/data/rounds.c or $ROUNDS.
record_rounds() {
	[[ -x $BUILD_DIR/tests/tools/pt-steps ]] || command -v qemu-x86_64 >/dev/null ||
		skip "this needs libipt or qemu-user"
	step_program "$1" "${ROUNDS:-$ROOT/tests/data/rounds.c}" -O2 "${@:3}"
	cut_into_samples "$1" "$2"
}

# line_of COMMENT: its number in that source.
line_of() {
	grep -nF "/* $1 */" "${ROUNDS:-$ROOT/tests/data/rounds.c}" | cut -d: -f1
}
