#compdef branchsnoop
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

local -a answer described unfinished
local line

answer=(${(f)"$('@COMPLETER@' ${~words[1]} "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}")"})
compset -P 1 '--[^=]#='
case $answer[1] in
words)
	for line in $answer[2,-1]; do
		if [[ $line != *$'\t'* && $line == *[:/] ]]; then
			unfinished+=($line)
		else
			described+=("${${line//:/\\:}/$'\t'/:}")
		fi
	done
	compadd -S '' -a unfinished
	_describe branchsnoop described || (($#unfinished))
	;;
files) _files ;;
folders) _files -/ ;;
processes) _pids ;;
command*)
	shift ${answer[1]#command } words
	((CURRENT -= ${answer[1]#command }))
	_normal
	;;
esac
