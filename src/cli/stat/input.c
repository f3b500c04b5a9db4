/* `tacho stat -i`: counts that were taken earlier, or elsewhere. */
#include "base/error.h"
#include "capture/perf_stat.h"
#include "cli/command.h"
#include "cli/stat/stat.h"
#include "result/json.h"

static int read_perfs(const char *text, struct result **result, struct tacho_error *err)
{
	auto_perf_stat struct perf_stat stat = { 0 };
	int status = perf_stat_parse(text, &stat, err);

	if (status < 0)
		return status;
	*result = result_new("stat");
	if (!*result)
		return error_no_memory(err);
	stat_add_tallies(&stat.tallies, *result, *result);
	perf_stat_describe(&stat, *result);
	return 0;
}

static int read_input(const char *path, struct result **result, struct tacho_error *err)
{
	auto_free char *text = NULL;
	int status = perf_stat_load(path, &text, err);

	if (status < 0)
		return status;
	status = perf_stat_is_result(text) ? result_parse_json(text, result, err) :
					     read_perfs(text, result, err);
	if (status < 0)
		error_context(err, "%s", path);
	return status;
}

int stat_input(const struct stat_arguments *arguments)
{
	auto_stat_report struct stat_report report = { 0 };
	auto_result struct result *result = NULL;
	struct tacho_error err;

	if (read_input(arguments->input, &result, &err) < 0 ||
	    stat_report_open(&report, arguments, &err) < 0 ||
	    stat_report_write(&report, result, &err) < 0)
		return fail(&err);
	return EXIT_SUCCESS;
}
