#include "analysis/profile/filter.h"

#include <ctype.h>
#include <math.h>

#include "base/clock.h"
#include "base/error.h"

#define WHOLE 1000000 /* millionths */

/* A comma between brackets is part of a name, as in map<int, int>::find. */
static size_t name_length(const char *text)
{
	size_t length = 0;
	int depth = 0;

	for (; text[length] && (text[length] != ',' || depth > 0); length++)
		depth +=
			(strchr("<(", text[length]) != NULL) - (strchr(">)", text[length]) != NULL);
	return text[length] || depth == 0 ? length : strcspn(text, ",");
}

int filter_parse_names(struct intern *names, const char *text, struct tacho_error *err)
{
	if (!text[strspn(text, ", ")])
		return error_set(err, EINVAL, "no name is given");
	/* It may also be one name with a comma in it. */
	if (!intern_string(names, text))
		return error_no_memory(err);
	while (*(text += strspn(text, ", "))) {
		size_t length = name_length(text), kept = length;

		while (text[kept - 1] == ' ')
			kept--;
		if (intern_bytes(names, text, kept) < 0)
			return error_no_memory(err);
		text += length;
	}
	return 0;
}

/* Digit by digit, since a double cannot hold the nanoseconds of a long uptime. */
static bool take_seconds(const char **text, uint64_t *ns)
{
	uint64_t seconds = 0, fraction = 0;

	if (!isdigit((unsigned char)**text) && **text != '.')
		return true;
	for (; isdigit((unsigned char)**text); ++*text)
		if ((seconds = seconds * 10 + (uint64_t)(**text - '0')) >= UINT64_MAX / NS_PER_S)
			return false;
	*text += **text == '.';
	for (uint64_t unit = NS_PER_S / 10; isdigit((unsigned char)**text); ++*text, unit /= 10)
		fraction += unit * (uint64_t)(**text - '0');
	*ns = seconds * NS_PER_S + fraction;
	return true;
}

static bool take_seconds_range(const char **text, struct time_range *range)
{
	*range = (struct time_range){ 0, UINT64_MAX };
	if (!take_seconds(text, &range->start))
		return false;
	*text += **text == ',';
	return take_seconds(text, &range->end) && (**text == ' ' || !**text);
}

static double take_percent(const char **text)
{
	char *end;
	double percent = strtod(*text, &end);

	if (end == *text || *end != '%')
		return NAN;
	*text = end + 1;
	return percent;
}

static bool take_percent_range(const char **text, struct time_range *range)
{
	double start = 0, end = take_percent(text);

	if (**text == '-') {
		++*text;
		start = end;
		end = take_percent(text);
	} else if (**text == '/') {
		char *after;
		double slice = (double)strtol(*text + 1, &after, 10);

		*text = after;
		start = end * (slice - 1);
		end *= slice;
	}
	if (!(start >= 0 && start <= end && end <= 100) || !strchr(", ", **text))
		return false;
	*range = (struct time_range){ llround(start * WHOLE / 100), llround(end * WHOLE / 100),
				      true };
	*text += **text == ',';
	return true;
}

int filter_parse_times(struct time_ranges *times, const char *text, struct tacho_error *err)
{
	bool relative = strchr(text, '%');
	const char *rest = text + strspn(text, " ");
	struct time_range range;

	do {
		if (!*rest ||
		    !(relative ? take_percent_range : take_seconds_range)(&rest, &range) ||
		    range.start > range.end) {
			error_describe(err, EINVAL, "'%s' is not a range of time", text);
			error_remedy(err,
				     "write START,STOP in the seconds that 'tacho script' shows, "
				     "or 20%%-50%%, or 10%%/2");
			return -EINVAL;
		}
		if (vec_push(times, range) < 0)
			return error_no_memory(err);
	} while (*(rest += strspn(rest, " ")));
	return 0;
}

bool filter_needs_span(const struct filter *filter)
{
	vec_for_each(range, &filter->times)
		if (range->relative)
			return true;
	return false;
}

void filter_place_times(struct filter *filter, uint64_t first, uint64_t last)
{
	unsigned __int128 span = last - first;

	/* Neighbouring slices share no sample. */
	vec_for_each(range, &filter->times)
		if (range->relative)
			*range = (struct time_range){
				first + (uint64_t)(span * range->start / WHOLE),
				first + (uint64_t)(span * range->end / WHOLE) -
					(range->end < WHOLE),
			};
}

static bool among(const struct intern *names, const char *name)
{
	return !names->items.len || (name && intern_find(names, name, strlen(name)) >= 0);
}

static bool among_ids(const struct ids *ids, int id)
{
	return !ids->len || ids_contain(ids, id);
}

bool filter_passes_event(const struct filter *filter, const char *name)
{
	const char *modifiers = strrchr(name, ':');

	return among(&filter->events, name) ||
	       (modifiers && intern_find(&filter->events, name, (size_t)(modifiers - name)) >= 0);
}

bool filter_passes_moment(const struct filter *filter, const struct record *record)
{
	bool in_time = !filter->times.len;

	vec_for_each(range, &filter->times)
		in_time |= record->time >= range->start && record->time <= range->end;
	return in_time && among_ids(&filter->cpus, (int)record->cpu);
}

bool filter_passes_thread(const struct filter *filter, const struct thread *thread)
{
	return among_ids(&filter->pids, thread->pid) && among_ids(&filter->tids, thread->tid) &&
	       among(&filter->comms, thread->name);
}

bool filter_passes_frame(const struct filter *filter, const struct frame *frame)
{
	if (!among(&filter->dsos, module_name(frame->module)) &&
	    !(frame->module && among(&filter->dsos, frame->module->path)))
		return false;
	if (!filter->symbols.items.len)
		return true;

	struct function *function = frame_function(frame);

	return function &&
	       (among(&filter->symbols, function_name(frame->module->binary, function)) ||
		among(&filter->symbols, function->linkage));
}

void filter_free(struct filter *filter)
{
	vec_free(&filter->times);
	vec_free(&filter->cpus);
	vec_free(&filter->pids);
	vec_free(&filter->tids);
	intern_free(&filter->events);
	intern_free(&filter->comms);
	intern_free(&filter->dsos);
	intern_free(&filter->symbols);
}
