# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # the parts of ../lab share variables
# The options that describe a machine.

series=6.12 depth=32 cpu=Skylake-Client kernel_args=
pmu=1 snapshot=1 debug_stops=1 leftovers=0 amd=0 software_filter=0 debug=0 terminal=0

check_machine_options() {
	[[ $series == 6.1 || $series == 6.12 ]] || usage_error "-k takes 6.1 or 6.12, not '$series'"
	[[ $depth =~ ^([1-9]|[12][0-9]|3[0-2])$ ]] || usage_error "-d takes 1 to 32, not '$depth'"
}

# parse_machine_options MORE_FLAGS ARGUMENT...: leaves what follows the options in `operands`.
parse_machine_options() {
	local flag flags=":k:d:c:a:nsbtAfg$1" OPTIND=1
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
		g) debug=1 ;;
		T) terminal=1 ;;
		:) usage_error "-$OPTARG needs a value" ;;
		*) usage_error "unknown option -$OPTARG" ;;
		esac
	done
	operands=("${@:OPTIND}")
	check_machine_options
}
