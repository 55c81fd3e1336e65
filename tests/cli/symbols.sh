# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Finding the names and the code of a recording from elsewhere, and saying why not.
# shellcheck source=tests/lib/recordings.sh
source "$ROOT/tests/lib/recordings.sh"

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# Leaves `app` stripped, and its symbols in `app.dbg`.
split_app() {
	objcopy --only-keep-debug app app.dbg
	strip app
}

conditionals() {
	"$BRANCHSNOOP" report --json --by cond "$@" 2>err |
		jq -r '[.rows[] | "\(.from.symbol)+\(.from.offset)"] | sort | join(" ")'
}

test_a_program_comes_from_perfs_cache_or_its_archive() {
	link_app app
	record_app a.data
	perf buildid-cache -a app
	tar cjf a.tar.bz2 -C home/.debug .
	rm app
	expect_eq "$(rows -i a.data)" "$APP_ROWS"
	expect_eq "$(conditionals -i a.data)" "work+14"
	mv home/.debug elsewhere
	expect_eq "$(rows -i a.data)" "$NAMELESS_ROWS"
	expect_eq "$(PERF_BUILDID_DIR=elsewhere rows -i a.data)" "$APP_ROWS"
	printf '[buildid]\n\tdir = %s\n' "$PWD/elsewhere" >home/.perfconfig
	expect_eq "$(rows -i a.data)" "$APP_ROWS" "with .perfconfig"
	rm home/.perfconfig
	mkdir -p root/.debug
	tar xf a.tar.bz2 -C root/.debug
	expect_eq "$(rows -i a.data --symfs root)" "$APP_ROWS"
}

test_a_debug_link_is_followed_and_checked() {
	local id
	for id in sha1 none; do
		link_app app --build-id=$id
		record_app $id.data
		split_app
		objcopy --add-gnu-debuglink=app.dbg app
		expect_eq "$(rows -i $id.data --symfs /)" "$APP_ROWS" "beside it"
		mkdir -p .debug
		mv app.dbg .debug
		expect_eq "$(rows -i $id.data --binary app)" "$APP_ROWS" "in .debug"
	done
	echo changed >>.debug/app.dbg
	expect_eq "$(rows -i none.data --binary app)" "$NAMELESS_ROWS"
	expect_err 'warning: not using .*app.dbg'
}

test_mini_debug_info_adds_to_the_dynamic_symbols() {
	link_app app --export-dynamic
	record_app a.data
	split_app
	objcopy -S --keep-symbol=leaf app.dbg mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz app
	expect_eq "$(rows -i a.data)" "$APP_ROWS"
}

test_a_debug_file_alone_gives_names_and_no_code() {
	local LINKER
	for LINKER in ld ld.lld; do
		link_app app
		record_app a.data
		record_app no-id.data /gone/app no-id
		split_app
		expect_eq "$(conditionals -i a.data --binary app.dbg)" "work+14" "with the program"
		expect_eq "$(rows -i no-id.data --binary app --binary app.dbg)" "$APP_ROWS"
		rm app
		expect_eq "$(rows -i a.data --binary app.dbg)" "$APP_ROWS" "$LINKER"
		expect_jq '.[0].rows | all(.type == null)'
		expect_eq "$(rows -i no-id.data --binary app.dbg)" "$APP_ROWS" "$LINKER"
		expect_eq "$(conditionals -i a.data --binary app.dbg)" ""
	done
}

test_a_given_file_is_used_unless_its_build_id_contradicts() {
	link_app other --build-id=0x12345678
	link_app anonymous --build-id=none
	link_app app
	record_app id.data /gone/app
	record_app no-id.data /gone/app no-id
	record_app library.data /gone/libc.so.6 no-id
	cp app renamed
	expect_eq "$(rows -i id.data --binary renamed)" "$APP_ROWS"
	expect_eq "$(rows -i no-id.data --binary app)" "$APP_ROWS"
	expect_eq "$(rows -i no-id.data --binary renamed)" "$APP_ROWS"
	expect_err 'taking renamed for /gone/app'
	expect_eq "$(rows -i library.data --binary app)" "$NAMELESS_ROWS"
	expect_eq "$(rows -i id.data --binary other)" "$NAMELESS_ROWS"
	expect_err '--binary other matches nothing in the samples'
	mv anonymous app
	expect_eq "$(rows -i id.data --binary app)" "$APP_ROWS"
	expect_err 'warning: app has no build id'
	mkdir gone && cp app gone
	expect_eq "$(rows -i id.data --symfs .)" "$APP_ROWS"
	expect_err 'warning: /gone/app has no build id'
	mv other app
	expect_eq "$(rows -i id.data --binary app)" "$NAMELESS_ROWS"
	expect_err "warning: not using app for /gone/app: its build id is '12345678'"
}

test_labels_and_cold_parts_have_names() {
	link_app app
	describe <<-'END'
		r = Recording()
		at = r.load(1, Elf("app"), 0x10000)
		r.sample(1, [(at["sizeless"] + 1, at["typeless"] + 2), (at["skip"], at["_Z5parsei.cold"])])
		r.write("a.data")
	END
	expect_eq "$(rows -i a.data)" "1 sizeless+1>typeless+2, 1 work+3>parse.cold+0"
}

# llvm-objdump is the judge of which stub is whose.
test_stubs_are_named_as_a_disassembler_names_them() {
	local target flags
	echo 'void one(void), two(void); void f(void) { one(); two(); one(); }' >a.c
	while read -r target flags; do
		# shellcheck disable=SC2086 # several words
		clang --target="$target" -O1 -fPIC -shared -nostdlib -Wl,--build-id $flags a.c -o a.so
		llvm_tool llvm-objdump -d a.so | sed -n 's/^\(.*\) <\([a-z]*@plt\)>:$/\1 \2/p' >stubs
		expect_eq "$(wc -l <stubs)" 2 "the number of stubs"
		describe "${target%%-*}" <<-'END'
			import sys
			r = Recording(arch=sys.argv[1])
			at = r.load(1, Elf("a.so"), 0x100000)
			for line in open("stubs"):
			    r.sample(1, [(at["f"], 0x100004 + int(line.split()[0], 16))])
			r.write("a.data")
		END
		expect_eq "$(tasks -i a.data | sed 's|1/1 ||g')" "$(awk '{ print $2 }' stubs | paste -sd, | sed 's/,/, /')" \
			"$target $flags"
	done <<-'END'
		x86_64-linux-gnu -fuse-ld=bfd
		x86_64-linux -fuse-ld=lld
		i686-linux -fuse-ld=lld
		aarch64-linux -fuse-ld=lld
	END
}

test_generated_code_is_named_by_its_map() {
	mkdir -p root/tmp
	printf '%s\n' '7f0000000100 10 old' '7f0000000000 20 JS:*spin lib/loop.js:3' >root/tmp/perf-$$.map
	printf '7f0000000100 10 new' >>root/tmp/perf-$$.map
	describe $$ <<-'END'
		import sys
		r, pid = Recording(), int(sys.argv[1])
		r.mapping(pid, 0x7f0000000000, 4096, 0, "//anon")
		r.fork(pid, 1, 1)
		r.sample(pid, [(0x7f0000000004, 0x7f0000000100)])
		r.sample(1, [(0x7f0000000004, 0x7f0000000100)])
		r.write("a.data")
	END
	expect_eq "$(rows -i a.data)" "2 ?>?"
	expect_err "/tmp/perf-$$.map"
	expect_eq "$(rows -i a.data --symfs root)" "2 JS:*spin lib/loop.js:3+4>new+0"
	cp root/tmp/perf-$$.map /tmp
	local named
	named=$(rows -i a.data)
	rm /tmp/perf-$$.map
	expect_eq "$named" "2 JS:*spin lib/loop.js:3+4>new+0"
}

# A kernel that KASLR has moved, and a module whose second section of code is aligned.
record_kernel() {
	link_app vmlinux -no-pie -Ttext=0xffffffff81000000 --defsym=_text=_start --defsym=_etext=sizeless
	printf '%s\n' 'first: nop; ret' '.section .init.text,"ax"' 'gone: .skip 40' \
		'.section .text.unlikely,"ax"' '.balign 16' 'second: nop; ret' |
		clang --target=x86_64-linux -c -x assembler - -o module.o
	ld -r --build-id module.o -o my-demo.ko
	describe <<-'END'
		kernel, text, module = Elf("vmlinux"), 0xffffffff9a000000, 0xffffffffc0400000
		at = {name: value - kernel.symbols["_text"] + text for name, value in kernel.symbols.items()}
		for name, path in ("a", "/lib/modules/6.18.0/kernel/my-demo.ko.xz"), ("b", "[my_demo]"):
		    r = Recording()
		    r.mapping(KERNEL, text, 4096, text, "[kernel.kallsyms]_text", kernel.id)
		    r.mapping(KERNEL, module, 4096, 0, path, Elf("my-demo.ko").id)
		    r.sample(1, [(at["leaf_ret"], at["leaf"]), (module + 1, module + 16)])
		    r.write(name + ".data")
	END
	KERNEL_ROWS='1 first+1>second+0, 1 leaf+1>leaf+0'
}

test_modules_are_found_below_symfs_however_they_are_packed() {
	local pack folder=root/lib/modules/6.18.0/kernel
	record_kernel
	objcopy -N leaf_ret vmlinux
	mkdir -p $folder
	for pack in true gzip xz 'zstd -q --rm'; do
		rm -f $folder/*
		cp my-demo.ko $folder
		$pack $folder/my-demo.ko
		expect_eq "$(rows -i a.data --vmlinux vmlinux --symfs root)" "$KERNEL_ROWS" "$pack"
		expect_eq "$(rows -i b.data --vmlinux vmlinux --symfs root)" "$KERNEL_ROWS" "$pack, by name"
	done
	expect_eq "$(rows -i a.data --binary vmlinux --binary $folder/*)" "$KERNEL_ROWS"
}

test_a_kernel_is_placed_by_its_mapping_in_text_too() {
	record_kernel
	perf script -f -i a.data --show-mmap-events -F ip,brstack >a.txt 2>/dev/null
	{ nm vmlinux | grep -wE '_text|work|leaf|sizeless' &&
		printf 'ffffffffc0000000 t first\t[my_demo]\nffffffffc0000010 t second\t[my_demo]\n'; } >kallsyms
	local file
	for file in a.data a.txt; do
		expect_eq "$(rows -i $file --kallsyms kallsyms)" "$KERNEL_ROWS" "$file, another boot"
		run "$BRANCHSNOOP" export -i $file --binary vmlinux --format bolt
		expect_out "^B $(nm vmlinux | sed -n 's/ t leaf_ret$//p') $(nm vmlinux | sed -n 's/ t leaf$//p') 1 0$"
	done
}

test_a_kernels_symbols_come_from_the_cache_and_never_from_another_build() {
	record_kernel
	local id
	id=$(build_id vmlinux)
	mkdir -p "home/.debug/.build-id/${id:0:2}/${id:2}"
	nm vmlinux | grep -wE '_text|work|leaf|sizeless' >"home/.debug/.build-id/${id:0:2}/${id:2}/kallsyms"
	rm vmlinux
	expect_eq "$(rows -i a.data)" '1 ?>?, 1 leaf+1>leaf+0'
	rm -r home
	link_app other -no-pie --build-id=0x12345678 --defsym=_text=_start --defsym=_etext=sizeless
	expect_eq "$(rows -i a.data --vmlinux other)" '1 ?>?, 1 ?>?'
	expect_err "warning: not using other for kernel: its build id is '12345678', not $id"
}

test_a_vmlinux_without_symbols_or_a_build_id_is_passed_over_quietly() {
	record_kernel
	mkdir -p root/lib/modules/6.18.0/build
	echo types >btf
	objcopy -I binary -O elf64-x86-64 -S --rename-section .data=.BTF btf root/lib/modules/6.18.0/build/vmlinux
	expect_eq "$(rows -i a.data --symfs root)" '1 ?>?, 1 ?>?'
	refuse_err 'warning'
	expect_err 'kernel lacks names .*no file has its build id'
	run "$BRANCHSNOOP" trace -i a.data --symfs root
	refuse_err 'warning'
	# Outside --symfs, as in a live run.
	link_app app
	record_app a.data
	strip app
	mv root/lib/modules/6.18.0/build/vmlinux app.debug
	run "$BRANCHSNOOP" trace -i a.data
	refuse_err 'warning'
}

test_debuginfod_gives_names_code_and_lines_only_when_asked() {
	[[ ! ${STATIC_BUILD:-} ]] || skip "a static build cannot load libdebuginfod"
	link_app app
	record_app a.data /gone/app
	split_app
	mkdir served
	mv app app.dbg served
	local port id
	id=$(build_id served/app)
	port=$(/usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	debuginfod -F -p "$port" -d :memory: served 2>server.log &
	export DEBUGINFOD_URLS=http://127.0.0.1:$port no_proxy=127.0.0.1
	for _ in {1..200}; do
		rm -rf probe
		DEBUGINFOD_CACHE_PATH=probe debuginfod-find debuginfo "$id" &>/dev/null &&
			DEBUGINFOD_CACHE_PATH=probe debuginfod-find executable "$id" &>/dev/null && break
		sleep 0.1
	done
	export DEBUGINFOD_CACHE_PATH=$PWD/fetched
	expect_eq "$(rows -i a.data)" "$NAMELESS_ROWS"
	[[ ! -e fetched ]] || fail "the server was asked without --debuginfod"
	expect_eq "$(rows -i a.data --debuginfod)" "$APP_ROWS"
	expect_jq '.[0].rows | map(.type) | sort == ["call", "cond", "ret"]'
	run "$BRANCHSNOOP" trace -i a.data --debuginfod
	expect_out "app.s:$(grep -n 'call	leaf' "$ROOT/tests/data/app.s" | cut -d: -f1)"
	kill $!
}

test_each_binary_without_names_gets_its_share_its_places_and_a_remedy() {
	link_app stripped --build-id=0x01020304
	link_app app
	describe <<-'END'
		r = Recording()
		loads = [r.load(1, Elf("app"), 0x10000, "/gone/app"), r.load(1, Elf("stripped"), 0x20000),
		         r.load(1, Elf("app"), 0x30000, with_id=False)]
		for at, count in zip(loads, (12, 5, 3)):
		    for _ in range(count):
		        r.sample(1, [(at["call_leaf"], at["leaf"])])
		r.write("a.data")
	END
	strip stripped
	run "$BRANCHSNOOP" report -i a.data
	expect_err "^note: /gone/app .* 60% .*$(build_id app).*Looked in /gone/app, /usr/lib/debug, $PWD/home/.debug.*perf archive"
	expect_err "^note: $PWD/stripped .* 25% .*is stripped.*-dbgsym"
	expect_err "^note: $PWD/app .* 15% .*no build id.*--symfs /"
	truncate -s -100 stripped
	run "$BRANCHSNOOP" report -i a.data
	expect_err "^note: $PWD/stripped .* 25% .*is cut short"
}

test_no_code_of_another_architecture_is_decoded() {
	link_app app
	describe <<-'END'
		for arch in "x86_64", "ppc64le", "armv7l", "aarch64":
		    r = Recording(arch=arch)
		    at = r.load(1, Elf("app"), 0x10000)
		    r.sample(1, [(at["_start"], at["work"]), (at["call_leaf"], at["leaf"])])
		    r.write(arch + ".data")
	END
	expect_eq "$(conditionals -i x86_64.data)" work+3
	local arch
	for arch in aarch64 armv7l ppc64le; do
		expect_eq "$(conditionals -i $arch.data)" "" $arch
	done
	expect_err 'ppc64le.data is from ppc64le, whose code is not decoded'
	# The same bytes, in a file that says they are for a PowerPC.
	perf script -f -i x86_64.data --show-mmap-events -F pid,brstack >a.txt
	printf '\25' | dd of=app bs=1 seek=18 conv=notrunc status=none
	expect_eq "$(rows -i a.txt)" '1 _start+0>work+0, 1 work+5>leaf+0'
	expect_jq '.[0].rows | all(.type == null)'
}
