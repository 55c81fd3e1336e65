// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whose a packet is, by its headers. */
#ifndef BRANCHSNOOP_BPF_PACKET_H
#define BRANCHSNOOP_BPF_PACKET_H

#include <vmlinux.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "bpf/drops.h"
#include "vmlinux/net.h"

enum {
	ETH_P_IP = 0x0800,
	ETH_P_IPV6 = 0x86dd,
	IPPROTO_ICMP = 1,
	IPPROTO_TCP = 6,
	IPPROTO_UDP = 17,
	IPPROTO_ICMPV6 = 58,
	IPPROTO_UDPLITE = 136,
	IPPROTO_RAW = 255,
	ICMP_ECHOREPLY = 0,
	ICMP_ECHO = 8,
	ICMPV6_ECHO_REQUEST = 128,
	ICMPV6_ECHO_REPLY = 129,
	IP_OFFSET = 0x1fff,
};

#define FIRST_NAMESPACE_INODE 0xefffff00U

struct ipv4_header {
	__u8 version_and_words, service;
	__u16 length, id, fragment;
	__u8 ttl, protocol;
	__u16 checksum;
	__u32 from, to;
};

struct ipv6_header {
	__u32 flow;
	__u16 length;
	__u8 next, hops;
	__u64 from[2], to[2];
};

static __always_inline bool read_header(struct sk_buff *skb, __u32 offset, void *to, __u32 size)
{
	offset += BPF_CORE_READ(skb, network_header);
	return offset + size <= BPF_CORE_READ(skb, tail) &&
	       !bpf_probe_read_kernel(to, size, BPF_CORE_READ(skb, head) + offset);
}

static __always_inline void read_ports(struct sk_buff *skb, __u32 offset, struct ends *ends)
{
	__u8 protocol = ends->protocol;
	__u16 words[4];

	if (!read_header(skb, offset, words, sizeof(words)))
		return;
	if (protocol == IPPROTO_TCP || protocol == IPPROTO_UDP || protocol == IPPROTO_UDPLITE) {
		ends->from_port = bpf_ntohs(words[0]);
		ends->to_port = bpf_ntohs(words[1]);
	} else if (protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6) {
		__u8 type = *(__u8 *)words;

		if (type == ICMP_ECHO || type == ICMPV6_ECHO_REQUEST)
			ends->from_port = bpf_ntohs(words[2]);
		else if (type == ICMP_ECHOREPLY || type == ICMPV6_ECHO_REPLY)
			ends->to_port = bpf_ntohs(words[2]);
	}
}

/* These two return where the ports lie, or 0. */
static __always_inline __u32 read_ipv4(struct sk_buff *skb, struct ends *ends)
{
	struct ipv4_header header;

	if (!read_header(skb, 0, &header, sizeof(header)) || header.version_and_words >> 4 != 4)
		return 0;
	ends->version = 4;
	ends->protocol = header.protocol;
	ends->from[0] = header.from;
	ends->to[0] = header.to;
	return bpf_ntohs(header.fragment) & IP_OFFSET ? 0 : (header.version_and_words & 0xf) * 4U;
}

static __always_inline __u32 read_ipv6(struct sk_buff *skb, struct ends *ends)
{
	struct ipv6_header header;

	if (!read_header(skb, 0, &header, sizeof(header)) || bpf_ntohl(header.flow) >> 28 != 6)
		return 0;
	ends->version = 6;
	ends->protocol = header.next;
	__builtin_memcpy(ends->from, header.from, sizeof(header.from));
	__builtin_memcpy(ends->to, header.to, sizeof(header.to));
	return sizeof(header);
}

static __always_inline void read_ends(struct sk_buff *skb, struct ends *ends)
{
	__u16 ethertype = BPF_CORE_READ(skb, protocol);

	ends->ethertype = bpf_ntohs(ethertype);

	__u32 ports = ends->ethertype == ETH_P_IP     ? read_ipv4(skb, ends)
		      : ends->ethertype == ETH_P_IPV6 ? read_ipv6(skb, ends)
						      : 0;

	if (ports)
		read_ports(skb, ports, ends);
}

/* 0 if @net is no namespace: a packet's pointers share their room with other things. */
static __always_inline __u32 netns_number(struct net *net)
{
	__u32 number = BPF_CORE_READ(net, ns.inum);

	return number >= FIRST_NAMESPACE_INODE ? number : 0;
}

/* Without CONFIG_NET_NS nothing points to the one namespace. */
static __always_inline __u32 netns_of_socket(struct sock *sk)
{
	return sk && bpf_core_field_exists(sk->__sk_common.skc_net.net)
		       ? netns_number(BPF_CORE_READ(sk, __sk_common.skc_net.net))
		       : 0;
}

static __always_inline __u32 netns_of_device(struct net_device *device)
{
	/* A read that faults is slow. */
	return (long)device < 0 && bpf_core_field_exists(device->nd_net.net)
		       ? netns_number(BPF_CORE_READ(device, nd_net.net))
		       : 0;
}

/* TCP and UDP take the device out of a packet that has reached its socket. */
static __always_inline void read_whereabouts(struct sk_buff *skb, struct sock *receiver,
					     struct packet_ends *packet)
{
	struct net_device *device = BPF_CORE_READ(skb, dev);
	struct dst_entry *route = (void *)(BPF_CORE_READ(skb, _skb_refdst) & ~1UL);

	packet->netns = netns_of_device(device);
	if (packet->netns) {
		BPF_CORE_READ_STR_INTO(&packet->device, device, name);
		return;
	}
	packet->netns = netns_of_socket(receiver ? receiver : BPF_CORE_READ(skb, sk));
	if (!packet->netns && route)
		packet->netns = netns_of_device(BPF_CORE_READ(route, dev));
}

/* The function that takes @skb into its device's queueing discipline; or 0. */
static __always_inline __u64 enqueue_function(struct sk_buff *skb)
{
	struct net_device *device = BPF_CORE_READ(skb, dev);
	__u64 index = BPF_CORE_READ(skb, queue_mapping);

	if (!netns_of_device(device) || index >= BPF_CORE_READ(device, num_tx_queues))
		return 0;

	struct netdev_queue *queue = (void *)((char *)BPF_CORE_READ(device, _tx) +
					      index * bpf_core_type_size(struct netdev_queue));

	return (__u64)BPF_CORE_READ(queue, qdisc, enqueue);
}

#endif
