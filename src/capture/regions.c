#include "capture/regions.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/destination.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "result/json.h"

#define REPORT_LIMIT ((size_t)1 << 30)

static void remove_directory(void *directory)
{
	destination_remove_tree(directory);
}

/* Its name is chosen first, so that there is no moment at which a kill would leave it behind. */
static bool make_directory(struct regions *regions, const char *parent)
{
	auto_free char *real = realpath(parent, NULL);
	auto_free char *path = NULL;

	if (!real ||
	    asprintf(&path, "%s/tacho-regions-%d-%" PRIx64, real, getpid(), clock_now_ns()) < 0)
		return false;
	regions->janitor = janitor_hire(remove_directory, path);
	if (mkdir(path, 0700) == 0)
		regions->directory = take_pointer(path);
	else
		janitor_dismiss(&regions->janitor);
	return regions->directory;
}

void regions_expect(struct regions *regions, const char *events)
{
	/* On a disk, making and removing it takes a twentieth of the time of a short run. */
	if (!make_directory(regions, getenv("TMPDIR") ?: "/dev/shm") &&
	    !make_directory(regions, "/tmp"))
		return;
	regions->fd = open(regions->directory, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	setenv("TACHO_COLLECT", regions->directory, 1);
	if (events)
		setenv("TACHO_EVENTS", events, 1);
}

static void copy_fields(const struct row *from, struct row *to)
{
	for (const struct field *field = from->fields; field; field = field->next) {
		if (field->type == FIELD_TEXT)
			row_set_text(to, field->key, field->text);
		else if (field->type == FIELD_INTEGER)
			row_set_integer(to, field->key, field->integer);
		else if (field->type == FIELD_COUNT)
			row_set_count(to, field->key, field->count);
		else
			row_set_real(to, field->key, row_number(from, field->key));
	}
}

/* The events that the whole program lacks are lacking in its regions for the same reason. */
static bool is_known(const struct row *note, const struct result *result)
{
	return text_after(row_text(note, "summary") ?: "", "Not counted:") &&
	       table_find_row(result_find_table(result, "notes"), "cause",
			      row_text(note, "cause") ?: "");
}

int regions_read(int fd, struct result *result, struct tacho_error *err)
{
	auto_result struct result *report = NULL;
	auto_free char *text = NULL;
	ssize_t length = file_read_all(fd, REPORT_LIMIT, &text);

	if (length < 0)
		return error_system(err, (int)-length, "cannot read the counts");

	int status = result_parse_json(text, &report, err);

	if (status < 0)
		return status;

	const struct table *counters = result_find_table(report, "counters");
	const struct table *notes = result_find_table(report, "notes");
	const struct row *row;

	for (size_t i = 0; (row = table_row(counters, i)); i++)
		if (row_text(row, "region"))
			copy_fields(row, table_add_row(result_table(result, "counters")));
	for (size_t i = 0; (row = table_row(notes, i)); i++)
		if (!is_known(row, result))
			result_note(result, row_text(row, "summary") ?: "", row_text(row, "cause"),
				    row_text(row, "remedy"));
	return 0;
}

static int is_report(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static void read_report(int directory, const char *name, struct result *result)
{
	auto_close int fd = file_open_stored(directory, name, O_NOFOLLOW);
	struct tacho_error err;
	struct stat file;

	if (fd >= 0 && fstat(fd, &file) == 0 && file.st_size == 0)
		result_note(
			result, "The regions of a process are missing.",
			"they are written at exit(), and it was killed, called exec or _exit(), "
			"or still runs",
			"let it end by itself, or call tacho_regions_write()");
	else if ((fd < 0 ? error_system(&err, -fd, "cannot open its report") :
			   regions_read(fd, result, &err)) < 0)
		result_note(result, "The regions of a process are missing.", err.message,
			    "let it end before the command does, and leave room in $TMPDIR or "
			    "/dev/shm");
}

void regions_collect(const struct regions *regions, struct result *result)
{
	if (!regions->directory)
		return;

	auto_free struct dirent **entries = NULL;
	int count = scandirat(regions->fd, ".", &entries, is_report, versionsort);

	for (int i = 0; i < count; i++) {
		read_report(regions->fd, entries[i]->d_name, result);
		unlinkat(regions->fd, entries[i]->d_name, 0);
		free(entries[i]);
	}
}

void regions_free(struct regions *regions)
{
	if (!regions->directory)
		return;
	close(regions->fd);
	destination_remove_tree(regions->directory);
	janitor_dismiss(&regions->janitor);
	free(take_pointer(regions->directory));
}
