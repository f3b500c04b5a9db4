/* Where and how `tacho stat` reports. */
#include <time.h>

#include "analysis/counts/counts.h"
#include "cli/stat/stat.h"
#include "render/text/views.h"

static bool is_perfs(const struct format *format)
{
	return format == &format_perf_separated || format == &format_perf_json;
}

int stat_report_open(struct stat_report *report, const struct stat_arguments *arguments,
		     struct tacho_error *err)
{
	struct output_options options = arguments->output;
	const char *separator = arguments->separator;

	if (separator || arguments->json_lines)
		options.format = separator ? &format_perf_separated : &format_perf_json;
	report->options.separator = separator && text_equal(separator, "\\t") ? "\t" : separator;

	/* perf's scripts look for its layouts on standard error, with a command or without. */
	int status = output_open(
		&report->output, &options,
		arguments->target.command || (is_perfs(options.format) && !arguments->input), err);

	if (arguments->log)
		report->output.stream = arguments->log;
	if (status == 0 && arguments->append && report->output.path && !report->output.created) {
		fseek(report->output.stream, 0, SEEK_END);
		report->output.begun = true;
	}
	return status;
}

bool stat_report_streams(const struct stat_report *report)
{
	return report->output.format == &format_text || is_perfs(report->output.format);
}

int stat_report_write(struct stat_report *report, const struct result *result,
		      struct tacho_error *err)
{
	struct output *output = &report->output;
	time_t now = time(NULL);
	char date[32];

	/* perf starts a file so, which also keeps the runs of --append apart. */
	if (is_perfs(output->format) && output->path && !report->options.continued)
		fprintf(output->stream, "# started on %s\n", ctime_r(&now, date));

	int status = output_write(output, result, &report->options, err);

	report->options.continued = true;
	/* Its layouts have no place for notes, which must not reach a script that reads them. */
	if (status == 0 && is_perfs(output->format) &&
	    (output->stream != stderr || isatty(STDERR_FILENO))) {
		struct screen screen = screen_open(stderr);

		section_notes(&screen, result);
	}
	return status;
}

void stat_report_close(struct stat_report *report)
{
	output_close(&report->output);
}

int stat_add_tallies(const struct stat_arguments *arguments, const struct tallies *tallies,
		     struct result *result, struct result *notes, struct tacho_error *err)
{
	int status = 0;

	result_table(result, "counters");
	result_table(result, "metrics");
	vec_for_each(tally, tallies) {
		counts_report(tally, result);
		status =
			status ?: metric_set_report(&arguments->metrics, tally, result, notes, err);
	}
	if (arguments->only_metrics && result_table(result, "counters"))
		result_table(result, "counters")->rows.len = 0;
	counts_note_gaps(tallies, notes);
	return status;
}
