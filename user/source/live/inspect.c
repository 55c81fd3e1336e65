// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/inspect.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <glob.h>
#include <inspect.skel.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/log.h"
#include "bpf/inspect.h"
#include "decode/perf_entry.h"
#include "source/live/diagnose.h"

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

/* Loads one program only, since a kernel may well refuse the other. NULL, with errno, if not. */
static struct inspect_bpf *load(const char *program)
{
	struct inspect_bpf *bpf = inspect_bpf__open();

	if (!bpf)
		return NULL;
	bpf_program__set_autoload(bpf_object__find_program_by_name(bpf->obj, program), true);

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
