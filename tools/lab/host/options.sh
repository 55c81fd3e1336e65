# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # the parts of ../lab share variables
# The options that describe a machine.

arch=x86_64 pages=4k series=6.12 depth=32 cpu='' kernel_args=
pmu=1 snapshot=1 debug_stops=1 leftovers=0 amd=0 software_filter=0 debug=0 terminal=0
text_filter=0 needs_period=0 records=1

# Linux uses ITS thunks only where IBRS takes the place of retpolines. QEMU does not emulate IBRS,
# but can be made to claim it, and this model has nothing else that QEMU lacks.
choose_its_machine() {
	cpu=Nehalem-IBRS,x-force-features=on
	kernel_args+=" spectre_v2=ibrs indirect_target_selection=force"
	software_filter=1 text_filter=1
}

# `flavour` ends the names of the kernel's packages, and `kernels` is their part of the cache.
choose_architecture() {
	kernel_maker=unpack_kernel
	case $arch-$pages in
	x86_64-4k) flavour=cloud-amd64 kernels=. cpu=${cpu:-Skylake-Client} ;;
	arm64-4k) flavour=cloud-arm64 kernels=arm64 ;;
	arm64-16k) flavour=arm64-16k kernels=arm64/16k ;;
	arm64-64k) flavour=cloud-arm64 kernels=arm64/64k kernel_maker=build_kernel ;;
	*) usage_error "the lab has no kernel for --arch $arch with --pages $pages" ;;
	esac
	qemu_system=qemu-system-x86_64 system=/ recorder=$pmu
	[[ $arch == arm64 ]] || return 0
	[[ $snapshot$debug_stops$records$leftovers$software_filter$needs_period == 111000 ]] ||
		usage_error "an arm64 guest has no branch records, and so none of their options"
	qemu_system=qemu-system-aarch64 debian_architecture=arm64 recorder=0 cpu=${cpu:-max}
}

# take_long_option NAME[=VALUE] [NEXT_WORD]
take_long_option() {
	local name=${1%%=*} value=${1#*=}
	[[ $name == arch || $name == pages ]] || usage_error "unknown option --$name"
	if [[ $1 != *=* ]]; then
		(($# == 2)) || usage_error "--$name needs a value"
		value=$2 OPTIND=$((OPTIND + 1))
	fi
	[[ $name == arch ]] || pages=$value
	[[ $name == pages ]] || arch=${value/#aarch64/arm64}
}

check_machine_options() {
	[[ $series =~ ^(newest|[0-9]+\.[0-9]+)$ ]] ||
		usage_error "-k takes a series such as 6.12, or newest, not '$series'"
	[[ $depth =~ ^([1-9]|[12][0-9]|3[0-2])$ ]] || usage_error "-d takes 1 to 32, not '$depth'"
}

# parse_machine_options MORE_FLAGS ARGUMENT...: leaves what follows the options in `operands`.
parse_machine_options() {
	local flag flags=":k:d:c:a:nsbtAfIpzg-:$1" OPTIND=1
	shift
	while getopts "$flags" flag; do
		case $flag in
		k) series=$OPTARG ;;
		d) depth=$OPTARG ;;
		c) cpu=$OPTARG ;;
		a) kernel_args+=" $OPTARG" ;;
		n) pmu=0 ;;
		s) snapshot=0 ;;
		b) debug_stops=0 ;;
		t) leftovers=1 ;;
		A) amd=1 leftovers=1 depth=16 ;;
		f) software_filter=1 ;;
		I) choose_its_machine ;;
		p) needs_period=1 ;;
		z) records=0 ;;
		g) debug=1 ;;
		T) terminal=1 ;;
		-) take_long_option "$OPTARG" "${@:OPTIND:1}" ;;
		:) usage_error "-$OPTARG needs a value" ;;
		*) usage_error "unknown option -$OPTARG" ;;
		esac
	done
	operands=("${@:OPTIND}")
	check_machine_options
	choose_architecture
}
