// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The sockets of the watched tasks, and which of them a packet is from or for. They are noted when
 * they get a port, so a packet that is not dropped passes no probe. */
#ifndef BRANCHSNOOP_BPF_SOCKETS_H
#define BRANCHSNOOP_BPF_SOCKETS_H

#include "bpf/function_hooks.h"
#include "bpf/packet.h"
#include "bpf/tasks.h"

enum {
	AF_INET = 2,
	AF_INET6 = 10,
	AF_PACKET = 17,
	SOCK_STREAM = 1,
	SOCK_RAW = 3,
	TCP_TIME_WAIT = 6,
	TCP_NEW_SYN_RECV = 12,
	SOCKETS_ON_A_PORT = 4,
	MOST_CGROUP_LEVELS = 16,
};

/* A socket is known by its inode's number, which is not used again as its memory is. */
struct owned_socket {
	struct sock *sk;
	struct ends v4, v6; /* as they were when it was noted */
	__u64 comm[COMM_WORDS];
	__u32 pid, netns;
	__u16 type;
};

/* A raw socket has no ports, and only a TCP connection has the second. */
struct port_key {
	__u16 protocol, own, peer;
};

struct port_users {
	__u64 inodes[SOCKETS_ON_A_PORT]; /* newest first */
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MOST_OWNED_SOCKETS);
	__type(key, __u64);
	__type(value, struct owned_socket);
} owned_sockets SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MOST_OWNED_SOCKETS);
	__type(key, struct port_key);
	__type(value, struct port_users);
} owned_ports SEC(".maps");

__u64 sockets_noted;
bool writes_own_headers; /* some watched task has a socket whose packets may be anything */

static __always_inline __u64 inode_of(struct sock *sk)
{
	__u8 state = sk ? BPF_CORE_READ(sk, __sk_common.skc_state) : TCP_TIME_WAIT;
	struct socket_alloc *socket = state == TCP_TIME_WAIT || state == TCP_NEW_SYN_RECV
					      ? NULL
					      : (void *)BPF_CORE_READ(sk, sk_socket);

	return socket ? BPF_CORE_READ(socket, vfs_inode.i_ino) : 0;
}

static __always_inline struct sock *socket_of_file(struct file *file)
{
	struct socket *socket = file ? BPF_CORE_READ(file, private_data) : NULL;

	return (long)socket < 0 && BPF_CORE_READ(socket, file) == file ? BPF_CORE_READ(socket, sk)
								       : NULL;
}

/* An IPv6 socket has IPv4 addresses too, for its mapped peers. */
static __always_inline void read_socket_ends(struct sock *sk, __u8 version, struct ends *ends)
{
	__u16 peer = BPF_CORE_READ(sk, __sk_common.skc_dport);

	*ends = (struct ends){ .from_port = BPF_CORE_READ(sk, __sk_common.skc_num),
			       .to_port = bpf_ntohs(peer),
			       .version = version,
			       .protocol = (__u8)BPF_CORE_READ(sk, sk_protocol) };
	if (version == 4) {
		ends->from[0] = BPF_CORE_READ(sk, __sk_common.skc_rcv_saddr);
		ends->to[0] = BPF_CORE_READ(sk, __sk_common.skc_daddr);
	} else if (bpf_core_field_exists(sk->__sk_common.skc_v6_daddr) &&
		   BPF_CORE_READ(sk, __sk_common.skc_family) == AF_INET6) {
		bpf_core_read(ends->from, sizeof(ends->from), &sk->__sk_common.skc_v6_rcv_saddr);
		bpf_core_read(ends->to, sizeof(ends->to), &sk->__sk_common.skc_v6_daddr);
	} else {
		ends->version = 0;
	}
}

static __always_inline void note_port(const struct owned_socket *socket, __u64 inode)
{
	struct port_key key = { socket->v4.protocol,
				socket->type == SOCK_RAW ? 0 : socket->v4.from_port,
				socket->type == SOCK_STREAM ? socket->v4.to_port : 0 };
	struct port_users users = { { inode } }, *old = bpf_map_lookup_elem(&owned_ports, &key);

	if (old && old->inodes[0] == inode)
		return;
	if (old)
		__builtin_memcpy(&users.inodes[1], old, sizeof(users) - sizeof(inode));
	bpf_map_update_elem(&owned_ports, &key, &users, BPF_ANY);
}

static __always_inline void note_socket(struct sock *sk, const struct record *owner)
{
	__u16 family = BPF_CORE_READ(sk, __sk_common.skc_family);
	__u64 inode = inode_of(sk);
	struct owned_socket socket = { sk, .comm = { owner->comm[0], owner->comm[1] },
				       .pid = owner->pid, .netns = netns_of_socket(sk),
				       .type = BPF_CORE_READ(sk, sk_type) };

	if (!inode || (family != AF_INET && family != AF_INET6 && family != AF_PACKET))
		return;
	if (family != AF_PACKET) {
		read_socket_ends(sk, 4, &socket.v4);
		read_socket_ends(sk, 6, &socket.v6);
	}
	if (family == AF_PACKET || socket.v4.protocol == IPPROTO_RAW)
		writes_own_headers = true;
	else if (socket.v4.from_port)
		note_port(&socket, inode);
	else
		return;
	bpf_map_update_elem(&owned_sockets, &inode, &socket, BPF_ANY);
	__sync_fetch_and_add(&sockets_noted, 1);
}

static __always_inline bool is_watched_task(void)
{
	struct record task;

	return is_wanted_task(&task);
}

/* The inode of @sk if that is one of ours, or else 0. */
static __always_inline __u64 if_owned(struct sock *sk)
{
	__u64 inode = inode_of(sk);

	return inode && bpf_map_lookup_elem(&owned_sockets, &inode) ? inode : 0;
}

static __always_inline bool is_raw(__u64 inode)
{
	const struct owned_socket *socket = bpf_map_lookup_elem(&owned_sockets, &inode);

	return socket && socket->type == SOCK_RAW;
}

/* A packet as one of its two sockets would see it. */
struct enquiry {
	struct ends ends;
	__u32 netns;
	bool is_outgoing;
	bool is_in_watched_task;
	struct ends own; /* room for a socket's */
	struct port_key key;
	__u64 found;
};

static __always_inline __u64 differ(const __u64 *a, const __u64 *b)
{
	return (a[0] ^ b[0]) | (a[1] ^ b[1]);
}

/* Other namespaces, and other hosts, have the same ports. So it takes a whole connection, or else
 * that the packet comes in where the socket is, or goes out while a watched task runs. */
static __always_inline bool is_socket_of(__u64 inode, struct enquiry *enquiry)
{
	const struct owned_socket *socket = bpf_map_lookup_elem(&owned_sockets, &inode);
	const struct ends *packet = &enquiry->ends;
	struct ends *own = &enquiry->own;

	if (!socket || inode_of(socket->sk) != inode)
		return false;
	/* TCP forgets its ports when it is reset, and the others can connect again. */
	if (socket->type == SOCK_STREAM)
		*own = *(packet->version == 4 ? &socket->v4 : &socket->v6);
	else
		read_socket_ends(socket->sk, packet->version, own);
	if (!own->version || (own->from[0] | own->from[1] && differ(own->from, packet->from)) ||
	    (own->to[0] | own->to[1] && differ(own->to, packet->to)))
		return false;
	if (own->to_port && packet->to_port)
		return own->to_port == packet->to_port;
	if (!enquiry->is_outgoing)
		return socket->netns == enquiry->netns;
	/* The kernel's own replies and errors go out while the task runs too. */
	return enquiry->is_in_watched_task &&
	       (packet->from_port ||
		(packet->protocol != IPPROTO_ICMP && packet->protocol != IPPROTO_ICMPV6));
}

/* Sets enquiry->found to the socket's inode, or 0. */
static __noinline int find_socket(struct enquiry *enquiry)
{
	const struct ends *ends = &enquiry->ends;
	struct port_key *key = &enquiry->key;

	*key = (struct port_key){ ends->protocol, ends->from_port, ends->to_port };

	struct port_users *users = bpf_map_lookup_elem(&owned_ports, key);

	key->peer = 0;
	if (!users)
		users = bpf_map_lookup_elem(&owned_ports, key);
	key->own = 0;
	if (!users)
		users = bpf_map_lookup_elem(&owned_ports, key);
	enquiry->found = 0;
	if (!users || !ends->version)
		return 0;
#pragma nounroll
	for (__u32 i = 0; i < SOCKETS_ON_A_PORT; i++) {
		if (is_socket_of(users->inodes[i], enquiry)) {
			enquiry->found = users->inodes[i];
			break;
		}
	}
	return 0;
}

static __always_inline void reverse_ends(struct ends *ends)
{
	struct ends old = *ends;

	__builtin_memcpy(ends->from, old.to, sizeof(old.to));
	__builtin_memcpy(ends->to, old.from, sizeof(old.from));
	ends->from_port = old.to_port;
	ends->to_port = old.from_port;
}

static __always_inline int note_own_socket(struct sock *sk)
{
	struct record owner;

	if (sk && is_wanted_task(&owner))
		note_socket(sk, &owner);
	return 0;
}

/* In functions whose first argument is a struct sock that has just got its port. */
FUNCTION_HOOK(bsnoop_port)
{
	return note_own_socket((struct sock *)args[0]);
}

/* At sock_alloc_file(), for the sockets that take no port. */
FUNCTION_HOOK(bsnoop_socket)
{
	return note_own_socket(BPF_CORE_READ((struct socket *)args[0], sk));
}

/* After inet_accept(). */
SEC("?template")
int bsnoop_accept(__u64 *args)
{
	return note_own_socket(BPF_CORE_READ((struct socket *)args[1], sk));
}

struct task_file_context {
	void *meta;
	struct task_struct *task;
	__u64 fd;
	struct file *file;
};

__u64 wanted_cgroup; /* its id; the loader sets this */

static __always_inline bool is_in_wanted_cgroup(struct task_struct *task)
{
	struct cgroup *group = BPF_CORE_READ(task, cgroups, dfl_cgrp);

	for (__u32 level = 0; group && level < MOST_CGROUP_LEVELS; level++) {
		if (BPF_CORE_READ(group, kn, id) == wanted_cgroup)
			return true;
		group = (void *)BPF_CORE_READ(group, self.parent); /* `self` comes first */
	}
	return false;
}

/* As is_wanted_task(), for one that is not running. */
static __always_inline bool is_wanted_owner(struct record *owner, struct task_struct *task)
{
	identify_task(owner, task);
	copy_name(owner, task);
	return is_wanted_id(owner) &&
	       (!settings.only_comm ||
		(owner->comm[0] == settings.comm[0] && owner->comm[1] == settings.comm[1])) &&
	       (!settings.only_cgroup || is_in_wanted_cgroup(task));
}

/* For each open file of each task, once: the sockets that running processes have already. */
SEC("?template")
int bsnoop_files(struct task_file_context *context)
{
	struct task_struct *task = context->task;
	struct file *file = context->file;
	struct record owner;

	if (!task || !file)
		return 0;

	struct sock *sk = is_wanted_owner(&owner, task) ? socket_of_file(file) : NULL;

	if (sk)
		note_socket(sk, &owner);
	return 0;
}

#endif
