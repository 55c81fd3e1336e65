# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # the parts of ../lab share variables
# Debian has no arm64 kernel with pages of 64 KB, so a small one is built from Debian's source.
# clang builds it, because Linux allows BTI pads in the kernel with no other compiler.

kernel_make() {
	quietly "cannot build Linux $series; has 'tools/setup arm64' run?" env -u MAKEFLAGS \
		make -C tree -j"$(nproc)" ARCH=arm64 LLVM=1 KBUILD_BUILD_USER=lab KBUILD_BUILD_HOST=lab "$@"
}

# Kconfig drops without a word what lacks something that it depends on.
configure_kernel() {
	local dropped
	kernel_make allnoconfig KCONFIG_ALLCONFIG="$here/64k.config"
	dropped=$(grep '^CONFIG_' "$here/64k.config" | grep -vxFf tree/.config) || return 0
	die "Linux $series does not take these lines of $here/64k.config:"$'\n'"$dropped"
}

# In the places where Debian's packages have them.
install_kernel() {
	local debug_files=dwarf/usr/lib/debug
	release=$(<tree/include/config/kernel.release)
	echo "$release" >release
	install -Dm 644 tree/arch/arm64/boot/Image "boot/vmlinuz-$release"
	install -Dm 644 tree/.config "boot/config-$release"
	install -Dm 644 tree/vmlinux "$debug_files/boot/vmlinux-$release"
	kernel_make modules_install INSTALL_MOD_PATH="$PWD" INSTALL_MOD_STRIP=1
	kernel_make modules_install INSTALL_MOD_PATH="$PWD/$debug_files" DEPMOD=true
	rm -f {.,"$debug_files"}/lib/modules/"$release"/{build,source}
}

build_kernel() {
	local debian release
	find_kernel
	[[ $debian == "$(host_release)" ]] || echo "$debian" >foreign-release
	echo "lab: building Linux $series in $cache, which takes half an hour of CPU time"
	download "linux-source-$series=$(release_apt cache show --no-all-versions "linux-image-$release" |
		sed -n 's/^Version: //p')"
	dpkg-deb -f ./*.deb Version >version
	mkdir tree
	print_source_archive | tar -x -C tree --strip-components=1
	configure_kernel
	kernel_make Image modules
	install_kernel
	rm -r tree ./*.deb
}
