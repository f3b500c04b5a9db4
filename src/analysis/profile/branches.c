/* The taken branches that a CPU's branch recorder adds to samples. */
#include "analysis/profile/tallies.h"
#include "base/error.h"

#define FLAG_MISPREDICTED 1
#define FLAG_PREDICTED 2

/* A branch does not say on which side of the system call its ends lie. */
static int64_t stack_of(struct profile *profile, const struct sample *sample, uint64_t address)
{
	struct resolver *resolver = &profile->resolver;
	struct link link = { address, maps_find(sample->thread->maps, address) ? DOMAIN_USER :
										 DOMAIN_KERNEL };

	return stacks_intern(&resolver->stacks, &resolver->tasks, thread_space(sample->thread),
			     &link, 1);
}

int profile_take_branches(struct profile *profile, const struct sample *sample, uint32_t origin)
{
	const struct record *record = sample->record;
	struct cursor c =
		record_branches(record, &profile->recording->events.at[record->event].attr);

	while (sample->event == record->event && cursor_left(&c)) {
		uint64_t source = cursor_u64(&c), target = cursor_u64(&c), flags = cursor_u64(&c);

		if (!source && !target)
			continue; /* an entry that was never filled */

		int64_t from = stack_of(profile, sample, source),
			to = stack_of(profile, sample, target);
		struct branch_key key = { origin, (uint32_t)from, (uint32_t)to };
		int64_t id = intern_bytes(&profile->branch_keys, &key, sizeof(key));

		if (from < 0 || to < 0 || id < 0 ||
		    ((size_t)id == profile->branches.len && !vec_extend(&profile->branches, 1)))
			return -ENOMEM;
		profile->branches.at[id].count++;
		profile->branches.at[id].judged +=
			(flags & (FLAG_MISPREDICTED | FLAG_PREDICTED)) != 0;
		profile->branches.at[id].mispredicted += flags & FLAG_MISPREDICTED;
	}
	return 0;
}

struct branch_end {
	const char *dso;
	const char *symbol;
};

struct branch_name {
	const char *event;
	struct branch_end from, to;
};

static struct branch_end end_of(const struct frame *frame)
{
	struct function *function = frame_function(frame);

	return (struct branch_end){ module_name(frame->module),
				    function ? function_name(frame->module->binary, function) :
					       NULL };
}

static void add_row(struct table *table, const struct branch_name *name,
		    const struct branch_tally *tally, uint64_t all)
{
	struct row *row = table_add_row(table);

	row_set_text(row, "event", name->event);
	row_set_text(row, "from_dso", name->from.dso);
	row_set_text(row, "from_symbol", name->from.symbol);
	row_set_text(row, "to_dso", name->to.dso);
	row_set_text(row, "to_symbol", name->to.symbol);
	row_set_count(row, "count", tally->count);
	row_set_real(row, "percent", 100.0 * (double)tally->count / (double)all);
	row_set_real(row, "mispredicted_percent",
		     tally->judged ? 100.0 * (double)tally->mispredicted / (double)tally->judged :
				     NAN);
}

int profile_add_branches(struct profile *profile, struct result *result, struct tacho_error *err)
{
	const struct stacks *stacks = &profile->resolver.stacks;
	struct table *table = result_table(result, "branches");
	auto_call(intern_free) struct intern names = { 0 };
	auto_vec struct VEC_OF(struct branch_tally) sums = { 0 };
	uint64_t all = 0;

	for (size_t i = 0; i < profile->branches.len; i++) {
		const struct branch_key *key = profile->branch_keys.items.at[i].bytes;
		const struct branch_tally *tally = &profile->branches.at[i];
		bool passes = profile_passes(profile, key->origin, stacks_top(stacks, key->from));

		all += passes || !profile->options.filter->relative ? tally->count : 0;
		if (!passes)
			continue;

		struct branch_name name = {
			profile_event_name(profile, profile_origin(profile, key->origin)->event),
			end_of(stacks_top(stacks, key->from)),
			end_of(stacks_top(stacks, key->to)),
		};
		int64_t id = intern_bytes(&names, &name, sizeof(name));

		if (id < 0 || ((size_t)id >= sums.len && !vec_extend(&sums, 1)))
			return error_no_memory(err);
		sums.at[id].count += tally->count;
		sums.at[id].judged += tally->judged;
		sums.at[id].mispredicted += tally->mispredicted;
	}
	for (size_t i = 0; i < sums.len; i++)
		add_row(table, names.items.at[i].bytes, &sums.at[i], all);
	table_sort_descending(table, 0, "count");
	return 0;
}
