#include "event/tables/mapfile.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ROLE_COLUMN 6

int table_text_read(const char *path, char **text, struct tacho_error *err)
{
	auto_close int fd = file_open_regular(path);
	ssize_t length = fd < 0 ? fd : file_read_all(fd, TABLE_SIZE_LIMIT, text);

	if (length == -EFBIG)
		return error_set(err, EFBIG, "%s is larger than %d MiB", path,
				 TABLE_SIZE_LIMIT >> 20);
	if (length < 0)
		return error_system(err, -length, "cannot read %s", path);

	const char *start = text_after(*text, BYTE_ORDER_MARK);

	if (start)
		memmove(*text, start, strlen(start) + 1);
	return 0;
}

bool path_stays_inside(const char *path)
{
	if (*path == '/' || !*path)
		return false;
	for (const char *part = path; *part; part += strcspn(part, "/"), part += *part == '/')
		if (text_equal(part, "..") || text_after(part, "../"))
			return false;
	return true;
}

static const char *trimmed(char *field)
{
	char *end = field + strlen(field);

	while (end > field && strchr(" \t\r\"", end[-1]))
		*--end = '\0';
	return field + strspn(field, " \t\"");
}

static int parse_row(char *line, struct map_rows *rows, struct tacho_error *err)
{
	const char *fields[ROLE_COLUMN + 1];

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = line ? trimmed(strsep(&line, ",")) : "";

	struct map_row row = { fields[0], fields[1], fields[2] + (*fields[2] == '/'), fields[3],
			       fields[ROLE_COLUMN] };

	if (!*row.pattern || *row.pattern == '#' || text_equal(row.pattern, "Family-model"))
		return 0;
	if (!*row.type)
		return error_set(err, EBADMSG,
				 "expected a CPU, a version, a file and a type, "
				 "with commas between");
	if (!path_stays_inside(row.path))
		return error_set(err, EBADMSG, "field Filename: '%s' is outside the tables",
				 fields[2]);
	return vec_push(rows, row) < 0 ? error_no_memory(err) : 0;
}

int mapfile_parse(char *text, struct map_rows *rows, struct tacho_error *err)
{
	const char *line_end = strchr(text, '\n') ? "\n" : "\r";

	for (size_t number = 1; text; number++) {
		int status = parse_row(strsep(&text, line_end), rows, err);

		if (status < 0) {
			error_context(err, "line %zu", number);
			return status;
		}
	}
	return 0;
}

int mapfile_read(const char *path, struct arena *arena, struct map_rows *rows,
		 struct tacho_error *err)
{
	auto_free char *text = NULL;
	int status = table_text_read(path, &text, err);

	if (status < 0)
		return status;

	char *kept = arena_string(arena, text);

	status = kept ? mapfile_parse(kept, rows, err) : error_no_memory(err);
	if (status < 0)
		error_context(err, "%s", path);
	return status;
}
