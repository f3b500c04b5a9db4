/* `tacho stat -i`: counts that were taken earlier, or elsewhere. */
#include "cli/input.h"

#include "base/error.h"
#include "cli/command.h"
#include "cli/stat/stat.h"

int stat_input(const struct stat_arguments *arguments)
{
	auto_stat_report struct stat_report report = { 0 };
	auto_result struct result *result = NULL;
	struct tacho_error err;
	int status = input_read_result(arguments->input, &result, &err);

	if (status == 0)
		error_describe(&err, EINVAL, "%s is not one of tacho's JSON results",
			       arguments->input);
	if (status <= 0 || stat_report_open(&report, arguments, &err) < 0 ||
	    stat_report_write(&report, result, &err) < 0)
		return fail(&err);
	return EXIT_SUCCESS;
}
