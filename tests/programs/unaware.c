// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Has mkdir("/proc") refused in some delicate situation, and checks that all is as it would be with
 * nobody watching. It prints "fine" and exits with 7 if so.
 *
 *   unaware CASE [ARGUMENT] */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	FINE = 7,
	THREADS = 4,
	FAILURES_IN_A_THREAD = 100,
	QUEUED_SIGNALS = 200,
	PAUSE_US = 20000,
};

static volatile sig_atomic_t signals_seen;

static bool is_refused(void)
{
	return mkdir("/proc", 0700) && errno == EEXIST;
}

static bool child_was_fine(pid_t child)
{
	int status;

	return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && WIFEXITED(status) &&
	       WEXITSTATUS(status) == FINE;
}

static void count_signal(int number)
{
	(void)number;
	signals_seen++;
}

/* Those by which a tracer could stop us must not reach us. */
static bool no_stray_signals(void)
{
	bool is_fine = true;

	signal(SIGWINCH, count_signal);
	signal(SIGCHLD, count_signal);
	signal(SIGURG, count_signal);
	signal(SIGTRAP, count_signal);
	for (int i = 0; i < 2000; i++)
		is_fine = is_fine && getppid() > 0 && (i % 500 || is_refused());
	return is_fine && !signals_seen;
}

static bool no_lost_signals(void)
{
	pid_t parent = getpid();
	bool is_fine = true;

	signal(SIGRTMIN, count_signal);

	pid_t child = fork();

	for (int i = 0; !child && i < QUEUED_SIGNALS; i++)
		if (sigqueue(parent, SIGRTMIN, (union sigval){ 0 }) || usleep(PAUSE_US / 10))
			_exit(1);
	if (!child)
		_exit(FINE);
	for (int i = 0; i < 3; i++)
		is_fine = is_fine && is_refused();
	return child_was_fine(child) && is_fine && signals_seen == QUEUED_SIGNALS;
}

static void *fail_in_thread(void *result)
{
	*(bool *)result = true;
	for (int i = 0; i < FAILURES_IN_A_THREAD; i++)
		*(bool *)result &= is_refused();
	return NULL;
}

static bool in_threads(void)
{
	pthread_t threads[THREADS];
	bool results[THREADS], is_fine = true;

	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, fail_in_thread, &results[i]))
			return false;
	for (int i = 0; i < THREADS; i++)
		is_fine = !pthread_join(threads[i], NULL) && is_fine && results[i];
	return is_fine;
}

static bool after_vfork(void)
{
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is what is tested. */
	pid_t child = vfork();

	if (!child)
		_exit(is_refused() ? FINE : 1); /* NOLINT(clang-analyzer-unix.Vfork) */
	return child_was_fine(child);
}

static bool under_seccomp(void)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

	return !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 1, &allow }) &&
	       is_refused();
}

static bool as_set_user_id(void)
{
	return !geteuid() && getuid() && is_refused();
}

static bool with_job_control(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(!raise(SIGSTOP) && is_refused() ? FINE : 1);
	return waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status) &&
	       !usleep(PAUSE_US * 5) && !waitpid(child, &status, WNOHANG) &&
	       !kill(child, SIGCONT) && child_was_fine(child);
}

static bool as_a_tracer(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(!ptrace(PTRACE_TRACEME, 0, 0, 0) && !raise(SIGSTOP) ? FINE : 1);
	return waitpid(child, &status, 0) == child && WIFSTOPPED(status) &&
	       !ptrace(PTRACE_CONT, child, 0, 0) && child_was_fine(child) && is_refused();
}

/* A traced task is woken by signals that it ignores. */
static bool sleeping_undisturbed(void)
{
	pid_t child = fork();

	if (!child)
		_exit(usleep(PAUSE_US) ? 1 : FINE);
	return !epoll_wait(epoll_create1(0), &(struct epoll_event){ 0 }, 1, 500) &&
	       child_was_fine(child) && is_refused();
}

/* The same once a tracer has given up stopping it at every call. */
static bool sleeping_after_work(void)
{
	for (int i = 0; i < 6000; i++)
		getppid();
	return sleeping_undisturbed();
}

static bool closing_once(void)
{
	return close(1000) && errno == EBADF;
}

/* Goes on until the file @path exists. */
static bool again_and_again(const char *path)
{
	while (!path || access(path, F_OK))
		if (!is_refused() || usleep(PAUSE_US))
			return false;
	return true;
}

static const struct {
	const char *name;
	bool (*is_fine)(void);
} cases[] = {
	{ "stray-signals", no_stray_signals },
	{ "lost-signals", no_lost_signals },
	{ "threads", in_threads },
	{ "vfork", after_vfork },
	{ "seccomp", under_seccomp },
	{ "setuid", as_set_user_id },
	{ "job-control", with_job_control },
	{ "tracer", as_a_tracer },
	{ "sleep", sleeping_undisturbed },
	{ "late-sleep", sleeping_after_work },
	{ "close", closing_once },
};

int main(int argc, char **argv)
{
	bool is_fine = argc > 1 && !strcmp(argv[1], "again") && again_and_again(argv[2]);

	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++)
		if (!strcmp(argv[1], cases[i].name))
			is_fine = cases[i].is_fine();
	puts(is_fine ? "fine" : "disturbed");
	return is_fine ? FINE : 1;
}
