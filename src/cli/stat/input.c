/* `tacho stat -i`: counts that were taken earlier, or elsewhere. */
#include "cli/input.h"
#include "analysis/counts/regions.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/stat/stat.h"

static int read_input(const struct stat_arguments *arguments, struct result **result,
		      struct tacho_error *err)
{
	const char *path = arguments->input;
	auto_perf_stat struct perf_stat stat = { 0 };
	int stored = input_read_counts(path, "stat", &stat, result, err);

	if (stored < 0)
		return stored;
	if (stored && arguments->metric_names.len)
		return error_set(err, EINVAL,
				 "-M needs the output of perf stat, and %s is a finished result",
				 path);

	int status = stored ? 0 : stat_add_tallies(arguments, &stat.tallies, *result, *result, err);

	perf_stat_describe(&stat, *result);
	if (status < 0)
		error_context(err, "%s", path);
	else
		regions_summarize(*result);
	return status;
}

int stat_input(const struct stat_arguments *arguments)
{
	auto_stat_report struct stat_report report = { 0 };
	auto_result struct result *result = NULL;
	struct tacho_error err;

	if (read_input(arguments, &result, &err) < 0 ||
	    stat_report_open(&report, arguments, &err) < 0 ||
	    stat_report_write(&report, result, &err) < 0)
		return fail(&err);
	return EXIT_SUCCESS;
}
