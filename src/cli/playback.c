#include "cli/playback.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/error.h"
#include "base/nearest.h"
#include "cli/command.h"
#include "cli/input.h"

#define AT(member) offsetof(struct playback_options, member)

static int option_percentage(void *field, const char *text, struct tacho_error *err)
{
	*(bool *)field = text_equal(text, "relative");
	if (!*(bool *)field && !text_equal(text, "absolute"))
		return error_set(err, EINVAL, "'%s' is neither relative nor absolute", text);
	return 0;
}

const struct option_spec input_option_specs[] = {
	{ "input", 'i', "FILE", option_text, AT(path),
	  "the recording (default perf.data); - is standard input" },
	{ NULL },
};

const struct option_spec symbol_option_specs[] = {
	{ "symfs", 0, "DIRECTORY", option_text, AT(symbols.symfs),
	  "look for the recorded machine's files under DIRECTORY" },
	{ "kallsyms", 0, "FILE", option_text, AT(symbols.kallsyms),
	  "a copy of the recorded machine's /proc/kallsyms" },
	{ "debuginfod", 0, NULL, option_flag, AT(symbols.debuginfod),
	  "fetch missing symbols from the servers in DEBUGINFOD_URLS" },
	{ "force", 'f', NULL, option_flag, AT(ignored) },
	{ NULL },
};

const struct option_spec filter_option_specs[] = {
	{ "event", 'e', "EVENTS", option_texts, AT(events), "only these events" },
	{ "time", 0, "RANGES", option_texts, AT(times),
	  "only this time: START,STOP in seconds, 20%-50%, or 10%/2" },
	{ "cpu", 'C', "CPUS", option_ids, AT(cpus), "only these CPUs" },
	{ "pid", 'p', "PIDS", option_ids, AT(pids), "only these processes" },
	{ "tid", 't', "TIDS", option_ids, AT(tids), "only these threads" },
	{ "comms", 'c', "NAMES", option_texts, AT(comms), "only threads with these names" },
	{ "dsos", 'd', "NAMES", option_texts, AT(dsos), "only these programs and libraries" },
	{ "symbols", 'S', "NAMES", option_texts, AT(symbol_names), "only these functions" },
	{ "percentage", 0, "KIND", option_percentage, AT(relative),
	  "absolute (the default), or relative to what the last five leave" },
	{ NULL },
};

static int parse_names(struct intern *names, const struct option_texts *texts, const char *option,
		       struct tacho_error *err)
{
	vec_for_each(text, texts) {
		if (filter_parse_names(names, *text, err) < 0) {
			error_context(err, "%s", option);
			return -EINVAL;
		}
	}
	return 0;
}

static int copy_ids(struct ids *to, const struct ids *from, struct tacho_error *err)
{
	vec_for_each(id, from)
		if (vec_push(to, *id) < 0)
			return error_no_memory(err);
	return 0;
}

static int check_symbol_options(const struct symbols_options *options, struct tacho_error *err)
{
	struct stat about;

	if (options->symfs && stat(options->symfs, &about) < 0)
		return error_errno(err, "--symfs: %s", options->symfs);
	if (options->symfs && !S_ISDIR(about.st_mode))
		return error_system(err, ENOTDIR, "--symfs: %s", options->symfs);
	if (options->kallsyms && access(options->kallsyms, R_OK) < 0)
		return error_errno(err, "--kallsyms: %s", options->kallsyms);
	return 0;
}

int playback_prepare(struct playback *playback, const struct playback_options *options,
		     struct tacho_error *err)
{
	struct filter *filter = &playback->filter;

	playback->path = options->path ?: "perf.data";
	playback->symbols = options->symbols;
	filter->relative = options->relative;
	vec_for_each(text, &options->times) {
		if (filter_parse_times(&filter->times, *text, err) < 0) {
			error_context(err, "--time");
			return -EINVAL;
		}
	}
	if (parse_names(&filter->events, &options->events, "--event", err) < 0 ||
	    parse_names(&filter->comms, &options->comms, "--comms", err) < 0 ||
	    parse_names(&filter->dsos, &options->dsos, "--dsos", err) < 0 ||
	    parse_names(&filter->symbols, &options->symbol_names, "--symbols", err) < 0 ||
	    copy_ids(&filter->cpus, &options->cpus, err) < 0 ||
	    copy_ids(&filter->pids, &options->pids, err) < 0 ||
	    copy_ids(&filter->tids, &options->tids, err) < 0)
		return -EINVAL;
	return check_symbol_options(&options->symbols, err);
}

int playback_read_result(const struct playback *playback, struct result **result,
			 struct tacho_error *err)
{
	if (text_equal(playback->path, "-") || access(playback->path, F_OK) < 0)
		return 0;
	return input_read_result(playback->path, result, err);
}

bool playback_filters_samples(const struct playback_options *options)
{
	return options->times.len || options->comms.len || options->dsos.len ||
	       options->symbol_names.len || options->cpus.len || options->pids.len ||
	       options->tids.len;
}

int playback_refuse_word(const char *word)
{
	struct tacho_error err;

	error_describe(&err, EINVAL, "unexpected argument '%s'", word);
	error_remedy(&err, "name the recording with -i");
	return fail_usage(&err);
}

int playback_refuse_result(const struct playback *playback)
{
	struct tacho_error err;

	error_describe(&err, EINVAL, "%s is a result, which cannot be sorted or filtered anew",
		       playback->path);
	error_remedy(&err, "give the recording that it was made from");
	return fail_usage(&err);
}

int playback_check_output(const struct playback *playback, const char *path,
			  struct tacho_error *err)
{
	if (output_replaces(path, playback->path))
		return error_set(err, EINVAL, "cannot write %s: it is the input", path);
	return 0;
}

bool playback_has(const struct playback *playback, uint64_t fields)
{
	vec_for_each(event, &reader_recording(playback->reader)->events)
		if ((event->attr.sample_type & fields) == fields)
			return true;
	return false;
}

bool playback_has_callers(const struct playback *playback)
{
	vec_for_each(event, &reader_recording(playback->reader)->events)
		if (resolver_has_callers(&event->attr))
			return true;
	return false;
}

static int widen_span(void *context, const struct record *record, struct tacho_error *err)
{
	struct time_range *span = context;

	if (record->kind == RECORD_SAMPLE) {
		span->start = min_of(span->start, record->time);
		span->end = max_of(span->end, record->time);
	}
	return 0;
}

static int place_times(struct playback *playback, struct tacho_error *err)
{
	auto_release(reader_free) struct reader *reader = NULL;
	struct time_range span = { UINT64_MAX, 0 };

	if (!playback->symbols.recording)
		return error_set(err, ESPIPE, "--time: a percentage needs a file, not a pipe");

	int status =
		reader_open(playback->path, &reader, err) ?:
			reader_play(reader, (struct record_sink){ widen_span, &span }, NULL, err);

	filter_place_times(&playback->filter, min_of(span.start, span.end), span.end);
	return status;
}

static int check_events(const struct playback *playback, struct tacho_error *err)
{
	if (!playback->filter.events.items.len)
		return 0;

	struct nearest nearest = { .typed = playback->filter.events.items.at[0].bytes };

	vec_for_each(event, &reader_recording(playback->reader)->events) {
		if (filter_passes_event(&playback->filter, event->name))
			return 0;
		nearest_offer(&nearest, event->name);
	}
	error_describe(err, ENOENT, "%s has no event '%s'", playback->path, nearest.typed);
	nearest_remedy(&nearest, "", "'tacho report' without -e shows every event", err);
	return -ENOENT;
}

/* A host's name changes with each container, and its kernel with each update, but not both. */
static void judge_origin(const struct recording *recording, struct symbols_options *options)
{
	const char *host = recording->host, *release = recording->kernel_release;
	struct utsname here = { 0 };

	uname(&here);

	bool same_host = host && text_equal(host, here.nodename);
	bool same_release = release && text_equal(release, here.release);

	options->foreign = host && release && !same_host && !same_release;
	options->doubtful = !same_host || !same_release;
}

int playback_open(struct playback *playback, struct tacho_error *err)
{
	struct stat about;
	int status = reader_open(playback->path, &playback->reader, err);

	if (status == -ENOENT && text_equal(playback->path, "perf.data"))
		error_remedy(err,
			     "make one with 'tacho record -- COMMAND', or name another with -i");
	if (status < 0)
		return status;
	if (!text_equal(playback->path, "-") && stat(playback->path, &about) == 0 &&
	    S_ISREG(about.st_mode))
		playback->symbols.recording = playback->path;
	judge_origin(reader_recording(playback->reader), &playback->symbols);
	if (playback->filter.cpus.len && !playback_has(playback, PERF_SAMPLE_CPU)) {
		error_describe(err, ENODATA, "--cpu: the samples of %s name no CPU",
			       playback->path);
		error_remedy(err, "record with -a, -C or --sample-cpu");
		return -ENODATA;
	}
	if (playback->filter.times.len && !playback_has(playback, PERF_SAMPLE_TIME))
		return error_set(err, ENODATA, "--time: the samples of %s have no time",
				 playback->path);
	status = check_events(playback, err);
	return status == 0 && filter_needs_span(&playback->filter) ? place_times(playback, err) :
								     status;
}

int playback_profile(struct playback *playback, const struct profile_options *options,
		     struct result *result, struct tacho_error *err)
{
	struct profile_options all = *options;

	all.filter = &playback->filter;
	all.symbols = playback->symbols;
	playback->profile = profile_new(reader_recording(playback->reader), &all);
	if (!playback->profile)
		return error_no_memory(err);
	return reader_play(playback->reader, profile_sink(playback->profile), result, err);
}

void playback_close(struct playback *playback)
{
	if (playback->profile)
		profile_free(playback->profile);
	if (playback->reader)
		reader_free(playback->reader);
	filter_free(&playback->filter);
	*playback = (struct playback){ 0 };
}
