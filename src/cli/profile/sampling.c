#include "cli/profile/sampling.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"

#define DEFAULT_FREQUENCY 4000
#define STACK_FREQUENCY 999
#define LARGEST_RING (1 << 30)
#define SMALLEST_STACK_RING (128 << 10)
#define CPI_EVENTS "{cycles,instructions,cache-misses,branch-misses}:S"

struct choice {
	const char *name; /* NULL ends a list */
	uint64_t value;
};

/* Takes the word before the next comma off *@text, and adds its value to *@value. */
static int take_choice(const struct choice *choices, const char **text, uint64_t *value,
		       struct tacho_error *err)
{
	size_t length = strcspn(*text, ",");
	char names[256] = "";

	for (const struct choice *choice = choices; choice->name; choice++) {
		if (strlen(choice->name) == length &&
		    strncasecmp(*text, choice->name, length) == 0) {
			*text += length + ((*text)[length] == ',');
			*value |= choice->value;
			return 0;
		}
		snprintf(names + strlen(names), sizeof(names) - strlen(names), " %s", choice->name);
	}
	error_describe(err, EINVAL, "'%.*s' is not known", (int)length, *text);
	error_remedy(err, "choose from:%s", names);
	return -EINVAL;
}

static int option_call_graph(void *field, const char *text, struct tacho_error *err)
{
	static const struct choice modes[] = {
		{ "unwind", CALL_GRAPH_UNWIND },
		{ "fp", CALL_GRAPH_FRAME_POINTERS },
		{ "dwarf", CALL_GRAPH_DWARF },
		{ "lbr", CALL_GRAPH_LBR },
		{ NULL },
	};
	struct capture_request *request = field;
	uint64_t mode = 0, limit = 0;

	if (take_choice(modes, &text, &mode, err) < 0 ||
	    (*text && option_positive(&limit, text, err) < 0))
		return -EINVAL;
	if (limit && mode == CALL_GRAPH_LBR)
		return error_set(err, EINVAL, "lbr takes no size");
	if (limit > CAPTURE_STACK_LIMIT)
		return error_set(err, ERANGE, "the size can be %d at most", CAPTURE_STACK_LIMIT);
	if (mode != CALL_GRAPH_FRAME_POINTERS)
		limit += -limit % sizeof(uint64_t);
	request->call_graph = (enum call_graph)mode;
	request->stack_limit = (uint32_t)limit;
	return 0;
}

static int option_stacks(void *field, const char *text, struct tacho_error *err)
{
	struct capture_request *request = field;

	request->call_graph = request->call_graph ?: CALL_GRAPH_UNWIND;
	return 0;
}

static int option_branches(void *field, const char *text, struct tacho_error *err)
{
	static const struct choice filters[] = {
		{ "any", PERF_SAMPLE_BRANCH_ANY },
		{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
		{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
		{ "call", PERF_SAMPLE_BRANCH_CALL },
		{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
		{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
		{ "cond", PERF_SAMPLE_BRANCH_COND },
		{ "save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE },
		{ "u", PERF_SAMPLE_BRANCH_USER },
		{ "k", PERF_SAMPLE_BRANCH_KERNEL },
		{ NULL },
	};
	uint64_t *branches = field;

	for (text = text ?: ""; *text;)
		if (take_choice(filters, &text, branches, err) < 0)
			return -EINVAL;
	if (!(*branches & ~(uint64_t)(PERF_SAMPLE_BRANCH_PLM_ALL | PERF_SAMPLE_BRANCH_TYPE_SAVE)))
		*branches |= PERF_SAMPLE_BRANCH_ANY;
	return 0;
}

static int option_data(void *field, const char *text, struct tacho_error *err)
{
	struct capture_request *request = field;

	request->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	request->data_maps = true;
	return 0;
}

static int option_weight(void *field, const char *text, struct tacho_error *err)
{
	*(uint64_t *)field |= PERF_SAMPLE_WEIGHT;
	return 0;
}

static int option_cpu(void *field, const char *text, struct tacho_error *err)
{
	*(uint64_t *)field |= PERF_SAMPLE_CPU;
	return 0;
}

static int option_frequency(void *field, const char *text, struct tacho_error *err)
{
	if (strcasecmp(text, "max") != 0)
		return option_positive(field, text, err);
	*(uint64_t *)field = CAPTURE_MAX_FREQUENCY;
	return 0;
}

/* As perf reads it: pages, or bytes with a unit; either is rounded up to a power of two. */
static int option_ring_size(void *field, const char *text, struct tacho_error *err)
{
	static const char units[] = "BKMG";
	char *end;
	double number = (double)strtoull(text, &end, 10);
	const char *unit = *end && !end[1] ? strchr(units, toupper((unsigned char)*end)) : NULL;
	size_t *size = field;

	if (!isdigit((unsigned char)*text) || number == 0 || (*end && !unit))
		return error_set(err, EINVAL,
				 "'%s' is neither a number of pages nor a size such as 16M", text);
	*size = (size_t)getpagesize();
	number *= (double)(unit ? (size_t)1 << 10 * (unit - units) : *size);
	if (number > LARGEST_RING)
		return error_set(err, ERANGE, "the size can be 1G at most");
	while ((double)*size < number)
		*size *= 2;
	return 0;
}

/* The one clock that other programs' times can be compared with, by perf's names for it. */
static int option_clock(void *field, const char *text, struct tacho_error *err)
{
	static const char *const names[] = { "mono", "monotonic", "CLOCK_MONOTONIC", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcasecmp(text, names[i]) == 0)
			return option_flag(field, NULL, err);
	return error_set(err, EINVAL, "'%s' is not a clock that tacho takes; write mono", text);
}

#define AT(member) offsetof(struct sampling_options, member)

const struct option_spec sampling_option_specs[] = {
	{ "event", 'e', "EVENTS", option_texts, AT(events),
	  "sample these events in place of CPU time; 'tacho list' names them" },
	{ "freq", 'F', "HZ", option_frequency, AT(each.frequency),
	  "samples a second (4000, and 999 with stacks), or max" },
	{ "tables", 0, "DIR", option_text, AT(each.tables),
	  "find the names of events in the vendors' tables in DIR" },
	{ "count", 'c', "N", option_positive, AT(each.period), "take a sample every N events" },
	{ "mmap-pages", 'm', "SIZE", option_ring_size, AT(each.ring_size),
	  "of each CPU's buffer for samples: pages, or a size such as 16M" },
	{ NULL },
};

const struct option_spec stack_option_specs[] = {
	{ "stacks", 'g', NULL, option_stacks, AT(each),
	  "take call stacks, with or without frame pointers" },
	{ "call-graph", 0, "MODE[,SIZE]", option_call_graph, AT(each),
	  "how: unwind (as -g does), fp, dwarf or lbr" },
	{ NULL },
};

const struct option_spec detail_option_specs[] = {
	{ "off-cpu", 0, NULL, option_flag, AT(each.off_cpu),
	  "also sample where threads wait, and on what; implies -g" },
	{ "cpi", 0, NULL, option_flag, AT(cpi),
	  "count instructions and misses between samples, for CPI by function and line" },
	{ "data", 'd', NULL, option_data, AT(each), "take data addresses and their sources" },
	{ "weight", 'W', NULL, option_weight, AT(each.sample_type), "take latencies" },
	{ "branch-any", 'b', NULL, option_branches, AT(each.branches), "take the latest branches" },
	{ "branch-filter", 'j', "KINDS", option_branches, AT(each.branches),
	  "only these, such as any_call,u" },
	{ "sample-cpu", 0, NULL, option_cpu, AT(each.sample_type), "take each sample's CPU" },
	{ "clockid", 'k', "CLOCK", option_clock, AT(each.monotonic),
	  "mono: take times from CLOCK_MONOTONIC, to match a log or a JIT's dump" },
	{ "no-inherit", 'i', NULL, option_flag, AT(each.no_inherit),
	  "leave out new threads and child processes" },
	{ NULL },
};

static int check_conflicts(const struct sampling_options *options, struct tacho_error *err)
{
	const struct capture_request *request = &options->each;

	if (request->frequency && request->period)
		return error_set(err, EINVAL, "-F and -c cannot be combined: each sets the rate");
	if (request->period > INT64_MAX)
		return error_set(err, ERANGE, "-c must be below 2^63");
	if (request->branches && request->call_graph == CALL_GRAPH_LBR)
		return error_set(err, EINVAL, "-b and -j cannot be combined with --call-graph lbr");
	if (!options->cpi || !options->events.len)
		return 0;
	error_describe(err, EINVAL, "--cpi cannot be combined with -e");
	error_remedy(err, "name a group of your own: -e '{cycles,instructions}:S'");
	return -EINVAL;
}

int sampling_requests(const struct sampling_options *options, struct capture_requests *requests,
		      struct tacho_error *err)
{
	struct capture_request request = options->each;
	int status = check_conflicts(options, err);

	if (status < 0)
		return status;
	if (request.off_cpu)
		option_stacks(&request, NULL, err);
	if (request.ring_size && request.ring_size < SMALLEST_STACK_RING &&
	    (request.call_graph == CALL_GRAPH_UNWIND || request.call_graph == CALL_GRAPH_DWARF))
		return error_set(err, EINVAL, "-m must be 128K or more to hold copies of stacks");
	if (!request.frequency && !request.period) {
		request.frequency = request.call_graph ? STACK_FREQUENCY : DEFAULT_FREQUENCY;
		request.default_rate = true;
	}
	request.rate_options = request.ring_option = true;
	request.optional_members = options->cpi;
	request.events = options->cpi ? CPI_EVENTS : NULL;
	for (size_t i = 0; i < max_of(options->events.len, (size_t)1); i++) {
		request.events = options->events.len ? options->events.at[i] : request.events;
		if (vec_push(requests, request) < 0)
			return error_no_memory(err);
	}
	return 0;
}
