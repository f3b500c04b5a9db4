/* What `tacho stat` counts inside a program: its own regions, and the functions of --function. */
#include "analysis/counts/regions.h"
#include "cli/stat/stat.h"

/* The lists of -e as one, or NULL if there is none. The caller frees it. */
static char *join_events(const struct option_texts *lists)
{
	char *text = NULL;
	size_t size;
	FILE *stream = lists->len ? open_memstream(&text, &size) : NULL;

	if (!stream)
		return NULL;
	vec_for_each(list, lists)
		fprintf(stream, "%s%s", list == lists->at ? "" : ",", *list);
	fclose(stream);
	return text;
}

void stat_inside_prepare(struct stat_inside *inside, const struct stat_arguments *arguments)
{
	auto_free char *events = join_events(&arguments->events);

	/* Only the last of repeated runs is shown; and perf's layouts have no place for regions. */
	regions_free(&inside->regions);
	if (arguments->target.command && !arguments->separator && !arguments->json_lines)
		regions_expect(&inside->regions, events);
}

int stat_inside_open(struct stat_inside *inside, const struct stat_arguments *arguments,
		     struct target *target, struct tacho_error *err)
{
	auto_free char *events = join_events(&arguments->events);
	const struct option_texts *names = &arguments->functions;

	if (!names->len)
		return 0;
	return functions_open(target, names->at, names->len, events, &inside->functions, err);
}

int stat_inside_report(struct stat_inside *inside, struct result *result, struct tacho_error *err)
{
	int status = inside->functions ? functions_report(inside->functions, result, err) : 0;

	regions_collect(&inside->regions, result);
	regions_summarize(result);
	return status;
}

void stat_inside_close(struct stat_inside *inside)
{
	regions_free(&inside->regions);
	if (inside->functions)
		functions_free(take_pointer(inside->functions));
}
