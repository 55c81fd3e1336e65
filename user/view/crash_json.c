// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <signal.h>
#include <sys/wait.h>

#include "view/branch.h"
#include "view/crash.h"
#include "view/decision.h"
#include "view/location.h"

const char *crash_signal_name(int signal)
{
	static const char *const names[NSIG] = {
		[SIGILL] = "SIGILL", [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT",
		[SIGBUS] = "SIGBUS", [SIGFPE] = "SIGFPE",   [SIGSEGV] = "SIGSEGV"
	};

	return signal > 0 && signal < NSIG && names[signal] ? names[signal] : "another signal";
}

const char *crash_code_name(int signal, int code)
{
#define CODE(signal, code)          \
	{                           \
		signal, code, #code \
	}
	static const struct {
		int signal, code;
		const char *name;
	} codes[] = {
		CODE(0, SI_USER),
		CODE(0, SI_KERNEL),
		CODE(0, SI_QUEUE),
		CODE(0, SI_TKILL),
		CODE(SIGSEGV, SEGV_MAPERR),
		CODE(SIGSEGV, SEGV_ACCERR),
		CODE(SIGSEGV, SEGV_PKUERR),
		CODE(SIGBUS, BUS_ADRALN),
		CODE(SIGBUS, BUS_ADRERR),
		CODE(SIGBUS, BUS_OBJERR),
		CODE(SIGBUS, BUS_MCEERR_AR),
		CODE(SIGBUS, BUS_MCEERR_AO),
		CODE(SIGILL, ILL_ILLOPC),
		CODE(SIGILL, ILL_ILLOPN),
		CODE(SIGILL, ILL_PRVOPC),
		CODE(SIGTRAP, TRAP_BRKPT),
		CODE(SIGFPE, FPE_INTDIV),
		CODE(SIGFPE, FPE_INTOVF),
		CODE(SIGFPE, FPE_FLTDIV),
		CODE(SIGFPE, FPE_FLTOVF),
		CODE(SIGFPE, FPE_FLTUND),
		CODE(SIGFPE, FPE_FLTRES),
		CODE(SIGFPE, FPE_FLTINV),
	};
#undef CODE

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (codes[i].code == code && (!codes[i].signal || codes[i].signal == signal))
			return codes[i].name;
	return NULL;
}

static void add_task(struct json *json, const struct crash *crash)
{
	json_unsigned(json, "time_ns", crash->time_ns);
	json_unsigned_if(json, "pid", crash->pid, crash->pid);
	json_unsigned_if(json, "tid", crash->tid, crash->tid);
	json_string(json, "comm", crash->comm);
}

void json_crash_explained(struct json *json, const struct crash *crash)
{
	static const char *const of_a_call[] = { "syscall", "number", "retval",
						 "errno",   "path",   "message" };

	json_open_object(json, "explained");
	json_string(json, "via", "signal");
	for (size_t i = 0; i < ARRAY_SIZE(of_a_call); i++)
		json_null(json, of_a_call[i]);
	add_task(json, crash);
	json_close_object(json);
}

static void add_address(struct json *json, const char *key, bool is_known, uint64_t address)
{
	if (is_known)
		json_address(json, key, address);
	else
		json_null(json, key);
}

static void add_provenance(struct json *json, const struct provenance *provenance)
{
	static const char *const roles[] = { [BAD_POINTER] = "pointer",
					     [BAD_INDEX] = "index",
					     [BAD_DIVISOR] = "divisor",
					     [BAD_RETURN_ADDRESS] = "return_address" };
	static const char *const makings[] = { [MADE_CONSTANT] = "constant",
					       [MADE_BY_LOAD] = "loaded",
					       [MADE_BY_ARITHMETIC] = "computed",
					       [MADE_BY_STORE] = "overwritten" };

	if (!provenance->making && !provenance->returned_by) {
		json_null(json, "origin");
		return;
	}
	json_open_object(json, "origin");
	json_string(json, "of", roles[provenance->role]);
	json_string(json, "kind", makings[provenance->making]);
	json_place(json, "at", provenance->at);
	add_address(json, "value", provenance->making == MADE_CONSTANT, provenance->constant);
	json_string(json, "returned_by", provenance->returned_by);
	json_close_object(json);
}

static void add_path(struct json *json, const struct crash *crash)
{
	json_open_array(json, "checks");
	vec_for_each(place, &crash->checks)
		json_decision_site(json, NULL, place);
	json_close_array(json);
	json_branches(json, "branches", crash->branches.at, crash->branches.count);
	json_open_array(json, "stack");
	vec_for_each(frame, &crash->stack)
		for (unsigned int i = 0; i < frame->count; i++)
			json_place(json, NULL, frame->at);
	json_close_array(json);
}

void json_crash(struct json *json, const struct crash *crash)
{
	static const char *const kinds[CRASH_KIND_COUNT] = {
		[CRASH_UNKNOWN] = "unknown",
		[CRASH_BAD_CALL] = "bad_call",
		[CRASH_BAD_JUMP] = "bad_jump",
		[CRASH_BAD_RETURN] = "bad_return",
		[CRASH_BAD_LOAD] = "bad_load",
		[CRASH_BAD_STORE] = "bad_store",
		[CRASH_BAD_ACCESS] = "bad_access",
		[CRASH_STACK_OVERFLOW] = "stack_overflow",
		[CRASH_DIVISION_BY_ZERO] = "division_by_zero",
		[CRASH_DIVISION_OVERFLOW] = "division_overflow",
		[CRASH_DIVISION] = "division",
		[CRASH_FLOATING_POINT] = "floating_point",
		[CRASH_TRAP] = "trap",
		[CRASH_ILLEGAL_INSTRUCTION] = "illegal_instruction",
		[CRASH_ABORT] = "abort",
		[CRASH_ASSERTION] = "assertion",
		[CRASH_STACK_SMASHED] = "stack_smashed",
		[CRASH_BUFFER_OVERFLOW] = "buffer_overflow",
		[CRASH_EXCEPTION] = "exception",
		[CRASH_RAISED] = "raised",
		[CRASH_SENT] = "sent",
	};

	json_open_object(json, "crash");
	json_string(json, "signal", crash_signal_name(crash->signal));
	json_string(json, "code", crash_code_name(crash->signal, crash->code));
	json_string(json, "kind", kinds[crash->kind]);
	add_task(json, crash);
	json_bool(json, "handled", crash->was_handled);
	json_unsigned_if(json, "exit_status", WIFEXITED(crash->exit_status),
			 (uint64_t)WEXITSTATUS(crash->exit_status));
	json_unsigned_if(json, "sender", crash->kind == CRASH_SENT && crash->sender, crash->sender);
	add_address(json, "address", crash->has_address, crash->address);
	json_address(json, "pc", crash->pc);
	json_place(json, "at", crash->at);
	json_string(json, "instruction", crash->instruction[0] ? crash->instruction : NULL);
	json_string(json, "inside", crash->library_function);
	json_place(json, "caller", crash->caller);
	add_provenance(json, &crash->provenance);
	json_string(json, "source",
		    origin_name(crash->has_records ? ORIGIN_LBR : ORIGIN_CALLCHAIN));
	add_path(json, crash);
	json_close_object(json);
}
