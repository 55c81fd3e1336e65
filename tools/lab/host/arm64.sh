# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # the parts of ../lab share variables
# An arm64 guest cannot run the host's programs, so it gets a system of its own. That also holds
# the libraries for the cross build, since Debian cannot install all of them for two architectures.

cross_compiler=aarch64-linux-gnu-gcc
arm64_programs=(base-files base-passwd bash dash busybox-static coreutils diffutils findutils grep
	sed mawk tar gzip util-linux mount kmod procps iproute2 libc-bin ncurses-base jq strace
	nftables iputils-ping libstdc++6)

print_build_libraries() {
	echo libc6-dev
	sed -n '/^Build-Depends:/,/^Standards/p' "$checkout/tools/packaging/debian/control" |
		grep -oE '\w*lib[a-z0-9-]+-dev( \[amd64)?' | grep -v amd64
}

# What the packages' scripts would have done.
configure_system() {
	local link
	cp usr/share/base-passwd/passwd.master etc/passwd
	cp usr/share/base-passwd/group.master etc/group
	ln -s mawk usr/bin/awk
	[[ -e usr/bin/sh ]] || ln -s dash usr/bin/sh
	# An absolute link would lead the cross linker to the host's libraries.
	find usr/lib/aarch64-linux-gnu -type l -lname '/*' | while read -r link; do
		ln -sfnr ".$(readlink "$link")" "$link"
	done
}

unpack_system() {
	echo "lab: fetching Debian for arm64 into $cache"
	use_release "$(host_release)"
	unpack_with_dependencies . "$@"
	configure_system
}

# Sets `system`. It is named after its packages, so that a new library gets a new one.
fetch_system() {
	local packages digest
	mapfile -t packages < <(print_build_libraries)
	packages+=("${arm64_programs[@]}")
	digest=$(sha256sum <<<"$(host_release) ${packages[*]}")
	system=$cache/arm64/system-${digest:0:12}
	cache_entry "$system" with_apt unpack_system "${packages[@]}"
}

# The guest's binary follows the sources, as it does where the host's own build serves.
build_for_arm64() {
	quietly "cannot build for arm64" env -u MAKEFLAGS -u MAKELEVEL \
		make -s -C "$checkout" BUILD="${BUILD:-build}" arm64
	build+=/arm64
}

# QEMU's own algorithm for pointer authentication is many times faster than the architecture's.
# Vector extensions only make each switch of tasks slower.
add_arm64_machine() {
	local features=pauth-impdef=on,sve=off,sme=off
	[[ $cpu == max ]] || features=
	((pmu)) || features+=,pmu=off
	qemu+=(-machine "virt,gic-version=3,memory-backend=ram" -cpu "$cpu${features:+,}${features#,}")
	qemu+=(-append "console=ttyAMA0 $base_kernel_args$kernel_args")
}
