# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # the parts of ../lab share variables
# Downloads and builds. Each entry is made under another name and renamed when it is whole.

cache=$(realpath -m "${BRANCHSNOOP_LAB_CACHE:-$HOME/.cache/branchsnoop-lab}")
boot_modules=(virtio_pci virtio_console virtiofs)
debug_modules=(dummy veth loop)

# cache_entry DIR MAKER: unless DIR exists, runs MAKER in an empty directory that becomes DIR.
cache_entry() {
	[[ ! -d $1 ]] || return 0
	mkdir -p "${1%/*}"
	(
		flock 9
		[[ ! -d $1 ]] || exit 0
		rm -rf "$1.partial"
		mkdir "$1.partial"
		cd "$1.partial" || exit
		"$2"
		mv "$1.partial" "$1"
	) 9>"$1.lock" >&2
}

# quietly ADVICE COMMAND...: shows the command's output only if it fails.
quietly() {
	local output
	output=$("${@:2}" 2>&1) || die "$1"$'\n'"$output"
}

download() {
	quietly "cannot download $*; check the network and run 'apt-get update'" apt-get download "$@"
}

dependencies() {
	LC_ALL=C apt-cache depends "$1" 2>/dev/null | sed -n 's/^ *Depends: //p'
}

# Unpacked, never installed: installing the headers would also install the kernel on this host.
unpack_kernel() {
	local meta=linux-image-$series-cloud-amd64 release package build_packages
	[[ $series != 6.1 ]] || meta=linux-image-cloud-amd64
	release=$(dependencies "$meta" | sed -n 's/^linux-image-//p') || true
	[[ $release == "$series".* ]] ||
		die "apt offers no Linux $series as $meta; run 'apt-get update' (needs Debian 12 with security updates)"
	echo "lab: fetching Linux $release into $cache"
	mapfile -t build_packages < <(dependencies "linux-headers-$release" | grep -E '^linux-(headers|kbuild)')
	download "linux-image-$release" "linux-headers-$release" "${build_packages[@]}"
	for package in *.deb; do
		dpkg -x "$package" .
	done
	dpkg-deb -f linux-image-*.deb Version >version
	rm ./*.deb
	echo "$release" >release
	sed -i "s#/usr/src/#$kernel/usr/src/#" "usr/src/linux-headers-$release/Makefile"
	depmod -b . "$release"
}

# Numbered, so that the guest can load them in the order of their names.
collect_boot_modules() {
	local module number=10
	mkdir boot-modules
	modprobe -C /dev/null -d "$kernel" -S "$release" --show-depends -a "${boot_modules[@]}" |
		sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++' |
		while read -r module; do
			xz -dcf "$module" >"boot-modules/$number.ko"
			number=$((number + 1))
		done
}

unpack_debug_files() {
	local module patterns=('*/vmlinux*')
	echo "lab: fetching the debug files of Linux $release (about 300 MB)"
	download "linux-image-$release-dbg=$(<"$kernel/version")"
	for module in "${debug_modules[@]}"; do
		patterns+=("*/$module.ko")
	done
	dpkg --fsys-tarfile ./*.deb | tar -x --wildcards "${patterns[@]}"
	rm ./*.deb
}

build_tools() {
	collect_boot_modules
	cp -r "$here"/{exec,vlbr,build.mk} .
	quietly "cannot build the lab's programs" \
		make -f build.mk -j"$(nproc)" HEADERS="$kernel/usr/src/linux-headers-$release"
}

# Sets `kernel`, `release` and `tools`.
fill_cache() {
	local digest
	[[ $cache != *[[:space:]:,#]* ]] ||
		die "the kernel cannot build modules in '$cache'; set BRANCHSNOOP_LAB_CACHE to a plainer path"
	kernel=$cache/$series
	cache_entry "$kernel" unpack_kernel
	release=$(<"$kernel/release")
	# Named after the sources, so that several checkouts can share the cache.
	digest=$(cat "$here"/{exec,vlbr}/* "$here"/{build.mk,host/cache.sh} | sha256sum)
	tools=$kernel/tools-${digest:0:12}
	MAKEFLAGS='' cache_entry "$tools" build_tools
}

fill_debug_cache() {
	cache_entry "$kernel/debug" unpack_debug_files
}
