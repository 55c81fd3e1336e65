// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/inspect.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <inspect.skel.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/log.h"
#include "bpf/inspect.h"
#include "decode/perf_entry.h"
#include "model/branch_filter.h"
#include "source/live/diagnose.h"
#include "source/live/events.h"

#define CORE_PMUS "/sys/bus/event_source/devices/cpu*"

struct kernel_reader {
	struct inspect_bpf *bpf;
	bool has_failed;
};

static int PRINTF_LIKE(2, 0)
	print_libbpf_message(enum libbpf_print_level level, const char *format, va_list args)
{
	return log_is_verbose() && level != LIBBPF_DEBUG ? vfprintf(stderr, format, args) : 0;
}

void route_libbpf_messages(void)
{
	libbpf_set_print(print_libbpf_message);
}

/* Loads only the programs that match, since a kernel may well refuse the others. NULL, with errno,
 * if it cannot. */
static struct inspect_bpf *load(const char *pattern)
{
	struct inspect_bpf *bpf = inspect_bpf__open();
	struct bpf_program *program;

	if (!bpf)
		return NULL;
	bpf_object__for_each_program(program, bpf->obj)
		bpf_program__set_autoload(program,
					  fnmatch(pattern, bpf_program__name(program), 0) == 0);

	int code = inspect_bpf__load(bpf);

	if (!code)
		return bpf;
	inspect_bpf__destroy(bpf);
	errno = -code;
	return NULL;
}

/* Returns the program's result, or a negative errno. */
static int run(const struct bpf_program *program, uint64_t first, uint64_t second)
{
	uint64_t args[] = { first, second };
	LIBBPF_OPTS(bpf_test_run_opts, options, .ctx_in = args, .ctx_size_in = sizeof(args));
	int code = bpf_prog_test_run_opts(bpf_program__fd(program), &options);

	return code ? code : (int)options.retval;
}

/* The number in the first file that matches, 0 if it holds none, or -1 if there is no file. */
static long read_matching(const char *pattern)
{
	glob_t found;
	long number = glob(pattern, 0, NULL, &found) ? -1 : file_read_number(found.gl_pathv[0], 0);

	globfree(&found);
	return number;
}

void inspect_pmu(struct capabilities *can)
{
	long depth = read_matching(CORE_PMUS "/caps/branches");

	can->depth = (unsigned int)MAX(depth, 0);
	can->has_tsx = read_matching(CORE_PMUS "/format/in_tx") >= 0;
}

int inspect_snapshot(struct capabilities *can, struct error *error)
{
	struct inspect_bpf *bpf = load("try_snapshot");

	if (!bpf)
		return errno == EINVAL ? diagnose_snapshot(error, errno)
				       : diagnose_bpf_load(error, errno);

	int bytes = run(bpf->progs.try_snapshot, 0, 0);

	inspect_bpf__destroy(bpf);
	if (bytes < 0)
		return diagnose_snapshot(error, bytes);

	inspect_pmu(can);
	/* Some kernels return only the entries in use, so the size is no more than a floor. */
	can->depth = MAX(can->depth, (unsigned int)bytes / PERF_ENTRY_SIZE);
	return 0;
}

/* True if the branch to @addr is among the few newest in the last snapshot. */
static bool ends_near(const struct inspect_bpf *bpf, uint64_t addr)
{
	enum {
		NEWEST = 3,
		PADDING = 16,
		WORDS = PERF_ENTRY_SIZE / sizeof(__u64)
	};

	for (size_t i = 0; i < NEWEST; i++)
		if (addr - bpf->bss->answer[i * WORDS + 1] <= PADDING)
			return true;
	return false;
}

static bool keeps_the_records(const struct inspect_bpf *bpf, int breakpoint, uint64_t addr)
{
	if (ioctl(breakpoint, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(bpf->progs.try_breakpoint)) ||
	    ioctl(breakpoint, PERF_EVENT_IOC_ENABLE, 0))
		return false;
	getpgid(0);
	return ends_near(bpf, addr) && run(bpf->progs.try_snapshot, 0, 0) > 0 &&
	       !ends_near(bpf, addr);
}

static int open_for_this_thread(struct perf_event_attr attr)
{
	attr.size = sizeof(attr);
	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool inspect_breakpoints_help(const struct machine *machine)
{
	uint64_t addr = machine_kernel_address(machine, TRIAL_FUNCTION);
	int recorder =
		open_for_this_thread(snapshot_event(branch_filter_complete(0, FILTER_BOTH_RINGS)));

	if (recorder < 0)
		return false;

	int breakpoint = open_for_this_thread(breakpoint_event(addr, 0));
	/* If ours cannot be set, neither can the target's, and that failure is explained. */
	bool helps = breakpoint < 0;
	struct inspect_bpf *bpf = helps ? NULL : load("try_*");

	if (bpf)
		helps = keeps_the_records(bpf, breakpoint, addr);
	if (breakpoint >= 0)
		close(breakpoint);
	close(recorder);
	inspect_bpf__destroy(bpf);
	return helps;
}

struct kernel_reader *kernel_reader_new(void)
{
	return xcalloc(1, sizeof(struct kernel_reader));
}

void kernel_reader_free(struct kernel_reader *reader)
{
	if (reader)
		inspect_bpf__destroy(reader->bpf);
	free(reader);
}

static bool is_ready(struct kernel_reader *reader)
{
	if (reader->bpf || reader->has_failed)
		return !reader->has_failed;
	reader->bpf = load("read_kernel");
	reader->has_failed = !reader->bpf;
	if (reader->has_failed)
		log_warning("cannot read the kernel's code (%s); lockdown forbids it if it is on",
			    strerror(errno));
	return !reader->has_failed;
}

bool kernel_reader_read(void *context, uint64_t addr, void *bytes, size_t size)
{
	struct kernel_reader *reader = context;

	if (!is_ready(reader))
		return false;
	for (size_t done = 0; done < size; done += INSPECT_BYTES) {
		size_t part = MIN(size - done, INSPECT_BYTES);

		if (run(reader->bpf->progs.read_kernel, addr + done, part))
			return false;
		memcpy((char *)bytes + done, reader->bpf->bss->answer, part);
	}
	return true;
}
