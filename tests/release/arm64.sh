# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# An arm64 Debian sets itself up and builds, under qemu-user. What it built runs in the lab's arm64
# guest, since under qemu-user it would load BPF into this machine's kernel.
# shellcheck source=tests/lib/release.sh
source "$ROOT/tests/lib/release.sh"

MOUNT='mount -t tmpfs -o mode=99z x /mnt'

in_arm64_debian() {
	"$ROOT/tools/in-debian" --arch arm64 "$(host_release)" lab/share/system "$@"
}

build_everything() {
	mkdir -p lab/share
	in_arm64_debian tools/setup build static release
	in_arm64_debian make -s -j"$(nproc)" all programs
	in_arm64_debian make -s static
	in_arm64_debian make -s deb
	in_arm64_debian sh -c 'lintian --display-info --pedantic --fail-on error,warning,info,pedantic \
		build/branchsnoop_*_arm64.deb && dpkg --install build/branchsnoop_*_arm64.deb'
}

# in_root FOLDER 'WORDS'
in_root() {
	LAB_TIMEOUT=1200 guest "env -i PATH=/usr/sbin:/usr/bin chroot $1 $2"
}

# expect_it_to_work FOLDER PROGRAM BUSYBOX: the last is what to put before `dd` and `mount`, if anything.
expect_it_to_work() {
	in_root "$1" "$2 doctor"
	expect_out '^Probes work'
	in_root "$1" "$2 trace --json version_proc_show -- $3 dd if=/proc/version of=/dev/null count=1"
	expect_hit_count 1
	expect_hits '.[0].branches[-1] | .from.symbol == "seq_read_iter" and .to.symbol == "version_proc_show"'
	in_root "$1" "$2 why -- $3 $MOUNT"
	expect_out 'decided in fs_param_is_u32'
}

test_the_package_the_static_binary_and_the_demo_work() {
	build_everything
	start_guest --arch arm64
	# shellcheck disable=SC2016 # the guest expands these
	guest_raw 'mkdir -p /empty/{proc,sys,dev,tmp,mnt} && cp system/src/build/static/branchsnoop /lab/busybox /empty &&
		for root in system /empty; do for folder in proc sys dev; do mount --rbind /$folder $root/$folder; done; done'
	expect_it_to_work system /usr/bin/branchsnoop ''
	expect_it_to_work /empty /branchsnoop /busybox
	in_root system 'make -C /src demo'
	expect_status 0
	expect_out '-> array_map_alloc_check\+0x.* cond'
	expect_out 'decided in fs_param_is_u32'
}
