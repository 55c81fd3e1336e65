// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/why.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "run/signals.h"
#include "why/crash/crash.h"
#include "why/next_command.h"
#include "why/observe/observer.h"
#include "why/via/vias.h"

/* One run of COMMAND, or one reading of the files. */
struct round {
	struct catalog *catalog;
	struct observer *observer;
	struct graphs graphs;
	struct why_plan plan;
	struct outcomes outcomes;
	struct failures failures;
	uint64_t failure_count; /* with those that -x and syscall: leave out */
	const struct finding *finding; /* of the chosen failure; or NULL */
	const struct socket_finding *socket; /* in place of that; or NULL */
	const struct crash *crash; /* or NULL */
	enum method method; /* of the last finding that was used */
	const char *other_function; /* a file's, which was left out */
};

struct why {
	struct subject subject;
	struct asker asker;
	struct frontiers frontiers;
	unsigned int reruns;
	bool reruns_gently; /* no other observer sees the failure that is rerun for */
	struct round round;
	struct answer answer;
	char *next_command;
};

static enum rank take_failure(void *context, struct failure *failure)
{
	struct why *why = context;

	why->round.failure_count++;
	failure->serial = 0;
	return subject_covers(&why->subject, failure) ? failures_add(&why->round.failures, failure)
						      : RANK_NONE;
}

static void take_finding(void *context, const struct finding *finding)
{
	struct why *why = context;

	failures_add_finding(&why->round.failures, finding);
}

static struct counted_call take_call(void *context, const struct sample *hit)
{
	struct why *why = context;
	struct counted_call counted = outcomes_add(&why->round.outcomes, hit);

	if (!counted.path)
		why->round.other_function = hit->target->name;
	return counted;
}

static void take_retrace(void *context, struct counted_call call, const struct finding *finding)
{
	struct round *round = &((struct why *)context)->round;

	if (outcomes_retrace(&round->outcomes, call, finding->call, round->observer->machine))
		round->method = finding->method;
}

static bool is_awaited(void *context)
{
	const struct why *why = context;

	return why->asker.is_waiting(why->asker.context);
}

static void explain_failure(struct explanation *explanation, struct round *round)
{
	const struct observer *observer = round->observer;
	struct explainer explainer = { &round->graphs, observer->machine,
				       .coverage = observer->coverage };
	const struct failure *chosen = &round->failures.chosen;
	int64_t result = failure_start_result(chosen);
	struct call unseen = { chosen->function, .result = (uint64_t)result };
	const struct call *call = round->finding ? round->finding->call : &unseen;

	if (chosen->via == CAME_BY_RETURN)
		explain_system_call(explanation, &explainer, call, chosen->function);
	else if (call->events.count)
		explain_call(explanation, &explainer, call, error_value(result), true);
	else if (chosen->function)
		explain_system_call(explanation, &explainer,
				    &(struct call){ .result = call->result }, chosen->function);
	if (observer->ops == &gentle_observer && explanation->chain.count)
		explanation_end_at_callee(explanation, observer->machine);
}

static void conclude(struct round *round)
{
	struct failures *failures = &round->failures;
	struct failure *chosen = &failures->chosen;

	round->finding = failures_settle(failures);

	struct via_conclusion conclusion = { failures->chosen_rank ? chosen : NULL,
					     failures->chosen_rank, .method = round->method,
					     .command_failed = round->observer->command_failed };

	if (round->finding && round->finding->call->events.count)
		conclusion.method = round->finding->method;
	if (conclusion.chosen)
		explain_failure(&conclusion.explanation, round);
	vias_conclude(round->observer->vias, &conclusion);
	round->socket = conclusion.socket;
	round->crash = conclusion.crash;
	if (round->socket || (round->crash && !crash_is_of(round->crash, chosen))) {
		explanation_free(&conclusion.explanation);
		return;
	}
	round->method = conclusion.method;
	if (conclusion.method == METHOD_NARROW)
		round->finding = NULL;
	if (conclusion.explanation.chain.count)
		outcomes_add_failure(&round->outcomes,
				     chosen->signal ? chosen->function_result : chosen->result,
				     &conclusion.explanation);
}

static int check_recording(const struct round *round, struct error *error)
{
	const char *name = round->observer->name;

	if (round->other_function) {
		fail(error, "%s has the returns of several functions, such as %s and %s", name,
		     round->outcomes.function, round->other_function);
		return error_fix(error, "name one of them");
	}
	if (round->outcomes.calls)
		return 0;
	fail(error, "%s has no returns with a result, or none that the filters let through", name);
	return error_fix(error, "record some with `branchsnoop record 'FUNCTION%%return'`");
}

/* A rerun is for what the gentle way could not follow. */
static const struct observer_ops *choose_observer(const struct why *why)
{
	const struct subject *subject = &why->subject;

	if (subject->kind == SUBJECT_RECORDING)
		return &recording_observer;
	if (subject->kind == SUBJECT_USER_FUNCTION)
		return &program_observer;
	return subject->kind == SUBJECT_SYSTEM_CALLS && subject_is_gentle(subject) &&
			       (!why->reruns || why->reruns_gently)
		       ? &gentle_observer
		       : &logging_observer;
}

static int run_round(struct why *why, struct error *error)
{
	const struct observer_ops *ops = choose_observer(why);
	struct round *round = &why->round;
	bool explains_routine =
		!subject_is_gentle(&why->subject) || subject_names_failures(&why->subject);

	*round = (struct round){
		.catalog = catalog_new(),
		.outcomes.graphs = &round->graphs,
		.outcomes.explains_successes = why->subject.kind == SUBJECT_USER_FUNCTION &&
					       why->subject.options.live.condition.expression.root,
		.failures = { why->subject.options.live.command,
			      .least_rank = explains_routine ? RANK_ROUTINE : RANK_SEARCH }
	};
	if (ops->open(&round->observer, &why->subject, round->catalog, error) ||
	    plan_make(&round->plan,
		      (struct plan_input){ &why->subject, round->observer->means, &why->frontiers,
					   &round->graphs },
		      error) ||
	    ops->observe(round->observer, &round->plan,
			 (struct call_sink){ take_call, take_retrace, take_failure, take_finding,
					     is_awaited, why, &round->failures },
			 error))
		return -1;
	conclude(round);
	outcomes_sort(&round->outcomes);
	return why->subject.kind == SUBJECT_RECORDING ? check_recording(round, error) : 0;
}

static void round_free(struct round *round)
{
	if (round->observer)
		round->observer->ops->close(round->observer);
	call_plan_free(&round->plan.calls);
	outcomes_free(&round->outcomes);
	failures_free(&round->failures);
	graphs_free(&round->graphs);
	catalog_free(round->catalog);
}

/* Logging has to start at the top again. */
static void add_chain_as_frontiers(struct why *why)
{
	const struct outcome *outcome = why->round.outcomes.groups.at[0];
	const struct explanation *explanation = &outcome->paths.at[0]->explanation;

	vec_for_each(level, &explanation->chain)
		if (level->start != explanation->frontier.function)
			vec_push(&why->frontiers,
				 (struct frontier){ level->start, .result = level->result });
}

/* Returns false unless another run of COMMAND is allowed, and would tell more. */
static bool prepare_rerun(struct why *why)
{
	const struct frontier *frontier = outcomes_frontier(&why->round.outcomes);

	if (!frontier || why->reruns == why->subject.question->reruns || stop_was_requested() ||
	    plan_is_exhausted(&why->round.plan, &why->frontiers, frontier))
		return false;
	log_status("Running %s again, to look into %s", why->subject.options.live.command[0],
		   frontier->name ? frontier->name : "a callee");
	why->reruns++;
	why->reruns_gently = why->round.failures.chosen.via != CAME_BY_RETURN;
	if (why->round.observer->ops == &gentle_observer)
		add_chain_as_frontiers(why);
	vec_push(&why->frontiers, *frontier);
	round_free(&why->round);
	return true;
}

static enum method method_of(const struct why *why)
{
	const struct round *round = &why->round;

	if (why->reruns)
		return METHOD_RERUN;
	return round->plan.is_wide ? METHOD_WIDE : round->method;
}

static bool all_are_decided(const struct outcomes *outcomes)
{
	vec_for_each(outcome, &outcomes->groups)
		vec_for_each(path, &(*outcome)->paths)
			if ((*outcome)->kind != OUTCOME_SUCCESS &&
			    !decision_is_check(&(*path)->explanation.decided_at))
				return false;
	return outcomes->calls;
}

/* A command that succeeded has got over its failures, and any command gets over routine ones. */
static bool is_tied_to_exit(const struct why *why)
{
	const struct failures *failures = &why->round.failures;
	const struct failure *chosen = &failures->chosen;

	if (why->subject.kind != SUBJECT_SYSTEM_CALLS || !why->subject.options.live.command)
		return true;
	return why->round.observer->command_failed && !failures->has_stand_in &&
	       !chosen->is_outlived &&
	       (chosen->tie >= TIE_EXIT ||
		(chosen->tie == TIE_UNKNOWN && failures->chosen_rank >= RANK_SEARCH));
}

/* Some failures have no chain to show: a filter's verdict, or an address that is not mapped. */
static bool is_explained(const struct round *round)
{
	const struct failure *chosen = &round->failures.chosen;

	if (round->failures.chosen_rank && chosen->signal && !chosen->function)
		return chosen->reason[0];
	return all_are_decided(&round->outcomes) && !(round->finding && round->finding->is_partial);
}

static const char *obstacle_of(const struct why *why)
{
	const struct round *round = &why->round;

	if (round->finding && round->finding->obstacle)
		return round->finding->obstacle;
	if (round->failures.chosen.obstacle || round->observer->ops != &gentle_observer ||
	    subject_allows_repeats(&why->subject))
		return round->failures.chosen.obstacle;
	return why->subject.question->repeat == REPEAT_NEVER
		       ? "--repeat never forbids it, and it did not come often enough by itself"
		       : "that takes --repeat always, and it did not come often enough by itself";
}

static void answer_with_socket(struct why *why)
{
	const struct round *round = &why->round;
	const struct live_request *live = &why->subject.options.live;

	if (round->socket->why.candidate_count)
		why->answer.next_command = why->next_command = drops_command(&why->subject);
	why->answer.socket = round->socket;
	why->answer.is_certain = round->socket->is_certain &&
				 totals_are_complete(&round->observer->totals) &&
				 (!live->command || round->observer->command_failed);
}

/* A command may get over the crash of a child. */
static void answer_with_crash(struct why *why)
{
	const struct observer *observer = why->round.observer;

	why->answer.crash = why->round.crash;
	why->answer.is_certain = crash_is_certain(why->round.crash) &&
				 totals_are_complete(&observer->totals) &&
				 (!why->subject.options.live.command || observer->command_failed);
}

static void make_answer(struct why *why)
{
	const struct subject *subject = &why->subject;
	const struct round *round = &why->round;
	const struct frontier *frontier = outcomes_frontier(&round->outcomes);

	if (frontier && round->observer->ops == &gentle_observer &&
	    round->failures.chosen.via == CAME_BY_RETURN && !round->failures.chosen.is_32_bit)
		why->next_command =
			wide_command(subject, &round->failures.chosen, round->observer->machine);
	else if (frontier && subject->kind != SUBJECT_RECORDING)
		why->next_command = next_command(subject, &round->plan, &why->frontiers, frontier);
	why->answer = (struct answer){
		.outcomes = &round->outcomes,
		.failures = subject->kind == SUBJECT_SYSTEM_CALLS ? &round->failures : NULL,
		.finding = round->finding,
		.function = round->outcomes.function,
		.origin = round->observer->origin,
		.totals = &round->observer->totals,
		.method = method_of(why),
		.repeats = round->observer->repeats,
		.is_certain = totals_are_complete(&round->observer->totals) &&
			      is_explained(round) && is_tied_to_exit(why),
		.obstacle = frontier ? obstacle_of(why) : NULL,
		.has_command = subject->options.live.command,
		.command_failed = round->observer->command_failed,
		.next_command = why->next_command,
	};
	if (round->crash)
		answer_with_crash(why);
	else if (round->socket)
		answer_with_socket(why);
	if (!why->answer.function && subject->options.live.target_count)
		why->answer.function = subject->options.live.targets[0];
}

int why_check(const struct question *question, struct error *error)
{
	return subject_resolve(&(struct subject){ 0 }, question, error);
}

int why_ask(struct why **out, const struct question *question, struct asker asker,
	    struct error *error)
{
	struct why *why = *out = xcalloc(1, sizeof(*why));

	why->asker = asker;
	if (subject_resolve(&why->subject, question, error))
		return -1;

	do {
		if (run_round(why, error))
			return -1;
	} while (prepare_rerun(why));
	make_answer(why);
	return 0;
}

const struct answer *why_answer(const struct why *why)
{
	return &why->answer;
}

static void summarise_failures(const struct round *round)
{
	bool is_complete = totals_are_complete(&round->observer->totals);

	if (!round->failure_count && is_complete && round->observer->command_failed &&
	    !round->socket)
		log_status("No system call failed: nothing in the kernel explains it");
	else if (!round->failure_count)
		log_status(is_complete ? "No system call failed"
				       : "No failure was seen, but this run could have missed one");
	else if (!round->failures.count)
		log_status("%" PRIu64
			   " system call%s failed, but none%s that -x and syscall: let through",
			   round->failure_count, plural(round->failure_count),
			   is_complete ? "" : " was seen");
}

void why_summarise(const struct why *why)
{
	const struct round *round = &why->round;

	round->observer->ops->summarise(round->observer, !why->answer.failures);
	if (why->answer.failures && !why->answer.crash)
		summarise_failures(round);
	if (round->outcomes.merged)
		log_note("the branches of %" PRIu64 " calls are left out: the limit is %d paths",
			 round->outcomes.merged, MOST_PATHS);
}

void why_close(struct why *why)
{
	round_free(&why->round);
	vec_free(&why->frontiers);
	free(why->next_command);
	free(why);
}
