// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/unwind.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include "symbol/image.h"

struct unwinder {
	const struct thread_state *thread;
	Dwfl *session;
	struct unwound_frame *frames;
	size_t count, room;
};

static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word crc, char **found)
{
	(void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc,
		(void)found;
	return -1;
}

/* Tells libdw of the file at @addr. False if there is none. */
static bool introduce(struct unwinder *unwinder, uint64_t addr)
{
	const struct site *site =
		machine_site(unwinder->thread->machine, unwinder->thread->pid, addr);
	uint64_t linked;

	if (site->kind != CODE_USER || site->image->fd < 0 ||
	    !image_link_address(site->image, site->offset, &linked))
		return false;
	if (dwfl_addrmodule(unwinder->session, addr))
		return true;

	int fd = fcntl(site->image->fd, F_DUPFD_CLOEXEC, 0);

	dwfl_report_begin_add(unwinder->session);

	Dwfl_Module *module = dwfl_report_elf(unwinder->session, site->image->name,
					      site->image->name, fd, addr - linked, true);

	dwfl_report_end(unwinder->session, NULL, NULL);
	if (!module)
		close(fd);
	return module != NULL;
}

static pid_t next_thread(Dwfl *session, void *context, void **thread)
{
	(void)session;
	if (*thread)
		return 0;
	*thread = context;
	return 1;
}

/* libdw does not take the signature off a return address. No other word that it follows has one. */
static bool read_word(Dwfl *session, Dwarf_Addr addr, Dwarf_Word *word, void *context)
{
	const struct unwinder *unwinder = context;

	(void)session;
	if (!stack_copy_word(unwinder->thread->stack, addr, word))
		return false;
	*word = arch_code_address(unwinder->thread->arch, *word);
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	const struct thread_state *state = ((const struct unwinder *)context)->thread;

	for (uint8_t reg = 0; reg < state->arch->register_count; reg++) {
		Dwarf_Word value = arch_code_address(state->arch, state->registers[reg]);

		dwfl_thread_state_registers(thread, state->arch->dwarf_numbers[reg], 1, &value);
	}
	dwfl_thread_state_register_pc(thread, state->pc);
	return true;
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
	struct unwinder *unwinder = context;
	bool is_stopped;
	Dwarf_Addr pc;

	/* The second question has libdw read the frame's table, so the file comes between. */
	if (!dwfl_frame_pc(frame, &pc, NULL) || !introduce(unwinder, pc) ||
	    !dwfl_frame_pc(frame, &pc, &is_stopped))
		return DWARF_CB_ABORT;
	unwinder->frames[unwinder->count++] = (struct unwound_frame){ pc, !is_stopped };
	return unwinder->count < unwinder->room ? DWARF_CB_OK : DWARF_CB_ABORT;
}

size_t unwind(const struct thread_state *thread, struct unwound_frame *frames, size_t room)
{
	static const Dwfl_Callbacks file_callbacks = { .find_debuginfo = find_nothing };
	static const Dwfl_Thread_Callbacks callbacks = { .next_thread = next_thread,
							 .memory_read = read_word,
							 .set_initial_registers = set_registers };
	struct unwinder unwinder = { thread, dwfl_begin(&file_callbacks), frames, .room = room };

	if (room && unwinder.session && introduce(&unwinder, thread->pc) &&
	    dwfl_attach_state(unwinder.session, NULL, 1, &callbacks, &unwinder))
		dwfl_getthread_frames(unwinder.session, 1, take_frame, &unwinder);
	dwfl_end(unwinder.session);
	return unwinder.count;
}
