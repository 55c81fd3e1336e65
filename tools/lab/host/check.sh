# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # the parts of ../lab share variables
# What the lab needs from the host. Each check prints one line if it fails.

# Until QEMU 8 it was a part of QEMU, with other options.
virtiofsd=/usr/libexec/virtiofsd
[[ -x $virtiofsd || ! -x /usr/lib/qemu/virtiofsd ]] || virtiofsd=/usr/lib/qemu/virtiofsd

# virtiofsd insists on being root and on dropping supplementary groups. For other users that
# takes a user namespace, and one with subordinate ids, since the plain kind forbids setgroups().
private_mounts=(unshare --mount)
((EUID == 0)) || private_mounts+=(--map-auto --map-root-user)

refuse() {
	echo "lab: $*" >&2
	return 1
}

check_programs() {
	local need missing=() needs=(
		"$virtiofsd:virtiofsd" cpio:cpio depmod:kmod xz:xz-utils cc:gcc make:make apt-get:apt
	)
	if [[ $arch == arm64 ]]; then
		needs+=("$qemu_system:qemu-system-arm" "$cross_compiler:gcc-aarch64-linux-gnu")
	else
		needs+=("$qemu_system:qemu-system-x86" busybox:busybox-static)
	fi
	((EUID == 0)) || needs+=(newuidmap:uidmap)
	for need in "${needs[@]}"; do
		command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
	done
	if [[ $arch != arm64 ]] && ldd "$(command -v busybox)" &>/dev/null; then
		missing+=(busybox-static)
	fi
	((${#missing[@]} == 0)) || refuse "programs are missing; run: apt-get install ${missing[*]}"
}

# 702 for QEMU 7.2.
qemu_version() {
	"$qemu_system" --version | awk -F '[ .]' 'NR == 1 { print 100 * $4 + $5 }'
}

check_architecture() {
	[[ $arch == arm64 || $HOSTTYPE == x86_64 ]] ||
		refuse "the guest runs this host's programs, so the host must be x86-64"
}

check_qemu() {
	[[ $arch != arm64 ]] || return 0
	[[ $(qemu_version) =~ ^(702|90[12]|10..)$ ]] ||
		refuse "the branch recorder is written for QEMU 7.2 and 9.1 to 10; use Debian 12 or 13"
}

check_namespaces() {
	local error advice="run as root with CAP_SYS_ADMIN, or as a user listed in /etc/subuid"
	error=$("${private_mounts[@]}" mount -t tmpfs lab /run 2>&1) ||
		refuse "sharing files needs a mount namespace (${error%%$'\n'*}); $advice"
}

check_host() {
	check_architecture && check_programs && check_qemu && check_namespaces
}
