// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/explain/failures.h"

#include <errno.h>
#include <fnmatch.h>
#include <linux/prctl.h>
#include <string.h>

#include "base/text.h"

enum {
	MOST_FINDINGS = 256
};

static const struct {
	const char *call;
	int error;
} routine[] = {
	{ "*", EAGAIN },	  { "*", EINTR },
	{ "wait*", ECHILD },	  { "connect", EINPROGRESS },
	{ "futex*", ETIMEDOUT },  { "ioctl", ENOTTY },
	{ "lseek", ESPIPE },	  { "readlink*", EINVAL },
	{ "arch_prctl", EINVAL }, { "*getxattr", ENODATA },
	{ "rseq", ENOSYS },	  { "clone3", ENOSYS },
	{ "get*name", ENOTSOCK }, { "fadvise64", ESPIPE },
	{ "read", ENODATA }, /* the end of a mount context's messages */
};

/* What the C library looks for by itself, not least to word an error message. */
static const char *const routine_paths[] = { "*/locale*", "/etc/ld.so.*", "*/gconv/*",	     "*.so",
					     "*.so.*",	  "*selinux*",	  "*/glibc-hwcaps/*" };

/* Libraries ask these as they start, to learn what the kernel has. */
static bool is_feature_test(const struct failure *failure)
{
	uint32_t option = (uint32_t)failure->arguments[0];

	return failure->has_arguments && failure->result == -EINVAL && failure->name &&
	       !strcmp(failure->name, "prctl") &&
	       (option == PR_CAPBSET_READ || option == PR_SET_VMA);
}

static bool is_routine(const struct failure *failure)
{
	int64_t error = -failure->result;

	/* A timeout ends so, and a request that was cancelled or linked to one that failed. */
	if (failure->via == CAME_BY_IO_URING)
		return error == EAGAIN || error == EINTR || error == ETIME || error == ECANCELED;
	if (failure->via == CAME_BY_NETLINK || failure->signal)
		return false;
	if (is_feature_test(failure) || failure->is_loaders)
		return true;
	/* For these, EAGAIN is how a limit, or someone else's lock, refuses. */
	if (failure->name &&
	    word_is_listed(
		    " clone clone3 fork vfork execve fcntl flock mmap mlock timer_create io_setup ",
		    failure->name) &&
	    failure->result == -EAGAIN)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(routine); i++)
		if (failure->result == -routine[i].error &&
		    !fnmatch(routine[i].call, failure->name ? failure->name : "", 0))
			return true;
	for (size_t i = 0; failure->result == -ENOENT && i < ARRAY_SIZE(routine_paths); i++)
		if (!fnmatch(routine_paths[i], failure->path, 0))
			return true;
	return false;
}

static bool was_named(const struct failures *failures, const char *path)
{
	for (char *const *word = failures->words; *path && word && *word; word++)
		if (strstr(*word, path))
			return true;
	return false;
}

static enum rank rank_of(const struct failures *failures, const struct failure *failure)
{
	if (failure->result == -ENOENT && was_named(failures, failure->path))
		return RANK_SERIOUS;
	if (is_routine(failure))
		return RANK_ROUTINE;
	if (failure->is_sequel || failure->is_handled || failure->is_query)
		return RANK_SEARCH;
	return failure->result == -ENOENT && failure->via != CAME_BY_NETLINK ? RANK_SEARCH
									     : RANK_SERIOUS;
}

/* A thread that goes on to fail in another way has handled its signal. */
static bool has_survived(const struct failure *fault, const struct failure *later)
{
	return fault->signal && later->tid == fault->tid && later->serial > fault->serial;
}

static const struct failure *last_of_task(const struct failures *failures, uint32_t tid)
{
	const struct failure *earlier;

	for (uint64_t back = 0; (earlier = failures_from_last(failures, back)); back++)
		if (earlier->tid == tid)
			break;
	return earlier;
}

/* Where a library is not, glibc's loader asks whether the folder exists, to pass it by next time.
 */
static bool follows_search_for_library(const struct failures *failures,
				       const struct failure *failure)
{
	if (failure->result != -ENOENT || !*failure->path || !failure->name ||
	    !strstr(failure->name, "stat"))
		return false;

	const struct failure *search = last_of_task(failures, failure->tid);
	size_t length = strlen(failure->path);

	return search && search->result == -ENOENT && text_starts(search->path, failure->path) &&
	       !fnmatch(failure->path[length - 1] == '/' ? "*.so*" : "/*.so*",
			search->path + length, FNM_PATHNAME);
}

enum rank failures_add(struct failures *failures, struct failure *failure)
{
	failure->is_loaders = follows_search_for_library(failures, failure);

	enum rank rank = rank_of(failures, failure);

	failure->serial = ++failures->count;
	if (failures->latest.count < MOST_LISTED_FAILURES)
		vec_push(&failures->latest, *failure);
	else
		failures->latest.at[(failure->serial - 1) % MOST_LISTED_FAILURES] = *failure;
	if (rank < failures->least_rank)
		return RANK_NONE;
	if (!failure->signal && (!failures->likeliest_call.serial ||
				 rank >= rank_of(failures, &failures->likeliest_call)))
		failures->likeliest_call = *failure;
	if (rank >= RANK_SEARCH && has_survived(&failures->chosen, failure))
		failures->chosen_rank = rank;
	/* A command may yet say that this is the one. */
	if (rank < failures->chosen_rank)
		return failures->words && rank == RANK_SEARCH ? rank : RANK_NONE;
	failures->chosen = *failure;
	return failures->chosen_rank = rank;
}

static void finding_free(struct finding *finding)
{
	if (finding)
		call_free(finding->call);
	free(finding);
}

static void forget_findings(struct failures *failures)
{
	map_for_each(slot, &failures->findings)
		finding_free(slot->value);
	map_free(&failures->findings);
}

static uint64_t kind_of(const struct failures *failures, const struct failure *failure)
{
	return hash_pair(hash_pair(failure->number, failure->function),
			 (uint64_t)failure->via << 8 | rank_of(failures, failure));
}

static struct finding *finding_copy(const struct finding *finding)
{
	struct finding *copy = xcalloc(1, sizeof(*copy));

	*copy = *finding;
	copy->call = call_copy(finding->call);
	return copy;
}

static struct finding *finding_like(const struct failures *failures, const struct failure *failure)
{
	return map_get(&failures->findings, kind_of(failures, failure), (uint64_t)failure->result);
}

/* A running process has no last word, so any of its failures of a kind may stand for the others. */
static bool may_stand_for(const struct failures *failures, const struct finding *finding,
			  const struct failure *failure)
{
	return finding && (!failures->words || failures_look_alike(&finding->failure, failure));
}

void failures_add_finding(struct failures *failures, const struct finding *finding)
{
	const struct failure *failure = &finding->failure;
	struct finding *old = finding_like(failures, failure);
	bool is_full = !old && failures->findings.count == MOST_FINDINGS;

	if ((is_full && rank_of(failures, failure) < failures->chosen_rank) ||
	    (finding->is_partial && may_stand_for(failures, old, failure) && !old->is_partial))
		return;
	if (is_full)
		forget_findings(failures);
	map_put(&failures->findings, kind_of(failures, failure), (uint64_t)failure->result,
		finding_copy(finding));
	finding_free(old);
}

static const struct finding *finding_for(const struct failures *failures,
					 const struct failure *failure)
{
	const struct finding *finding = finding_like(failures, failure);

	return may_stand_for(failures, finding, failure) ? finding : NULL;
}

void failures_tie(struct failures *failures, uint64_t serial, enum tie tie)
{
	if (failures->chosen.serial == serial)
		failures->chosen.tie = tie;
	if (failures->count - serial >= failures->latest.count)
		return;

	struct failure *failure = &failures->latest.at[(serial - 1) % MOST_LISTED_FAILURES];
	const struct finding *finding = finding_for(failures, failure);

	failure->tie = tie;
	/* An exit alone does not tell a cause from the tidying up after it. */
	if (tie <
	    (failure->signal && !has_survived(failure, &failures->chosen) ? TIE_EXIT : TIE_REPORT))
		return;
	/* Nor does a complaint while tidying up outweigh the one before it. */
	if (tie == TIE_REPORT && failures->tied.serial && failures->tied.pid == failure->pid &&
	    rank_of(failures, failure) < rank_of(failures, &failures->tied))
		return;
	failures->tied = *failure;
	finding_free(failures->tied_finding);
	failures->tied_finding = finding ? finding_copy(finding) : NULL;
}

void failures_outlive(struct failures *failures)
{
	failures->chosen.is_outlived = failures->tied.is_outlived = true;
}

/* What a program prints may be only a warning, so a later failure that is serious wins. */
static bool prefers_tied(const struct failures *failures)
{
	const struct failure *chosen = &failures->chosen;

	return failures->tied.serial &&
	       (failures->tied.serial >= chosen->serial || failures->tied.tie == TIE_SIGNAL ||
		chosen->tie == TIE_NONE || failures->chosen_rank < RANK_SERIOUS);
}

const struct finding *failures_settle(struct failures *failures)
{
	struct failure *chosen = &failures->chosen;
	const struct finding *finding = NULL;

	if (prefers_tied(failures)) {
		*chosen = failures->tied;
		failures->chosen_rank = rank_of(failures, chosen);
		finding = failures->tied_finding;
	} else if (failures->chosen_rank == failures->least_rank && chosen->tie == TIE_NONE &&
		   failures->least_rank == RANK_SEARCH) {
		failures->chosen_rank = RANK_NONE;
		chosen->serial = 0;
	}
	if (failures->chosen_rank && (!finding || finding->is_partial))
		finding = finding_for(failures, chosen);
	if (!finding)
		return NULL;

	struct failure last = *chosen;

	*chosen = finding->failure;
	failures->has_stand_in = chosen->serial != last.serial;
	chosen->tie = last.tie;
	chosen->is_outlived = last.is_outlived;
	return finding;
}

const struct failure *failures_from_last(const struct failures *failures, uint64_t back)
{
	return back < failures->latest.count
		       ? &failures->latest.at[(failures->count - 1 - back) % MOST_LISTED_FAILURES]
		       : NULL;
}

void failures_free(struct failures *failures)
{
	vec_free(&failures->latest);
	finding_free(failures->tied_finding);
	forget_findings(failures);
}
