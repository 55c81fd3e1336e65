// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Something that the kernel refused a task: a system call, or a request that came another way. */
#ifndef BRANCHSNOOP_MODEL_FAILURE_H
#define BRANCHSNOOP_MODEL_FAILURE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/sample.h"

enum {
	FAILURE_ARGUMENTS = 6,
	FAILURE_PATH_SIZE = 128,
	FAILURE_NAME_SIZE = 64,
	FAILURE_TEXT_SIZE = 192,
	FAILURE_MESSAGE_SIZE = 512,
};

/* How the task learnt of it. */
enum failure_via {
	CAME_BY_RETURN,
	CAME_BY_NETLINK,
	CAME_BY_IO_URING,
	CAME_BY_SECCOMP,
	CAME_BY_SOCKET_ERROR,
	CAME_BY_DROP,
	CAME_BY_SIGNAL,
};

enum walk_end {
	WALK_END_UNKNOWN, /* or it has no part in the failure */
	WALK_END_MISSING, /* the component is */
	WALK_END_CLOSED, /* the directory may not be searched */
	WALK_END_NO_DIRECTORY, /* the component is none */
	WALK_END_REFUSED, /* it got to the file, which may not be opened */
};

/* Where the last lookup of a path stopped. Each text is empty if unknown; any bytes. */
struct path_walk {
	enum walk_end how;
	char path[FAILURE_PATH_SIZE]; /* the kernel may have found it in a file */
	char component[FAILURE_NAME_SIZE], directory[FAILURE_NAME_SIZE];
	uint16_t end; /* of the component in @path; 0 if it came from a symbolic link */
};

/* What ties a failure to the end of its process, weakest first. */
enum tie {
	TIE_UNKNOWN, /* what the process did next was not seen */
	TIE_NONE, /* it went on with other things */
	TIE_EXIT, /* it exited soon after, and not with status 0 */
	TIE_REPORT, /* it printed the error */
	TIE_SIGNAL, /* it died of it */
};

struct failure {
	uint64_t serial; /* from 1, among those that the question is about */
	uint64_t time_ns;
	uint32_t pid, tid;
	uint32_t parent; /* a process; 0 if unknown */
	char comm[COMM_SIZE];
	uint64_t number, function; /* of the system call; where to start, or 0 if unknown */
	const char *name; /* of the system call; or NULL */
	int64_t result; /* a negative errno; 0 if there was only a signal */
	bool has_arguments, is_32_bit;
	uint64_t arguments[FAILURE_ARGUMENTS];
	char path[FAILURE_PATH_SIZE]; /* empty unless it takes one; any bytes */

	enum failure_via via;
	int64_t returned; /* by the system call, which may have succeeded */
	int64_t function_result; /* unless it came by return */
	bool is_inside; /* @function is one of many that the system call runs */
	const char
		*obstacle; /* to repeating it, beyond the table of refusals; or NULL. It lasts. */

	bool is_query; /* the request only asked, and the answer may be no */
	bool is_sequel; /* an earlier part of the same request failed too */
	bool is_loaders; /* the loader asked about a folder in which it had found no library */
	int signal, signal_code; /* that it raised; or 0 */
	bool is_handled; /* the program has a handler for that */
	uint64_t pc; /* of a faulting instruction; or 0 */
	uint64_t id; /* a message's sequence number, a request's user_data, a fault's address */
	uint64_t lacked, lacked_outside; /* capabilities: at all; in a namespace above the task's */
	struct path_walk walk;
	uint64_t size; /* of a transfer; or 0 */
	enum tie tie;
	bool is_outlived; /* the command has started another program since */

	/* Each is empty if unknown; any bytes. */
	char request[FAILURE_NAME_SIZE]; /* a message's type, an opcode, an ioctl's request */
	char object[FAILURE_TEXT_SIZE]; /* what it was done to, such as the file of a descriptor */
	char reason[FAILURE_TEXT_SIZE]; /* in our words, where no chain can show it */
	char refuser[FAILURE_TEXT_SIZE]; /* a security module, a BPF program or a seccomp filter */
	char message[FAILURE_MESSAGE_SIZE]; /* the kernel's own words, in lines */
};

/* What failure->function returned. */
static inline int64_t failure_start_result(const struct failure *failure)
{
	return failure->via == CAME_BY_RETURN ? failure->result : failure->function_result;
}

/* As in JSON. */
const char *failure_via_name(enum failure_via via);

/* What failed, for a message: a request, a system call or a fault. It lasts as long as @failure. */
const char *failure_title(const struct failure *failure);

/* "EINVAL" or "SIGBUS"; NULL if it has no name. */
const char *failure_error_name(const struct failure *failure);

const char *capability_name(unsigned int number); /* such as "CAP_SYS_ADMIN" */

/* Adds a line to its message, unless that has it or is full. */
void failure_add_message(struct failure *failure, const char *line);

/* True if the first pointer among the arguments of the system call @name is a path. */
bool system_call_takes_path(const char *name);

/* The argument that is, if it has one. A path follows a descriptor, if any. */
uint64_t failure_path_address(const struct failure *failure);

/* True if they are the same call with the same arguments, though perhaps in different tasks. What
 * a pointer other than a path points to may differ. */
bool failures_look_alike(const struct failure *a, const struct failure *b);

/* True if @word is among those of @list, which has a space before and after each. */
bool word_is_listed(const char *list, const char *word);

#endif
