# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2016 # jq's variables
# Real output against docs/schemas. tests/lab/export.sh has the commands that need a kernel.

DATA=$ROOT/tests/data
TOOLS=$BUILD_DIR/tests/tools

validate() {
	"$ROOT/tests/lib/validate.py" "$@"
}

# json COMMAND ARGUMENT...
json() {
	"$BRANCHSNOOP" "$@" --json 2>>err
}

# One line of each shape is enough, and validation is slow.
distinct_shapes() {
	jq -cs 'unique_by([.packet, .error, map_values(type)])[]'
}

test_trace() {
	"$TOOLS/spe-stream" 1 20 >spe.bin
	json trace -i "$DATA/format-1.data" -g --disasm >hits.json
	json trace -i "$DATA/brstack.txt" --raw >text.json
	json trace -i spe.bin --input-format spe >spe.json
	expect_jq 'any(.[].branches[]?; .instructions | length > 0)' hits.json
	validate trace hits.json text.json spe.json
}

test_report_and_top() {
	local by
	for by in branch caller function path cond type line; do
		json report --by $by -g -i "$DATA/format-1.data" >>tables.json
	done
	echo ' a+0x4/b+0x0/M/-/-/1/IND_CALL' | json report --by indirect -i - >>tables.json
	json report -i "$DATA/brstack.txt" >>tables.json
	expect_jq 'all(.rows | length > 0)' tables.json
	json top -i "$DATA/format-1.data" >top.json
	validate report tables.json top.json
}

test_diff() {
	"$BUILD_DIR/tests/programs/make-recording" 500 20 1 >old.data
	"$BUILD_DIR/tests/programs/make-recording" 500 20 2 0xffffffff81000000 9 >new.data
	json diff old.data new.data --limit 5 >diff.json
	expect_jq '.[0].rows | length > 0' diff.json
	validate diff diff.json
}

test_decode() {
	"$TOOLS/spe-stream" 1 600 >spe.bin
	printf '\xff' >>spe.bin
	{ json decode spe spe.bin && json decode spe --records spe.bin; } | distinct_shapes >spe.json
	json decode spe --summary spe.bin >>spe.json
	validate decode-spe spe.json
	json decode lbr "$DATA/lbr.txt" >lbr.json
	validate decode-lbr lbr.json
}

test_decode_pt() {
	need_libipt
	"$TOOLS/pt-stream" 1 20000 >trace.pt
	printf '\x02' >>trace.pt
	json decode pt trace.pt | distinct_shapes >pt.json
	json decode pt --summary trace.pt >>pt.json
	expect_jq 'length > 20' pt.json
	validate decode-pt pt.json
}

test_perfetto() {
	"$BRANCHSNOOP" export -i "$DATA/format-1.data" -i "$DATA/brstack.txt" -o events.json 2>err
	validate export-perfetto events.json
}

test_the_schemas_refuse_what_is_wrong() {
	local change
	json trace -i "$DATA/format-1.data" | jq -cs '.[1]' >hit.json
	for change in '.branches[0].from.addr = 4096' '.branches[0].type = "COND"' 'del(.comm)' '.new = 1'; do
		jq -c "$change" hit.json >wrong.json
		run validate trace wrong.json
		expect_status 1
		expect_err '^wrong.json'
	done
}

# Each file stands alone, so what they share is repeated.
test_shared_definitions_agree() {
	cat "$ROOT"/docs/schemas/*.json >all.json
	expect_jq '[.[]."$defs" // {}] as $all | ("hex", "source", "branch_type", "location", "branch") as $name |
		[$all[][$name] | values] | length > 1 and (unique | length == 1)' all.json
}
