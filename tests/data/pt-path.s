# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Never run: tests/cli/pt.sh links it at 0x1000, and writes its traces byte by byte.
	.macro	function name, offset
	.org	\offset, 0x90
	.type	\name, @function
	.size	\name, 0x10
\name:
	.endm

	.globl	_start
	function _start, 0x00
	call	leaf		# 0x1000
	jnz	_start		# 0x1005
	call	*%rax		# 0x1007
	jmp	_start		# 0x1009

	function leaf, 0x10
	nop			# 0x1010
	ret			# 0x1011

	function handler, 0x20
	iretq			# 0x1020

	function spin, 0x30
	jmp	spin		# 0x1030
	.org	0x40, 0x90
