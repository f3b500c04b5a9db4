#include "analysis/memory/sharing/parties.h"

#include <fnmatch.h>

/* Each pair of them costs a pass over a function. */
#define MOST_SEARCHED_PARTIES 32

static int compare_parties(const void *left, const void *right)
{
	const struct party *a = left, *b = right;

	return compare_numbers(a->offset, b->offset)	       ?:
		       compare_numbers(b->samples, a->samples) ?:
								 compare_numbers(a->touch, b->touch);
}

static bool covers(const struct party *owner, uint32_t offset)
{
	return owner->object.name && owner->object.offset_known &&
	       (uint64_t)(offset - owner->object_start) < owner->object.size;
}

/*
 * Code that knows only a part, as pthread_mutex_lock() does, borrows the larger object that other
 * code has shown to lie around it.
 */
static void find_objects(const struct lines_seen *seen, struct parties *parties)
{
	const struct party *owners[MEMORY_LINE_SIZE_LIMIT] = { 0 };

	vec_for_each(party, parties) {
		const struct party *before = party > parties->at ? party - 1 : NULL;

		if (before && before->offset == party->offset &&
		    before->touch->sighting.site == party->touch->sighting.site)
			party->object = before->object;
		else if (!study_find_object(seen->study, &party->touch->sighting, &party->object))
			party->object = (struct data_object){ 0 };
		party->object_start = (int64_t)(party->offset - party->object.offset);
		for (uint32_t at = 0; party->object.name && at < seen->size; at++)
			if (covers(party, at) &&
			    (!owners[at] || owners[at]->object.size < party->object.size))
				owners[at] = party;
	}
	vec_for_each(party, parties) {
		const struct party *owner = owners[party->offset];

		if (owner && covers(owner, party->offset)) {
			party->object = owner->object;
			party->object_start = owner->object_start;
		}
	}
}

/* Debug information seldom keeps the count's type, but it does say whose code was inlined. */
static bool counts_references(const struct access_site *site)
{
	site = site->callee ?: site;
	if (site->op != MEMORY_ATOMIC || !site->module->binary)
		return false;
	for (const struct source_frame *frame = binary_source(site->module->binary, site->place);
	     frame && frame->file && source_is_library(frame->file); frame = frame->caller)
		if (fnmatch("*/@(shared_ptr_base.h|shared_ptr.h|alloc/src/sync.rs)", frame->file,
			    FNM_EXTMATCH) == 0)
			return true;
	return false;
}

/* Whether the function of @user stores to the line's byte @offset, by the pointer that it has. */
static bool stores_at(const struct party *user, uint32_t offset)
{
	const struct access_site *site = user->touch->sighting.site;

	if (!site->insn || site->callee)
		return false;

	const struct operand *seen = &site->insn->operand;

	vec_for_each(insn, &site->routine->insns)
		if (memory_op_writes(insn->op) && insn->operand.base == seen->base &&
		    insn->operand.index == seen->index &&
		    insn->operand.displacement - seen->displacement ==
			    (int64_t)offset - user->offset)
			return true;
	return false;
}

/* A store seldom holds the CPU up, so samples may show only the loads of a queue's index. */
static void find_stores(struct parties *parties)
{
	size_t count = min_of(parties->len, (size_t)MOST_SEARCHED_PARTIES);

	for (struct party *party = parties->at; party < parties->at + count; party++)
		for (size_t i = 0; i < count && !party->stored; i++)
			party->stored = stores_at(&parties->at[i], party->offset);
}

int parties_find(const struct lines_seen *seen, const struct contended_line *line,
		 struct parties *parties)
{
	parties->len = 0;
	for_each_touch(touch, seen, line->line) {
		struct party party = { touch, touch_weight(seen, touch),
				       touch_offset(seen, touch) };

		if (party.samples && vec_push(parties, party) < 0)
			return -ENOMEM;
	}
	vec_sort(parties, compare_parties);
	find_objects(seen, parties);
	find_stores(parties);
	vec_for_each(party, parties) {
		party->place = study_place(seen->study, party->touch->sighting.site);
		party->counts_references = counts_references(party->touch->sighting.site);
		if (party->counts_references)
			party->object = (struct data_object){ 0 };
		if (party->object.name &&
		    data_find_field(&seen->study->names, &party->object,
				    (uint64_t)(party->offset - party->object_start),
				    &party->field)) {
			party->field_start = party->object_start + (int64_t)party->field.offset;
		} else {
			party->field = (struct data_field){ 0 };
			party->field_start = party->offset;
		}
	}
	return 0;
}

const struct party *parties_busiest(const struct parties *parties)
{
	const struct party *busiest = parties->at;

	vec_for_each(party, parties)
		if (party->samples > busiest->samples)
			busiest = party;
	return busiest;
}
