#include "cli/input.h"

#include <string.h>

#include "base/error.h"
#include "base/figure.h"
#include "base/file.h"
#include "cli/command.h"
#include "result/json.h"

#define RESULT_LIMIT ((size_t)256 << 20)

static bool starts_like_result(int fd)
{
	char start[64] = "";

	if (pread(fd, start, sizeof(start) - 1, 0) < 0)
		return false;
	return start[strspn(start, "\xef\xbb\xbf \t\r\n")] == '{';
}

int input_read_result(const char *path, struct result **result, struct tacho_error *err)
{
	auto_close int fd = file_open_regular(path);
	auto_free char *text = NULL;

	if (fd == -EINVAL || (fd >= 0 && !starts_like_result(fd)))
		return 0;

	ssize_t length = fd < 0 ? fd : file_read_all(fd, RESULT_LIMIT, &text);

	if (length == -EFBIG)
		return error_set(err, EFBIG, "%s is larger than a result may be (%s)", path,
				 figure_bytes(RESULT_LIMIT).text);
	if (length < 0)
		return error_system(err, (int)-length, "cannot read %s", path);

	int status = result_parse_json(text, result, err);

	if (status < 0)
		error_context(err, "%s", path);
	return status < 0 ? status : 1;
}

int input_read_counts(const char *path, const char *command, struct perf_stat *stat,
		      struct result **result, struct tacho_error *err)
{
	auto_free char *text = NULL;
	int status = perf_stat_load(path, &text, err);

	if (status < 0)
		return status;

	bool stored = perf_stat_is_result(text);

	status = stored ? result_parse_json(text, result, err) : perf_stat_parse(text, stat, err);
	if (status < 0) {
		error_context(err, "%s", path);
		return status;
	}
	if (stored)
		return 1;
	*result = result_new(command);
	return *result ? 0 : error_no_memory(err);
}

int input_show_result(const struct result *result, const struct output_options *output_options,
		      const struct render_options *options)
{
	auto_output struct output output = { 0 };
	struct tacho_error err;

	if (output_open(&output, output_options, false, &err) < 0 ||
	    output_write(&output, result, options, &err) < 0)
		return fail(&err);
	return EXIT_SUCCESS;
}
