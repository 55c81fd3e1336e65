# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# bash's completion for branchsnoop, on top of the bash-completion package.

_branchsnoop_words() {
	local word unbroken
	# Readline replaces only what follows the last : or =.
	unbroken=${cur##*[:=]}
	[[ $COMP_WORDBREAKS == *:* ]] || unbroken=$cur
	for word in "${@%%$'\t'*}"; do
		COMPREPLY+=("${word:${#cur}-${#unbroken}}")
	done
	[[ ${#COMPREPLY[@]} != 1 || $1 != *[:/] ]] || compopt -o nospace
}

_branchsnoop() {
	# shellcheck disable=SC2034 # _init_completion sets them all.
	local cur prev words cword answer
	_init_completion -n := || return
	mapfile -t answer < <('@COMPLETER@' "${words[0]/#\~\//$HOME/}" "${words[@]:1:cword-1}" "$cur")
	[[ $cur != --*=* ]] || cur=${cur#*=}
	case ${answer[0]} in
	words) _branchsnoop_words "${answer[@]:1}" ;;
	files) _filedir ;;
	folders) _filedir -d ;;
	processes) _pids ;;
	command*)
		# COMP_WORDS is also split at : and =, so it has another count.
		local offset=1
		while [[ ${COMP_WORDS[offset - 1]} != -- ]]; do ((offset++)); done
		_command_offset "$offset"
		;;
	esac
}

complete -F _branchsnoop branchsnoop
