#include "analysis/live/live.h"

#include <sys/utsname.h>

#include "base/clock.h"
#include "base/error.h"
#include "host/machine.h"

static bool watches_machine(const struct live *live)
{
	return target_kind(live->target) == TARGET_CPUS;
}

static int open_source(struct live *live, struct live_source *source, enum sensor_kind kind,
		       enum split split, struct tacho_error *err)
{
	struct counting_options options = { split, .intervals = true, .endless = true,
					    .substitutes = true };
	int status = sensor_open(&source->sensor, kind, target_spec(live->target), live->board.gaps,
				 err);

	if (status < 0 || !source->sensor.events.events.len)
		return status;
	return counting_open(live->target, &source->sensor.events, &options, &source->counting,
			     err);
}

static int open_sources(struct live *live, struct tacho_error *err)
{
	if (watches_machine(live))
		return open_source(live, &live->cores, SENSOR_CORES, SPLIT_CORE, err) ?:
			       open_source(live, &live->uncore, SENSOR_UNCORE, SPLIT_SOCKET, err);
	for (enum quantity i = 0; i < QUANTITIES; i++) {
		if (!quantity_is_uncore(i) && i != PRESSURE_SECONDS)
			continue;
		error_describe(&live->board.gaps[i], ENOTSUP, "it cannot be told apart by process");
		error_remedy(&live->board.gaps[i], "serve the whole machine, without -p");
	}
	return open_source(live, &live->cores, SENSOR_TASKS, SPLIT_NONE, err);
}

static void describe(const struct live *live)
{
	const struct board *board = &live->board;
	struct row *serve = row_child(result_top(board->facts), "serve");
	struct utsname system = { 0 };

	uname(&system);
	machine_describe(board->facts);
	row_set_text(serve, "host", system.nodename);
	row_set_real(serve, "started", ns_to_seconds(clock_read_ns(CLOCK_REALTIME)));
	row_set_real(serve, "interval_seconds", ns_to_seconds(board->interval_ns));
	row_set_count(serve, "history_ticks", board->length);
	row_set_text(serve, "levels",
		     board->per_cgroup	   ? "machine socket core cgroup" :
		     watches_machine(live) ? "machine socket core" :
					     "machine");
}

static int read_accounts(struct live *live, double seconds)
{
	if (watches_machine(live))
		return accounts_of_machine(&live->accounts, &live->board, seconds);
	return accounts_of_processes(&live->accounts, &live->board,
				     &target_spec(live->target)->pids, seconds);
}

static void free_source(struct live_source *source)
{
	if (source->counting)
		counting_free(source->counting);
	sensor_free(&source->sensor);
}

void live_free(struct live *live)
{
	if (live->cgroups)
		cgroups_free(live->cgroups);
	free_source(&live->cores);
	free_source(&live->uncore);
	accounts_free(&live->accounts);
	board_free(&live->board);
}

static struct part *part_of(struct board *board, const struct scope *scope)
{
	if (scope->split == SPLIT_NONE)
		return board_machine(board);
	if (scope->split == SPLIT_SOCKET)
		return board_socket(board, scope->socket);
	return board_core(board, (struct cpu_place){ scope->socket, scope->die, scope->core });
}

static void note_user_only(struct board *board, const struct tally *tally)
{
	vec_for_each(count, &tally->counts) {
		if (!count->user_only || board->user_only)
			continue;
		board->user_only = true;
		result_note(board->facts, "Hardware events and page faults leave the kernel out.",
			    count->gap.cause, count->gap.remedy);
	}
}

static int read_source(struct live *live, const struct live_source *source, struct tacho_error *err)
{
	auto_tallies struct tallies tallies = { 0 };
	int status = source->counting ?
			     counting_read(source->counting, COUNTING_INTERVAL, &tallies, err) :
			     0;

	vec_for_each(tally, &tallies) {
		struct part *part = part_of(&live->board, &tally->scope);

		if (!part ||
		    sensor_take(&source->sensor, tally, &part->latest, live->board.gaps) < 0)
			return error_no_memory(err);
		note_user_only(&live->board, tally);
	}
	return status;
}

/* Where the CPU cannot time its own cycles, the time for which it was busy stands in. */
static void time_cycles(struct board *board, struct part *part)
{
	struct amount *latest = part->latest.of;

	if (latest[UNHALTED_SECONDS].present || !latest[CYCLES].present)
		return;
	if (board->user_only) {
		error_describe(&board->gaps[UNHALTED_SECONDS], EACCES,
			       "the cycles leave the kernel out, and the CPU time does not");
		return;
	}
	latest[UNHALTED_SECONDS] = latest[BUSY_SECONDS];
	if (part->level == LEVEL_CORE)
		latest[UNHALTED_SECONDS].quality = QUALITY_ESTIMATED;
}

/* Gives the interval's length in @seconds. */
static int read_all(struct live *live, double *seconds, struct tacho_error *err)
{
	uint64_t now = clock_now_ns();

	*seconds = ns_to_seconds(now - live->ticked_ns);
	live->ticked_ns = now;
	board_begin_tick(&live->board);

	int status = read_source(live, &live->uncore, err) ?: read_source(live, &live->cores, err);

	if (status == 0 && read_accounts(live, *seconds) < 0)
		return error_no_memory(err);
	return status == 0 && live->cgroups ? cgroups_read(live->cgroups, err) : status;
}

static int follow_cgroups(struct live *live, struct tacho_error *err)
{
	return live->cgroups && cgroups_follow(live->cgroups, &live->board) < 0 ?
		       error_no_memory(err) :
		       0;
}

int live_open(struct live *live, struct target *target, const struct live_options *options,
	      struct tacho_error *err)
{
	double seconds;
	int status = 0;

	live->target = target;
	if (board_open(&live->board, options->history_length, options->interval_ns) < 0)
		return error_no_memory(err);
	live->board.per_cgroup = options->cgroups.pattern;
	describe(live);
	if (live->board.per_cgroup)
		status = cgroups_open(target, &options->cgroups, &live->cgroups, err);
	status = status ?: open_sources(live, err);
	status = status ?: follow_cgroups(live, err);
	/* The sources began one after another. This read is dropped, and starts them together. */
	live->ticked_ns = clock_now_ns();
	return status ?: read_all(live, &seconds, err);
}

int live_tick(struct live *live, struct tacho_error *err)
{
	double seconds;
	int status = read_all(live, &seconds, err);

	if (status < 0)
		return status;
	vec_for_each(part, &live->board.parts)
		time_cycles(&live->board, *part);
	board_end_tick(&live->board, seconds);
	return follow_cgroups(live, err);
}
