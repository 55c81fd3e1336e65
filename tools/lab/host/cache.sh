# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # the parts of ../lab share variables
# Downloads and builds. Each entry is made under another name and renamed when it is whole.

cache=$(realpath -m "${BRANCHSNOOP_LAB_CACHE:-$HOME/.cache/branchsnoop-lab}")
boot_modules=(virtio_pci virtio_console virtiofs)
# What the kernel's makefiles call, besides the compiler and their own programs.
build_utilities=(make binutils dash coreutils findutils diffutils grep sed mawk)

# cache_entry DIR MAKER...: unless DIR exists, runs MAKER in an empty directory that becomes DIR.
cache_entry() {
	[[ ! -d $1 ]] || return 0
	mkdir -p "${1%/*}"
	(
		flock 9
		[[ ! -d $1 ]] || exit 0
		rm -rf "$1.partial"
		mkdir "$1.partial"
		cd "$1.partial" || exit
		"${@:2}"
		mv "$1.partial" "$1"
	) 9>"$1.lock" >&2
}

# The series is noted, so that `newest` needs no network from then on.
note_newest_series() {
	offered_series | tail -n 1 >series
}

# Later kernels keep everything under usr/lib/modules.
link_classic_paths() {
	local name
	[[ -d lib/modules ]] || ln -s usr/lib lib
	mkdir -p boot
	for name in vmlinuz config; do
		[[ -e boot/$name-$release ]] || ln -s "../lib/modules/$release/$name" "boot/$name-$release"
	done
}

# Another release's kernel needs that release's compiler, and its build programs that C library.
unpack_toolchain() {
	local packages
	mapfile -t packages < <(dependencies "linux-headers-$release" |
		grep -E '^(gcc-|linux-compiler-|linux-kbuild-)')
	unpack_with_dependencies toolchain "${packages[@]}" "${build_utilities[@]}"
	ln -s mawk toolchain/usr/bin/awk
	mkdir -p toolchain/{proc,dev,tmp}
}

# Unpacked, never installed: installing the headers would also install the kernel on this host.
unpack_kernel() {
	local debian release package packages
	find_kernel
	echo "lab: fetching Linux $release into $cache"
	packages=("linux-image-$release")
	# The headers are for the branch recorder's module.
	[[ $arch == arm64 ]] || packages+=("linux-headers-$release")
	mapfile -t -O 2 packages < <(dependencies "${packages[@]}" |
		grep -E '^linux-(base|binary|modules|headers|kbuild)-[0-9]' | sort -u)
	download "${packages[@]}"
	for package in *.deb; do
		dpkg -x "$package" .
	done
	dpkg-deb -f linux-image-*.deb Version >version
	rm ./*.deb
	echo "$release" >release
	link_classic_paths
	depmod -b . "$release"
	[[ $debian == "$(host_release)" ]] || echo "$debian" >foreign-release
	[[ $arch != arm64 ]] || return 0
	sed -i "s#/usr/src/#$kernel/usr/src/#" "usr/src/linux-headers-$release/Makefile"
	[[ ! -e foreign-release ]] || unpack_toolchain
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

# download_companion PACKAGE: of exactly the cached kernel's version.
download_companion() {
	use_release "$(cat "$kernel/foreign-release" 2>/dev/null || host_release)"
	download "$1=$(<"$kernel/version")"
}

unpack_debug_files() {
	echo "lab: fetching the debug files of Linux $release (about 350 MB)"
	download_companion "linux-image-$release-dbg"
	dpkg -x ./*.deb .
	rm ./*.deb
}

# Out of the package in the working directory.
print_source_archive() {
	dpkg --fsys-tarfile ./*.deb | tar -xO "./usr/src/linux-source-$series.tar.xz" | xz -dT0
}

# Without what no guest runs, which is three quarters of it.
unpack_source() {
	local others=('arch/[!x]*')
	[[ $arch != arm64 ]] || others=('arch/[!a]*' arch/{alpha,arc,arm})
	echo "lab: fetching the source of Linux $release (about 150 MB)"
	download_companion "linux-source-$series"
	print_source_archive | tar -x --strip-components=1 --anchored --no-wildcards-match-slash \
		--exclude='*/'{Documentation,sound,tools,'drivers/*/*/*'} "${others[@]/#/--exclude=*/}"
	rm ./*.deb
}

# with_kernel_toolchain COMMAND...
with_kernel_toolchain() {
	if [[ -d $kernel/toolchain ]]; then
		"${private_mounts[@]}" "$here/host/enter-toolchain" "$kernel" "$@"
	else
		"$@"
	fi
}

build_tools() {
	collect_boot_modules
	cp -r "$here"/{exec,vlbr,build.mk} .
	if [[ $arch == arm64 ]]; then
		quietly "cannot build the lab's programs" \
			make -f build.mk GUEST_CC="$cross_compiler" agent client
		return
	fi
	quietly "cannot build the lab's programs" \
		make -f build.mk -j"$(nproc)" QEMU_VERSION="$(qemu_version)"
	quietly "cannot build the lab's module for Linux $release" with_kernel_toolchain \
		make -C "$kernel/usr/src/linux-headers-$release" M="$PWD/vlbr" \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules
}

# Sets `kernel` and `release`, and turns a `series` of "newest" into its number.
fetch_kernel() {
	[[ $cache != *[[:space:]:,#]* ]] ||
		die "the kernel cannot build modules in '$cache'; set BRANCHSNOOP_LAB_CACHE to a plainer path"
	if [[ $series == newest ]]; then
		cache_entry "$cache/$kernels/newest" with_apt note_newest_series
		series=$(<"$cache/$kernels/newest/series")
	fi
	kernel=$(realpath -ms "$cache/$kernels/$series")
	cache_entry "$kernel" with_apt "$kernel_maker"
	release=$(<"$kernel/release")
}

fetch_debug_files() {
	cache_entry "$kernel/dwarf" with_apt unpack_debug_files
}

fetch_source() {
	cache_entry "$kernel/source" with_apt unpack_source
}

# Sets `tools`. They are named after their sources, so that several checkouts can share the cache.
make_tools() {
	local digest
	digest=$(qemu_version | cat - "$here"/{exec,vlbr}/* "$here"/{build.mk,host/cache.sh} | sha256sum)
	tools=$kernel/tools-${digest:0:12}
	MAKEFLAGS='' cache_entry "$tools" build_tools
}
