#include "analysis/memory/sharing/advice.h"

#include <fnmatch.h>

#include "base/figure.h"

/* What one field, or one unnamed place in the line, goes through. */
struct use {
	const struct party *party; /* its busiest writer, or else reader */
	const char *name;
	uint64_t samples;
	bool written;
	bool stored;	 /* by the code, whatever the samples show */
	bool one_writer; /* the thread of @party */
	bool atomic;
	bool lock;
};

/* A line in the making of its advice. */
struct case_file {
	const struct lines_seen *seen;
	struct result *result;
	struct use uses[MEMORY_LINE_SIZE_LIMIT];
	size_t use_count;
	const struct use *first;  /* the busiest that is written */
	const struct use *second; /* the busiest other one, or NULL */
	size_t threads;
	bool processes;
};

static bool is_lock(const struct use *use)
{
	const char *name = use->party->field.name;

	return use->party->field.lock ||
	       (use->atomic && name &&
		fnmatch("*@([!bc]lock|mutex|latch)?(s)?(\\[*\\])", name,
			FNM_EXTMATCH | FNM_CASEFOLD) == 0) ||
	       (use->atomic && name && text_after(name, "lock"));
}

static const char *name_of(struct result *result, const struct party *party)
{
	uint32_t size = touch_size(party->touch);

	if (party->field.name)
		return party->field.name;
	if (party->counts_references)
		return "the reference count of a shared pointer";
	if (size <= 1)
		return result_printf(result, "the data at byte %u", party->offset);
	return result_printf(result, "the data at bytes %u-%u", party->offset,
			     party->offset + size - 1);
}

static void add_party(struct case_file *file, const struct party *party)
{
	struct use *use = file->use_count ? &file->uses[file->use_count - 1] : NULL;
	bool writes = memory_op_writes(party->touch->op);

	if (!use ||
	    (use->party->field_start != party->field_start && use->party->offset != party->offset))
		*(use = &file->uses[file->use_count++]) = (struct use){ party };
	if (writes)
		use->one_writer =
			!use->written ||
			(use->one_writer && use->party->touch->thread == party->touch->thread);
	if (writes > use->written ||
	    (writes == use->written && party->samples > use->party->samples))
		use->party = party;
	use->samples += party->samples;
	use->written |= writes;
	use->stored |= party->stored;
	use->atomic |= party->touch->op == MEMORY_ATOMIC;
}

static void open_case(struct case_file *file, const struct parties *parties)
{
	auto_call(map_free) struct map threads = { 0 };

	vec_for_each(party, parties) {
		add_party(file, party);
		map_put(&threads, (uint32_t)party->touch->thread->tid);
		file->processes |= party->touch->thread->pid != parties->at->touch->thread->pid;
	}
	file->threads = threads.len;
	file->first = file->uses;
	for (struct use *use = file->uses; use < file->uses + file->use_count; use++) {
		use->name = name_of(file->result, use->party);
		use->lock = is_lock(use);
		if (use->written > file->first->written ||
		    (use->written == file->first->written && use->samples > file->first->samples))
			file->first = use;
	}
	for (const struct use *use = file->uses; use < file->uses + file->use_count; use++)
		if (use != file->first && (!file->second || use->samples > file->second->samples))
			file->second = use;
}

/* How the language of the code says it. */
static const char *alignment(const struct case_file *file)
{
	const struct party *party = file->first->party;
	const char *source = party->field.file ?: party->place.file ?: "";
	const char *suffix = strrchr(source, '.') ?: "";
	uint32_t size = file->seen->size;

	if (text_equal(suffix, ".rs"))
		return result_printf(file->result, "a #[repr(align(%u))] wrapper", size);
	return result_printf(file->result, "%s(%u)",
			     text_equal(suffix, ".c") ? "_Alignas" : "alignas", size);
}

static const char *declared(const struct case_file *file, const struct use *use)
{
	const struct data_field *field = &use->party->field;

	if (!field->file)
		return use->name;
	return result_printf(file->result, "%s (%s:%u)", use->name, text_basename(field->file),
			     field->line);
}

static const char *in_words(const struct case_file *file, const struct use *use)
{
	return result_printf(file->result, "%s, %s in %s", use->name,
			     use->lock	  ? "taken" :
			     use->written ? "written" :
					    "read",
			     place_in_words(file->result, &use->party->place));
}

static const char *who(const struct case_file *file)
{
	return result_printf(file->result, "%zu threads%s", file->threads,
			     file->processes ? " of different processes" : "");
}

/* Alignment is the type's business, and malloc() knows nothing of it. */
static const char *allocation_remark(const struct case_file *file)
{
	const struct party *party = file->first->party;
	const char *suffix = strrchr(party->place.file ?: "", '.') ?: "";

	if (file->processes)
		return result_printf(
			file->result,
			" The memory is shared%s%s, so rebuild every program that maps it.",
			party->touch->sighting.area->name ? " through " : "",
			party->touch->sighting.area->name ?: "");
	if (party->object.variable || !text_equal(suffix, ".c"))
		return "";
	return result_printf(file->result, " On the heap, allocate with aligned_alloc(%u, ...).",
			     file->seen->size);
}

static bool straddles(const struct case_file *file, const struct use *use)
{
	const struct party *party = use->party;
	int64_t size = use->lock ? (int64_t)party->field.size : 0;

	return party->offset + touch_size(party->touch) > file->seen->size ||
	       (size && size <= file->seen->size &&
		(party->field_start < 0 || party->field_start + size > file->seen->size));
}

static const char *straddle_remark(const struct case_file *file, const struct use *use)
{
	if (!straddles(file, use))
		return "";
	return result_printf(file->result, " %s also straddles two lines, which aligning it ends.",
			     use->name);
}

/* Whether the names part within an index, as "totals[0].cents" and "totals[1].orders" do. */
static bool differ_in_index(const char *a, const char *b)
{
	bool in_index = false;

	for (; a && b && *a && *a == *b; a++, b++)
		in_index = *a == '[' || (in_index && *a != ']');
	return in_index;
}

/* Two elements of one array, or two objects of one type side by side. */
static bool are_elements(const struct party *a, const struct party *b)
{
	if (!a->object.name || !b->object.name)
		return a->touch->sighting.site == b->touch->sighting.site;
	if (a->object.name != b->object.name)
		return false;
	if (a->object_start != b->object_start || differ_in_index(a->field.name, b->field.name))
		return true;
	return a->field.stride && a->field.stride == b->field.stride &&
	       (a->field_start - b->field_start) % (int64_t)a->field.stride == 0;
}

static const char *elements_in_words(const struct case_file *file)
{
	const struct party *party = file->first->party;

	if (!party->object.name)
		return result_printf(file->result, "the elements that %s uses",
				     place_in_words(file->result, &party->place));
	if (party->object.variable || party->field.stride ||
	    party->object.name == party->field.name || strstr(party->object.name, "[]"))
		return result_printf(file->result, "the elements of %s", party->object.name);
	return result_printf(file->result, "the objects of %s", party->object.name);
}

static const char *summarise_false(const struct case_file *file)
{
	const struct use *low = min_of(file->first, file->second);
	const struct use *high = max_of(file->first, file->second);
	const char *more = "";

	if (low->name == high->name)
		return result_printf(file->result,
				     "%s fight over one cache line, each for its own %s.",
				     who(file), in_words(file, file->first));
	if (file->use_count > 2)
		more = result_printf(file->result, "; and %zu more", file->use_count - 2);
	return result_printf(file->result,
			     "%s fight over one cache line for different data: %s; and %s%s.",
			     who(file), in_words(file, low), in_words(file, high), more);
}

static struct advice advise_false(const struct case_file *file)
{
	const struct use *first = file->first, *second = file->second;
	const struct use *lock = first->lock ? first : NULL;
	struct result *result = file->result;
	struct advice advice;

	if (second->lock && (!lock || (second->party->field.file && !first->party->field.file)))
		lock = second;
	if (first->lock && second->lock && are_elements(first->party, second->party)) {
		advice.pattern = "lock";
		advice.fix = result_printf(result,
					   "Pad %s to a whole line each, in a type with %s, so "
					   "that no two locks share one.",
					   elements_in_words(file), alignment(file));
	} else if (lock) {
		advice.pattern = "lock";
		advice.fix = result_printf(
			result,
			"Give the lock %s a line of its own, with only the data that it "
			"guards: use %s on it and on what follows.%s",
			declared(file, lock), alignment(file), straddle_remark(file, lock));
	} else if (are_elements(first->party, second->party)) {
		advice.pattern = "elements";
		advice.fix = result_printf(
			result,
			"Pad %s to a whole line each, in a type with %s; or have each thread "
			"work on a local copy and store it once.",
			elements_in_words(file), alignment(file));
	} else if (!second->written && !second->stored) {
		advice.pattern = "read-mostly";
		advice.fix = result_printf(
			result,
			"Group what is mostly read, such as %s, away from what is written: "
			"give %s a line of its own with %s.",
			second->name, declared(file, first), alignment(file));
	} else {
		advice.pattern = "written";
		advice.fix = result_printf(
			result, "Give %s and %s a line each: declare both with %s.",
			declared(file, first < second ? first : second),
			declared(file, first < second ? second : first), alignment(file));
	}
	advice.fix = result_printf(result, "%s%s", advice.fix, allocation_remark(file));
	advice.summary = summarise_false(file);
	return advice;
}

/* As the two ends of a queue are. */
static bool is_exchange(const struct use *a, const struct use *b)
{
	return b && a->one_writer && b->one_writer && !a->lock && !b->lock &&
	       a->party->touch->thread != b->party->touch->thread;
}

static struct advice advise_exchange(const struct case_file *file)
{
	const struct use *low = min_of(file->first, file->second);
	const struct use *high = max_of(file->first, file->second);

	return (struct advice){
		"exchange",
		result_printf(file->result,
			      "%s read what the other writes, in one cache line: %s; and %s.",
			      who(file), in_words(file, low), in_words(file, high)),
		result_printf(file->result,
			      "Padding alone will not help. Have each thread keep a copy of the "
			      "other's value, and read it again only when it must; then give %s "
			      "and %s a line each with %s.",
			      declared(file, low), declared(file, high), alignment(file)),
	};
}

static struct advice advise_true(const struct case_file *file)
{
	const struct use *use = file->first;
	struct advice advice = { "shared-lock",
				 result_printf(file->result, "%s contend for the same data: %s.",
					       who(file), in_words(file, use)),
				 "take it less often, or split it into several locks" };

	if (use->party->counts_references) {
		advice.pattern = "shared-data";
		advice.fix =
			"pass the pointer by reference, since each copy of it writes the count";
	} else if (!use->lock) {
		advice.pattern = "shared-data";
		advice.fix = use->one_writer ? "publish it less often, or have its readers keep a "
					       "copy and look less often" :
					       "keep a copy for each thread and combine them when "
					       "needed, or write in batches";
	}
	advice.fix =
		result_printf(file->result, "Padding will not help, since they all need %s: %s.%s",
			      declared(file, use), advice.fix, straddle_remark(file, use));
	return advice;
}

struct advice advise_on_line(const struct lines_seen *seen, const struct contended_line *line,
			     const struct parties *parties, struct result *result)
{
	struct case_file file = { seen, result };

	open_case(&file, parties);
	if (!file.use_count)
		return (struct advice){ 0 };
	if (line->kind == SHARING_TRUE)
		return is_exchange(file.first, file.second) ? advise_exchange(&file) :
							      advise_true(&file);
	if (file.second)
		return advise_false(&file);
	/* Different bytes of something that has one name. */
	return (struct advice){
		"written",
		result_printf(result, "%s fight over one cache line for different parts of %s.",
			      who(&file), in_words(&file, file.first)),
		result_printf(result, "Keep the parts that different threads use %u bytes apart.",
			      seen->size),
	};
}

struct advice advise_on_scatter(const struct lines_seen *seen, const struct contended_line *line,
				const struct parties *parties, size_t count, struct result *result)
{
	const struct party *party = parties_busiest(parties);
	bool is_false = line->kind == SHARING_FALSE;

	return (struct advice){
		"scattered",
		result_printf(
			result,
			"Threads contend a little on each of %s lines%s%s, for %s data, in %s.",
			figure_count((double)count).text, party->object.name ? " of " : "",
			party->object.name ?: "", is_false ? "different" : "the same",
			place_in_words(result, &party->place)),
		is_false ?
			result_printf(result,
				      "Their elements are interleaved. Give each thread one "
				      "contiguous block that starts at a multiple of %u bytes, or "
				      "an array of its own.",
				      seen->size) :
			"Padding will not help. Divide the data among the threads, or give each "
			"its own copy and merge the copies at the end.",
	};
}
