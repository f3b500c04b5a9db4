/* What the commands that read a recording share. */
#pragma once

#include "analysis/profile/profile.h"
#include "cli/options.h"
#include "stream/reader.h"

struct playback_options {
	const char *path; /* NULL for perf.data */
	struct symbols_options symbols;
	struct option_texts times, events, comms, dsos, symbol_names;
	struct ids cpus, pids, tids;
	bool relative;
	bool ignored;
};

/* All three fill a struct playback_options: -i; --symfs and the like; --comms and the like. */
extern const struct option_spec input_option_specs[];
extern const struct option_spec symbol_option_specs[];
extern const struct option_spec filter_option_specs[];

/* All zeroes is closed. */
struct playback {
	const char *path;
	struct symbols_options symbols;
	struct filter filter;
	struct reader *reader;
	struct profile *profile;
};

/* Sets the path, the symbols' options and the filter. A failure is a usage error. */
int playback_prepare(struct playback *playback, const struct playback_options *options,
		     struct tacho_error *err);

/* As input_read_result(), for a path that may also be standard input or a missing perf.data. */
int playback_read_result(const struct playback *playback, struct result **result,
			 struct tacho_error *err);

/* Whether a filter other than --event is set: such a one needs samples, not a stored result. */
bool playback_filters_samples(const struct playback_options *options);

/* Says that a stored result has been summed up already, and gives the exit status. */
int playback_refuse_result(const struct playback *playback);

/* The same for a word after the options, which is likely to be a recording. */
int playback_refuse_word(const char *word);

/* Refuses an output, which may be NULL, that would overwrite the input. */
int playback_check_output(const struct playback *playback, const char *path,
			  struct tacho_error *err);

/* Opens the reader, and checks that the recording has what the filter asks about. */
int playback_open(struct playback *playback, struct tacho_error *err);

/*
 * Runs the records into a new profile, with the playback's filter and symbols in place of those of
 * @options, and describes the recording in @result.
 */
int playback_profile(struct playback *playback, const struct profile_options *options,
		     struct result *result, struct tacho_error *err);

/* Whether any event's samples carry all of the PERF_SAMPLE_* @fields. */
bool playback_has(const struct playback *playback, uint64_t fields);
bool playback_has_callers(const struct playback *playback);

void playback_close(struct playback *playback);
#define auto_playback auto_call(playback_close)
