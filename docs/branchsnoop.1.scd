branchsnoop(1)

; SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# NAME

branchsnoop - show the branches that led to a kernel function

# SYNOPSIS

*branchsnoop* _COMMAND_ [_OPTION_...] [_TARGET_...] [*--* _PROGRAM_...]

*branchsnoop* [_COMMAND_] *--help*

*branchsnoop* *--version*

# DESCRIPTION

The CPU's last branch records (LBR) hold the most recent jumps, calls and
returns. branchsnoop takes them at kernel functions and tracepoints, with BPF,
and shows them oldest first, without the tracer's own branches. It also reads
perf.data, the text of *perf script*, register dumps, Intel PT and Arm SPE.

A live run needs Linux 5.17 or later with BTF, and root or CAP_BPF, CAP_PERFMON
and CAP_SYSLOG. *branchsnoop doctor* says what else this machine lacks. Reading a
file needs no privilege.

A _PROGRAM_ after *--* starts once the probes are ready. Only it and its
descendants are watched, and the run stops when it ends. If the run stops first,
it gets SIGTERM.

Results go to standard output, and everything else to standard error.

# COMMANDS

*trace* _TARGET_...
	Print each hit with the branches that led to it; with *-i*, each sample of a
	file.

*why* _FUNCTION_
	Group the function's calls by their result, and name the branch that decided
	each. With no _FUNCTION_, start from the system call that failed in _PROGRAM_.

*why* *--* _PROGRAM_, *why -p* _PID_
	Explain the failure that made it give up: a system call's, a netlink or
	io_uring request's, a seccomp filter's refusal, or a fault.
	If a process dies of SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE or SIGABRT, explain that
	and no system call: the instruction, where its bad value came from, the last
	checks and branches, and the call stack.

*why uprobe:*_PATH_:_SYMBOL_
	Group the calls of a function in a program or a library by their result and
	_errno_, and name the check that decided each.

*why drops*
	Group dropped packets by the kernel's reason and by the check that decided:
	those of _PROGRAM_'s sockets, of the chosen tasks', of a network namespace,
	or of the whole machine.

*top* [_TARGET_...]
	Show live tables. With no target, sample the whole machine. Press *?* for the
	keys.

*report* [_TARGET_...]
	Print one of the same tables, at the end of the run.

*annotate* [_FUNCTION_]
	Print a function's source and instructions, with counts, taken shares, misses
	and cycles. With no _FUNCTION_, take the hottest.

*record* [_TARGET_...]
	Save hits or samples as a perf.data that opens on any machine.

*monitor* [*syscall:*_NAME_... | *drops*]
	Count failed system calls by call, error, program and cgroup, and name the
	checks behind them, as Prometheus metrics. With *-o* it keeps a file for
	node_exporter; without, it prints them once, at the end. With *drops* it counts
	dropped packets.

*diff* _OLD_ _NEW_
	Show the branches and paths, or the functions or lines, that changed between
	two files or folders.

*export* [_TARGET_...]
	Write a recording, or a live run, as a web page, a graph, or a profile for
	another tool.

*decode lbr* _FILE_
	Explain a dump of the branch record registers.

*decode pt* _FILE_
	Explain the packets of an Intel PT trace, raw or in perf.data.

*decode spe* _FILE_
	Explain the packets of an Arm SPE trace, raw or in perf.data.

*list* [_PATTERN_]
	Show what can be traced here, and by which mechanisms.

*doctor*
	Say what this machine can do, and how to fix what it cannot.

# TARGETS

*vfs_read*, *'tcp\_\*'*, *'nft\_\* [nf_tables]'*
	A function's entry, by the mechanism that keeps the most branches.

*vfs_read%return*
	Its exit, with the return value.

*vfs_read+0x2b*, *fs/read_write.c:470*
	One instruction; one source line, which needs the kernel's debug file.

*syscall:mount*
	A system call's function.

*sched:sched_switch*
	A tracepoint. *tracepoint:* may come first.

*breakpoint:*_F_, *fentry:*_F_, *fexit:*_F_, *kprobe:*_F_, *kretprobe:*_F_
	A function, by a mechanism of your choice.

*watch:*_SYMBOL_[+_OFFSET_][/_BYTES_], *watch:*_ADDRESS_
	A write to kernel memory.

*uprobe:*_PATH_:_SYMBOL_, *uprobe:*_PATH_:*0x*_ADDRESS_
	A function in a program or library.

# OPTIONS

*branchsnoop* _COMMAND_ *--help* lists those that a command takes. Where
*perf*(1) has the same option, it has perf's letter.

## Which branches

*-j*, *--branch-filter* _LIST_
	What the hardware records: *any* (the default), *any_call*, *any_ret*, *call*,
	*ind_call*, *ind_jmp*, *cond*, *stack*, *in_tx*, *no_tx*, *abort_tx*; *u* or *k* for one
	privilege level. *decode lbr* shows the register values that select it.

*--source* _SOURCE_
	Where branches come from: *lbr*; *probes*, on the blocks of *%return* targets;
	*callchain*; or *auto* (the default), which says so when it is not *lbr*.

*-g*, *--call-stack*
	Also record each hit's call stack.

*--args*
	Also record each hit's arguments.

*--no-fold*
	One branch for each hardware entry: thunks and loops are not folded.

*--raw*
	Exactly the entries delivered, with the tracer's and the empty ones.

## Whose hits

Filters of different kinds must all match.

*-p*, *--pid* _PID_,...; *-t*, *--tid* _TID_,...
	Only these processes or threads, up to 32 of each.

*-C*, *--cpu* _CPUS_
	Only these CPUs, such as 0,2-5.

*--comm* _NAME_
	Only tasks of this name.

*-G*, *--cgroup* _CGROUP_
	Only tasks in or below this version 2 cgroup.

*-x*, *--error* _NAME_,...
	Only calls that fail with these errors, or with *any*. For *why* with a
	_PROGRAM_ or a process, also *SIGBUS*, *SIGSEGV* and *SIGSYS*.

*--user* _NAME_
	Run _PROGRAM_ as this user, with that user's groups and no capabilities.

*--pass-status*
	Exit with the status of _PROGRAM_, 128 plus the signal that ended it, or
	124 if it outlived the run.

*--if* _EXPR_
	Only hits where a C expression holds. It can use arguments and their fields,
	constants, *retval*, *pid*, *tid*, *cpu* and *comm*.

## How much

*-n*, *--max-hits* _N_
	Stop after _N_ hits.

*-d*, *--duration* _TIME_
	Stop after a time such as 10, 200ms or 5m.

*--every* _N_
	Keep only one hit in _N_.

*--max-rate* _N_
	Keep at most _N_ hits a second.

*--breakpoint-rate* _N_
	Give up a breakpoint for a cheaper probe above _N_ hits a second on one CPU;
	50000 by default.

*--buffer* _SIZE_
	The ring buffer's size; 8M by default.

## Sampling, when there is no target

*-e*, *--event* _EVENT_
	*cycles* (the default), *branch-misses*, a raw code such as *r20c4*, and so on.
	*:u* or *:k* may follow. With *-i* and for *diff*, only the samples of this event
	count; the default is the first event that has any.

*-F*, *--freq* _HZ_
	Samples a second on each CPU; 997 by default.

*-c*, *--count* _PERIOD_
	One sample every _PERIOD_ events.

## Reading files

*-i*, *--input* _FILE_
	Read a recording, a folder of them, or - for standard input. It may be
	repeated. Targets then choose among the file's functions.

*--input-format* _KIND_
	*perf*, *brstack*, *json*, *counts*, *lbr*, *pt* or *spe*, if the kind is not recognised.

*--time* _FROM_,_UNTIL_
	Only samples between these times, in seconds on the file's clock. Either may
	be left out.

*--depth* _N_
	Branches in each sample that is made from a PT trace; 32 by default.

*--binary* _FILE_[@_ADDRESS_]
	A program, module or debug file of the recording, and where it was loaded if
	that is not recorded. It is used unless its build id contradicts the recording.
	For *export* to *bolt*, *autofdo* or *profgen*, it also chooses the binary.

*--cpuid* _SIGNATURE_
	The CPU of a register dump: EAX of CPUID leaf 1.

*--lbr-format* _N_
	The record format of a register dump: 0 to 7, *arch*, *amd* or *brs*.

## Symbols and code

This machine's files name a recording's addresses only if the build ids match.

*--vmlinux* _FILE_
	The kernel's debug file.

*--kallsyms* _FILE_
	A copy of the traced boot's /proc/kallsyms.

*--kcore* _FILE_
	A copy of the recorded boot's /proc/kcore, or its folder, for the kernel's code.

*--symfs* _DIR_
	Look for programs and debug files below _DIR_.

*--debuginfod*
	Fetch debug files from the servers in *DEBUGINFOD_URLS*.

*--no-lines*
	Do not look up source lines.

*--disasm*
	Show the instructions that ran between the branches; for *why*, those of a
	condition, beside its C.

*--show-source*
	Show the source lines that ran between the branches; for *why*, those that
	decided.

*--source-dir* _DIR_
	The top of the source tree, if it is not where it was built. *why* also takes
	the names of constants from it.

## Tables

*--by* _TABLE_
	*branch*, *caller*, *function*, *path*, *indirect*, *cond*, *type*, *line*, *block*,
	*loop* or *hot*. For *diff*: *branch*, *function* or *line*.

*--module* _NAME_
	Only branches that leave from this program, library or module, or from *kernel*.

*--sort* _KEY_
	Order by a column, such as *mispredicted* or *cycles_p99*.

*--reverse*
	Turn the order round.

*--limit* _N_
	Show _N_ rows, or for *annotate* _N_ functions; 0 for all.

*--interval* _TIME_
	The time between the updates of *top*, 1s by default; or of the file of
	*monitor*, 5s.

## Output

*--json*
	Write JSON. Addresses are strings, and what is not known is null.

*-o*, *--output* _FILE_
	Write to a new file that only its owner can read. An earlier file or link is
	replaced once the new one is whole, and an input is refused. For *record* the default is
	perf.data, and - is standard output.

*--color* _WHEN_
	*auto* (the default), *always* or *never*.

*-v*, *--verbose*
	Say what is tried, and show libbpf's messages.

*-?*, *--help*; *--usage*
	List a command's options, with or without their meanings.

## Of one command

*--repeat* *auto*|*never*|*always*
	*why*: whether a system call that the kernel refused may be made again, in
	place, to see inside it. *auto* means those of _PROGRAM_, and never those of
	*-p*. A repeat may add a line to the kernel's log.

*--wide*
	*why*: arm every kernel function at once. That explains a failure which can
	not be repeated, but slows the whole machine while it runs.

*--rerun* _N_
	*why*: run _PROGRAM_ up to _N_ more times, to follow a result further down.

*--no-follow*
	*why*: do not look into callees.

*--paths*
	*why*: show the branches of each path.

*--netns* _NAME_
	*why drops*: count only the drops in this network namespace, which is a name
	from *ip netns*, a process's id or a path.

*--only-seen*
	*annotate*: leave out the stretches of code that no record has.

*-z*, *--compress*
	*record*: compress with zstd.

*--indirect*
	*record*: also probe the targets' own indirect calls, for *report --by indirect*.

*--rotate* _TIME_
	*record*: start a new file each _TIME_. A finished one is named _FILE_._NUMBER_._DATE_.

*--keep* _N_
	*record --rotate*: keep only the last _N_ finished files.

*--keep-size* _SIZE_
	*record --rotate*: remove the oldest files, so that all of them fit in _SIZE_.

*--budget* _N_
	*monitor*: probes and breakpoints may fire _N_ times a second in all; 10000 by
	default. With 0 there are none.

*--max-series* _N_
	*monitor*: at most _N_ series of a metric, one of which counts the rest; 1000
	by default.

*--format* _FORMAT_
	*export*: *html*, *dot*, *folded*, *pprof*, *perfetto*, *bolt*, *autofdo*, *profgen*,
	*brstack*, *csv* or *counts*, which *-i* can merge again. Without it, the ending
	of *-o* decides.

	*decode lbr*: as *--lbr-format*.

*--file-offsets*
	*export* to *autofdo*: write offsets in the file, as create_llvm_prof after
	0.19 wants.

*--host* _NAME_
	*export*: the machine's name, for pprof and the page.

*--summary*
	*decode pt* and *decode spe*: only count the packets of each kind.

*--records*
	*decode spe*: a line for each record, not each packet.

*--self-test*
	*doctor*: check the branches of known paths, by every mechanism and filter.

# FILES

_/run/branchsnoop_
	The kernel's symbols and types, kept by root until the next boot.

# EXIT STATUS

0 if the work was done, whatever the status of _PROGRAM_ unless *--pass-status* is
given; 1 if it failed; 2 for wrong usage. *doctor* exits 1 where snapshots do not work.

# ENVIRONMENT

*BRANCHSNOOP_CACHE*
	Another folder for that cache. If it is empty, there is none.

*NO_COLOR*
	If it is not empty, *--color auto* means never.

*DEBUGINFOD_URLS*
	The servers that *--debuginfod* asks.

# EXAMPLES

Why a mount fails:

```
branchsnoop why -- mount -t tmpfs -o mode=99z x /mnt
```

The branches that led to one failed mount:

```
branchsnoop trace -x any syscall:mount -- mount /dev/sdb1 /mnt
```

Who calls a function, over ten seconds:

```
branchsnoop report --by caller -d 10 dput
```

Record on one machine and read on another:

```
branchsnoop record -d 30 -o web1.data
branchsnoop report --sort mispredicted -i web1.data
branchsnoop export -i web1.data -o web1.html
```

# SEE ALSO

*perf-record*(1), *perf-script*(1), *bpftrace*(8)

The pages in the sources' docs folder, which the Debian package keeps in
/usr/share/doc/branchsnoop.
