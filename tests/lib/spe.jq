# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Brings `perf report -D` and `decode spe --json` to one form: {cpu, offset, text}, in perf's words.

def from_hex: ltrimstr("0x") | explode | reduce .[] as $c (0; 16 * . + $c % 32 + (if $c > 57 then 9 else -16 end));

# From the lines of the dump. Its offsets start again in each chunk, and it joins runs of padding.
def perfs_packets:
	foreach inputs as $line ({};
		if $line | contains("PERF_RECORD_AUXTRACE size") then
			$line | capture("offset: (?<start>\\S+).* cpu: (?<cpu>\\d+)")
		else . end;
		select($line[:3] == ".  " and $line[11:12] == ":") |
		{cpu: (.cpu | tonumber), offset: ((.start | from_hex) + ($line[3:11] | from_hex)),
		 text: ($line[62:] | rtrimstr(" "))})
	| select(.text != "PAD");

def flags($words): . as $packet | $words | to_entries | map(select($packet[.key]) | " " + .value) | add // "";
def bit: if . then 1 else 0 end;
def without_top_byte: if length == 18 then "0x" + .[4:] else . end;

def address:
	if .index <= 1 then "\(["PC", "TGT"][.index]) \(.addr | without_top_byte) el\(.el) ns=\(.ns | bit)"
	elif .index == 2 then "VA " + (if .tag == "0x0" then .addr else .tag + ("00000000000000" + .addr[2:])[-14:] end)
	elif .index == 3 then "PA \(.addr) ns=\(.ns | bit) ch=\(.tag_checked | bit) pat=\(.tag[2:])"
	else "ADDR 0x\(["8", "a", "c"][.el])0\(("00000000000000" + .addr[2:])[-14:]) (\(.index))" end;

def access:
	{general: " GP-REG", simd_fp: " SIMD-FP", unspecified: " UNSPEC-REG", nv_register: " NV-SYSREG",
	 extended: flags({atomic: "AT", exclusive: "EXCL", acquire_release: "AR"}),
	 sve: (" EVLEN \(.vector_bits)" + flags({predicated: "PRED", gather_scatter: "SG"}))}[.subclass];

# perf 6.1 predates the bits for calls and returns, and misses IND if one of them is set.
def operation:
	if .class == "branch" then "B" + ((.indirect = (.indirect and (.value | from_hex) < 8)) | flags({conditional: "COND", indirect: "IND"}))
	elif .class != "other" then {load: "LD", store: "ST"}[.class] + access
	elif .subclass == "sve" then "SVE-OTHER EVLEN \(.vector_bits)" + flags({floating_point: "FP", predicated: "PRED"})
	elif .conditional then "OTHER COND-SELECT"
	else "OTHER INSN-OTHER" end;

def events:
	"EV" + flags({retired: "RETIRED", l1d_access: "L1D-ACCESS", l1d_refill: "L1D-REFILL",
		tlb_access: "TLB-ACCESS", tlb_walk: "TLB-REFILL", not_taken: "NOT-TAKEN",
		mispredicted: "MISPRED", llc_access: "LLC-ACCESS", llc_miss: "LLC-REFILL",
		remote_access: "REMOTE-ACCESS", misaligned: "ALIGNMENT",
		sve_partial: "SVE-PARTIAL-PRED", sve_empty: "SVE-EMPTY-PRED"});

def to_hex: (if . > 15 then . / 16 | floor | to_hex else "0x" end) + "0123456789abcdef"[. % 16:. % 16 + 1];

def our_packets:
	inputs | select(.packet != "pad" and .packet != "alignment") | {cpu, offset, text: (
		if .packet == "address" then address
		elif .packet == "operation" then operation
		elif .packet == "events" then events
		elif .packet == "counter" then "LAT \(.value)" + ([" TOT", " ISSUE", " XLAT"][.index] // "")
		elif .packet == "context" then "CONTEXT \(.value | to_hex) el\(.index + 1)"
		elif .packet == "data_source" then "DATA-SOURCE \(.value | from_hex)"
		elif .packet == "timestamp" then "TS \(.value | from_hex)"
		else .packet | ascii_upcase end)};

# From one CPU's packets in that form: [from, to, tid, latency, mispredicted, taken] of each branch.
def branches:
	def whole: if length == 16 then "0xff" + .[2:] else . end;
	foreach (inputs | .text | split(" ")) as $words ({};
		(if $words[0] == "PC" then {} else . end)
		| .[if $words[0] == "LAT" then $words[2] // "" else $words[0] end] = $words;
		select(.B and ($words[0] == "END" or $words[0] == "TS")))
	| [(.PC[1], .TGT[1] | whole), (.CONTEXT[1] | from_hex), (.TOT[1] | tonumber),
	   (.EV | any(. == "MISPRED"), all(. != "NOT-TAKEN"))];
