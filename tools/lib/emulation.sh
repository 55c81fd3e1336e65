# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Lets arm64 programs run under qemu-user, and changes nothing for the rest of the machine: since
# Linux 6.7, a user namespace can have a binfmt_misc of its own. Needs root, and debian.sh.

emulator=${BRANCHSNOOP_LAB_CACHE:-$HOME/.cache/branchsnoop-lab}/qemu-aarch64

# Debian 13's is static. Debian 12's static one would register itself if it were installed.
# shellcheck disable=SC2154 # with_apt sets it
fetch_emulator() {
	use_release trixie
	cd "$apt_scratch" || exit
	quietly "cannot download qemu-user; check the network" release_apt get download qemu-user
	dpkg -x qemu-user_*.deb .
	install -D usr/bin/qemu-aarch64 "$emulator.new"
	mv "$emulator.new" "$emulator"
}

# Sets `namespace` to a descriptor of a user namespace in which every id is itself, as packages
# need. Only a process outside it can write such a map.
open_user_namespace() {
	local holder
	coproc holder { exec unshare --user sh -c 'echo && read -r _'; }
	read -r _ <&"${holder[0]}" || die "emulating arm64 needs user namespaces"
	# shellcheck disable=SC2154 # coproc sets it
	tee "/proc/$holder_PID"/{uid,gid}_map <<<'0 0 4294967295' >/dev/null
	exec {namespace}<"/proc/$holder_PID/ns/user"
	echo >&"${holder[1]}"
}

# F opens the emulator now, so that it is found after a change of root. P keeps argv[0].
register_emulator() {
	local folder=/proc/sys/fs/binfmt_misc
	local magic='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
	local mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
	mount -t binfmt_misc binfmt_misc $folder ||
		die "emulating arm64 needs Linux 6.7 or later, with binfmt_misc"
	echo ":arm64:M::$magic:$mask:$1:FP" >$folder/register
}

# Sets `runner` to the words that go before a command that runs arm64 programs.
emulate_arm64() {
	local namespace script
	[[ -x $emulator ]] || with_apt fetch_emulator
	open_user_namespace
	script="$(declare -f die register_emulator); register_emulator ${emulator@Q}; exec \"\$@\""
	# shellcheck disable=SC2034 # the caller's
	runner=(nsenter --user="/proc/self/fd/$namespace" unshare --mount bash -euc "$script" -)
}

# lend ROOT PATH PROGRAM: this machine's PROGRAM stands in for ROOT's PATH, if both exist.
lend() {
	local library
	[[ -x $1$2 && -x $3 ]] || return 0
	install -CD -t "$1/lib64" /lib64/ld-linux-x86-64.so.2
	for library in $(ldd "$3" | awk '$2 == "=>" { print $3 }'); do
		install -CD -t "$1/usr/lib/x86_64-linux-gnu" "$library"
	done
	mount --bind -o ro "$3" "$1$2"
}

# lend_compilers ROOT: emulated ones are ten times slower, so this machine's builds of the same
# versions stand in. gcc's driver, the linker, and every header and library stay ROOT's.
lend_compilers() {
	local path
	for path in /usr/lib/gcc-cross/aarch64-linux-gnu/*/cc1; do
		[[ -e $path ]] || continue
		lend "$1" "${path/gcc-cross/gcc}" "$path"
		# It looks for gcc's headers here. A link stays, so make finds them from a guest too.
		mkdir -p "$1${path%/*/*}"
		ln -sfT "$(dirname "${path/gcc-cross/gcc}")" "$1${path%/*}"
	done
	for path in /usr/lib/llvm-*/bin/clang /usr/bin/aarch64-linux-gnu-as; do
		lend "$1" "$path" "$path"
	done
}
