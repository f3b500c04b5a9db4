#include "analysis/memory/misses/misses.h"
#include "analysis/memory/numa/numa.h"
#include "analysis/memory/sharing/sharing.h"
#include "analysis/memory/stored.h"
#include "base/error.h"
#include "base/figure.h"
#include "stream/spe/trace.h"

#define USUAL_LINE_SIZE 64

/* With more of the time than this unexplained, a note says why. */
#define MOST_UNSEEN_PERCENT 20

struct memory {
	struct study study;
	struct spe_trace trace;
	struct resolver resolver;
	struct lines_seen lines;
	struct misses misses;
	struct numa numa;
};

static bool asks(const struct memory *memory, enum memory_question question)
{
	return memory->study.options.questions & question;
}

static int take_access(void *context, const struct access *access)
{
	struct memory *memory = context;
	int status = asks(memory, MEMORY_SHARING) ? lines_seen_take(&memory->lines, access) : 0;

	if (status == 0 && asks(memory, MEMORY_MISSES))
		status = misses_take(&memory->misses, access);
	if (status == 0 && asks(memory, MEMORY_NUMA))
		status = numa_take(&memory->numa, access);
	return status;
}

static uint32_t choose_line_size(const struct study *study)
{
	uint64_t size = study->options.line_size ?: study->nodes.line_size;

	return size >= sizeof(uint64_t) && size <= MEMORY_LINE_SIZE_LIMIT && !(size & (size - 1)) ?
		       (uint32_t)size :
		       USUAL_LINE_SIZE;
}

struct memory *memory_new(const struct recording *recording, const struct memory_options *options)
{
	auto_memory struct memory *memory = calloc(1, sizeof(*memory));

	if (!memory)
		return NULL;

	struct study *study = &memory->study;

	study->options = *options;
	study->source = (struct access_source){ recording, { take_access, memory }, options->live };
	memory->resolver.sink = access_source_sink(&study->source);
	memory->resolver.modules = (struct modules){ recording, options->symbols, options->live };
	memory->trace = (struct spe_trace){ recording, resolver_sink(&memory->resolver) };
	memory->misses.study = memory->numa.study = memory->lines.study = study;
	if (options->live)
		memory->numa.placement.page_size = (uint64_t)sysconf(_SC_PAGESIZE);
	if ((options->live ? nodes_read(&study->nodes) :
			     stored_read(recording, &study->nodes, &memory->numa.placement)) < 0)
		return NULL;
	memory->lines.size = choose_line_size(study);
	if (options->brief && study->nodes.all.len < 2)
		study->options.questions &= ~MEMORY_NUMA;
	if (options->brief && access_source_origin(&study->source) <= ORIGIN_DECODED)
		study->options.questions &= ~MEMORY_MISSES;
	return take_pointer(memory);
}

void memory_free(struct memory *memory)
{
	numa_free(&memory->numa);
	misses_free(&memory->misses);
	lines_seen_free(&memory->lines);
	spe_trace_free(&memory->trace);
	resolver_free(&memory->resolver);
	study_free(&memory->study);
	free(memory);
}

struct record_sink memory_sink(struct memory *memory)
{
	return spe_trace_sink(&memory->trace);
}

int memory_poll(struct memory *memory, struct tacho_error *err)
{
	return numa_place_waiting(&memory->numa) < 0 ? error_no_memory(err) : 0;
}

uint64_t memory_traced(const struct memory *memory)
{
	return memory->trace.operations;
}

bool memory_has_source(struct memory *memory)
{
	return access_source_origin(&memory->study.source) != ORIGIN_NONE;
}

static void describe_time(const struct time_samples *time, struct row *row, struct result *result,
			  bool with_notes)
{
	struct row *unseen = row_child(row, "without_address");

	row_set_count(unseen, "kernel", time->in_kernel);
	row_set_count(unseen, "no_code", time->no_code);
	row_set_count(unseen, "no_access", time->stalls[STALL_NO_ACCESS]);
	row_set_count(unseen, "branch_target", time->stalls[STALL_TARGET]);
	row_set_count(unseen, "overwritten_register", time->stalls[STALL_OVERWRITTEN]);
	row_set_count(unseen, "vector_or_segment", time->stalls[STALL_OPAQUE]);

	double no_code = percent_of((double)time->no_code, (double)time->all);
	double no_address =
		percent_of((double)(time->stalls[STALL_TARGET] + time->stalls[STALL_OVERWRITTEN] +
				    time->stalls[STALL_OPAQUE]),
			   (double)time->all);

	if (with_notes && no_code > MOST_UNSEEN_PERCENT)
		result_note(result,
			    result_printf(result, "%s of the samples could not be decoded.",
					  figure_percent(no_code).text),
			    "Their code was generated at run time, or its file cannot be read.",
			    "Precise hardware (SPE, PEBS or IBS) needs no code.");
	if (with_notes && no_address > MOST_UNSEEN_PERCENT)
		result_note(result,
			    result_printf(result, "%s of the samples have no data address.",
					  figure_percent(no_address).text),
			    "Their instruction overwrote its own pointer, used a vector index or "
			    "thread-local storage, or came before a branch target.",
			    "Precise hardware (SPE, PEBS or IBS) reports every address.");
}

static void describe_source(const struct study *study, struct result *result)
{
	static const char *const names[] = { NULL, "decoded", "pebs", "ibs", "spe" };
	const struct access_source *source = &study->source;
	struct row *row = row_child(result_top(result), "memory");
	bool precise = access_source_is_precise(source);

	row_set_text(row, "source", names[source->origin]);
	row_set_text(row, "weight", precise ? "accesses" : "time");
	row_set_count(row, "samples", precise ? source->accesses : source->time.all);
	row_set_count(row, "accesses", source->accesses);
	if (!precise)
		describe_time(&source->time, row, result, !study->options.brief);
}

static int take_the_rest(struct memory *memory, struct tacho_error *err)
{
	return spe_trace_flush(&memory->trace, err) ?: memory_poll(memory, err);
}

int memory_report(struct memory *memory, struct result *result, struct tacho_error *err)
{
	struct study *study = &memory->study;
	struct table *findings = result_table(result, "findings");
	size_t earlier = table_length(findings);
	int status = take_the_rest(memory, err);

	if (status < 0 || !memory_has_source(memory))
		return status;
	describe_source(study, result);
	if ((asks(memory, MEMORY_SHARING) && sharing_report(&memory->lines, result) < 0) ||
	    (asks(memory, MEMORY_MISSES) && misses_report(&memory->misses, result) < 0) ||
	    (asks(memory, MEMORY_NUMA) && numa_report(&memory->numa, result) < 0))
		return error_no_memory(err);
	table_sort_descending(findings, earlier, "percent");
	spe_trace_describe(&memory->trace, result);
	if (!study->options.brief)
		study_add_notes(study, result);
	return 0;
}

int memory_store(struct memory *memory, struct recording *recording, struct tacho_error *err)
{
	int status = take_the_rest(memory, err);

	if (status == 0 &&
	    stored_write(recording, &memory->study.nodes, &memory->numa.placement) < 0)
		return error_no_memory(err);
	return status;
}
