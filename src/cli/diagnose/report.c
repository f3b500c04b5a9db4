/* Stored diagnoses in, and the report out. */
#include "analysis/diagnose/baseline.h"
#include "base/error.h"
#include "cli/diagnose/arguments.h"
#include "cli/input.h"

int diagnose_read(const char *path, struct result **result, struct tacho_error *err)
{
	int status = input_read_result(path, result, err);

	if (status != 0)
		return min_of(status, 0);
	error_describe(err, EINVAL, "%s is not one of tacho's JSON results", path);
	error_remedy(err, "'tacho report -i' reads recordings, and 'tacho stat -i' counts");
	return -EINVAL;
}

int diagnose_report_prepare(struct diagnose_report *report, struct tacho_error *err)
{
	const char *path = report->arguments->baseline;

	if (!path)
		return 0;
	return diagnose_read(path, &report->baseline, err) ?:
		       baseline_check(report->baseline, path, err);
}

int diagnose_report_open(struct diagnose_report *report, struct tacho_error *err)
{
	const struct diagnose_arguments *arguments = report->arguments;
	const char *path = arguments->output.path;
	struct output_options saved = { &format_json, arguments->save };
	int status =
		output_open(&report->shown, &arguments->output, arguments->target.command, err);

	if (status == 0 && output_replaces(path, saved.path))
		return error_set(err, EINVAL, "--save and -o name the same file");
	if (status == 0 && report->shown.format != &format_json &&
	    (output_replaces(path, arguments->baseline) || output_replaces(path, arguments->input)))
		return error_set(err, EINVAL, "cannot write %s: it is a result that was to be read",
				 path);
	return status == 0 && saved.path ? output_open(&report->saved, &saved, false, err) : status;
}

int diagnose_report_write(struct diagnose_report *report, struct result *result,
			  struct tacho_error *err)
{
	const struct diagnose_arguments *arguments = report->arguments;
	struct render_options options = { .rows = arguments->rows };

	if (report->baseline)
		baseline_compare(report->baseline, arguments->baseline, result);

	/* One that cannot be written must not cost the other. */
	int saved = arguments->save ? output_write(&report->saved, result, NULL, err) : 0;

	return output_write(&report->shown, result, &options, err) ?: saved;
}

void diagnose_report_close(struct diagnose_report *report)
{
	output_close(&report->shown);
	output_close(&report->saved);
	if (report->baseline)
		result_free(report->baseline);
}
