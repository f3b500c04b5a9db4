/* `tacho stat -i`: counts that were taken earlier, or elsewhere. */
#include "analysis/counts/regions.h"
#include "base/error.h"
#include "capture/perf_stat.h"
#include "cli/command.h"
#include "cli/stat/stat.h"
#include "result/json.h"

static int read_perfs(const struct stat_arguments *arguments, const char *text,
		      struct result **result, struct tacho_error *err)
{
	auto_perf_stat struct perf_stat stat = { 0 };
	int status = perf_stat_parse(text, &stat, err);

	if (status < 0)
		return status;
	*result = result_new("stat");
	if (!*result)
		return error_no_memory(err);
	status = stat_add_tallies(arguments, &stat.tallies, *result, *result, err);
	perf_stat_describe(&stat, *result);
	return status;
}

static int read_input(const struct stat_arguments *arguments, struct result **result,
		      struct tacho_error *err)
{
	const char *path = arguments->input;
	auto_free char *text = NULL;
	int status = perf_stat_load(path, &text, err);

	if (status < 0)
		return status;
	if (perf_stat_is_result(text) && arguments->metric_names.len)
		return error_set(err, EINVAL,
				 "-M needs the output of perf stat, and %s is a finished result",
				 path);
	status = perf_stat_is_result(text) ? result_parse_json(text, result, err) :
					     read_perfs(arguments, text, result, err);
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
