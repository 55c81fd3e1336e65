# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Everyday failures, made by tests/programs/cases.c and everyday.c, and the true check of each. The
# checks are model-labelled, from the source of Linux 6.12.

# The error, the file, how many further lines the check may lie on, and what `source_line` needs to
# find its first line, separated by " ... ".
declare -rA CAUSES=(
	['cases enoent-middle']='ENOENT fs/namei.c 1 ^static inline int traverse_mounts ... d_flags_negative'
	['cases dir-no-search']='EACCES fs/namei.c 0 ^static int acl_permission_check ... mask & ~mode\) \? -EACCES ... mask & ~mode\) \? -EACCES'
	['cases umount-busy']='EBUSY fs/pnode.c 1 ^int propagate_mount_busy ... do_refcount_check\(mnt, refcnt\)\)$'
	['cases immutable-write']='EPERM fs/namei.c 1 ^int inode_permission ... IS_IMMUTABLE'
	['cases xattr-symlink']='EPERM fs/xattr.c 1 ^xattr_permission ... !S_ISREG\(inode->i_mode\) && !S_ISDIR'
	['cases ioctl-ctty']='EPERM drivers/tty/tty_jobctrl.c 9 ^static int tiocsctty ... signal->leader'
	['cases exec-no-loader']='ENOENT fs/namei.c 1 ^static inline int traverse_mounts ... d_flags_negative'
	['cases exec-wrong-arch']='ENOEXEC fs/binfmt_elf.c 1 ^static int load_elf_binary\(.*\)$ ... elf_check_arch\(elf_ex'
	['cases proc-masked']='EPERM fs/namespace.c 4 ^static bool mnt_already_visible ... MNT_LOCKED'
	['cases overlay-workdir']='EINVAL fs/overlayfs/super.c 2 ^static int ovl_get_workdir ... upperpath->mnt != workpath->mnt'
	['cases pivot-shared']='EINVAL fs/namespace.c 3 ^SYSCALL_DEFINE2\(pivot_root ... IS_MNT_SHARED'
	['cases cgroup-pids']='EAGAIN kernel/cgroup/pids.c 2 ^static int pids_try_charge ... new > limit'
	['cases mmap-rlimit']='ENOMEM mm/mmap.c 1 ^bool may_expand_vm ... RLIMIT_AS'
	['cases udp-over-mtu']='EMSGSIZE net/ipv4/ip_output.c 3 ^static int __ip_append_data ... maxnonfragsize - fragheaderlen'
	['cases bpf-null-check']='EACCES kernel/bpf/verifier.c 6 ^static int check_mem_access ... reg->type == PTR_TO_ARENA'
	['everyday rename-into-itself']='EINVAL fs/namei.c 0 source should not be ancestor ... == trap'
	['everyday folder-not-empty']='ENOTEMPTY fs/libfs.c 0 ^int simple_empty ... simple_positive'
	['everyday link-across-mounts']='EXDEV fs/namei.c 0 ^int do_linkat ... old_path.mnt != new_path.mnt'
	['everyday no-exec']='EACCES fs/exec.c 0 ^bool path_noexec ... MNT_NOEXEC'
	['everyday no-devices']='EACCES fs/namei.c 0 ^bool may_open_dev ... MNT_NODEV'
	['everyday text-busy']='ETXTBSY include/linux/fs.h 0 int deny_write_access ... atomic_dec_unless_positive'
	['everyday link-loop']='ELOOP fs/namei.c 0 total_link_count\+\+ >= MAXSYMLINKS'
	['everyday too-many-files']='EMFILE fs/file.c 0 ^static int alloc_fd ... fd >= end'
	['everyday low-port']='EACCES net/ipv4/af_inet.c 1 inet_port_requires_bind_service'
	['everyday sticky-folder']='EPERM fs/namei.c 4 ^int __check_sticky ... i_uid_into_vfsuid'
	['everyday less-nice']='EACCES kernel/sched/syscalls.c 10 nice_rlim <= task_rlimit'
	['everyday lock-memory']='ENOMEM mm/mlock.c 0 locked <= lock_limit'
	['everyday big-pipe']='EPERM fs/pipe.c 0 size > pipe_max_size'
	['everyday sealed-file']='EPERM mm/shmem.c 0 ^shmem_write_begin ... seals & \(F_SEAL_WRITE'
	['everyday big-message']='EINVAL ipc/msg.c 0 msgsz > ns->msg_ctlmax'
	['everyday empty-segment']='EINVAL ipc/shm.c 0 size < SHMMIN'
	['everyday long-queue']='EINVAL ipc/mqueue.c 0 mq_maxmsg > ipc_ns->mq_msg_max'
	['everyday locked-file']='EAGAIN fs/locks.c 3 ^find_conflict ... flock_locks_conflict'
	['everyday namespace-limit']='ENOSPC kernel/ucount.c 19 bool atomic_long_inc_below ... c >= u'
	['everyday group-leader']='EPERM kernel/sys.c 0 pid_task\(sid, PIDTYPE_PGID\)'
	['everyday big-datagram']='EMSGSIZE net/unix/af_unix.c 0 len > .*sk_sndbuf.* - 32'
	['everyday protect-for-writing']='EACCES mm/mprotect.c 0 newflags & ~\(newflags >> 4\)'
	['everyday kill-init']='EPERM kernel/signal.c 4 uid_eq\(cred->euid, tcred->suid\)'
	['everyday read-only']='EROFS fs/namespace.c 0 ^bool __mnt_is_readonly ... MNT_READONLY'
	['everyday poll-a-file']='EPERM fs/eventpoll.c 0 must support poll ... file_can_poll'
	['everyday not-a-folder']='ENOTDIR fs/namei.c 0 ^static int link_path_walk ... !d_can_lookup'
	['everyday no-such-clock']='EINVAL fs/timerfd.c 5 flags & ~TFD_CREATE_FLAGS\) \|\|'
)

# check_cause COMMAND: the check may stand on its line, or in a helper that was inlined there.
check_cause() {
	local error file more place first
	need_release
	read -r error file more place <<<"${CAUSES[$1]}"
	mapfile -t place <<<"${place// ... /$'\n'}"
	guest "modprobe overlay; branchsnoop why --json -- $1" </dev/null
	expect_status 0
	expect_jq ".[0] | [.explained.errno, .method, .certain, .next_command] == [\"$error\", \"repeat\", true, null]"
	expect_jq '.[0].outcomes[0].paths[0] | .causes[0] == .decided_at'
	if [[ $RELEASE != 6.12.* ]] || ! checks_lines; then
		skip_check "the true checks are known by their lines in Linux 6.12"
		return
	fi
	first=$(source_line "$file" "${place[@]}")
	expect_jq ".[0].outcomes[0].paths[0].decided_at | [., .from, .from.inlined[]?] |
		any(.file == \"$file\" and .line >= $first and .line <= $first + $more)"
}
