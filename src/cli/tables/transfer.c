#include "cli/tables/transfer.h"

#include "base/error.h"
#include "base/figure.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "event/tables/sources.h"
#include "net/tables/fetch.h"
#include "net/tables/pack.h"

static struct progress progress;

static void show_progress(const char *name, uint64_t bytes, uint64_t total, bool finished)
{
	if (finished) {
		struct screen screen = screen_open(stderr);

		screen_cell(&screen, STYLE_PLAIN, FIT_RIGHT, 10, figure_bytes((double)bytes).text);
		screen_space(&screen, 2);
		screen_rest(&screen, STYLE_PLAIN, FIT_PATH, name);
		screen_end_line(&screen);
	} else if (progress_due(&progress)) {
		progress_show(&progress, "Fetching: %s%s%s", figure_bytes((double)bytes).text,
			      total ? " of " : "", total ? figure_bytes((double)total).text : "");
	}
}

static void say_done(const char *verb, size_t files, const char *place)
{
	struct screen screen = screen_open(stderr);

	screen_printf(&screen, STYLE_PLAIN, "%s %zu files in %s", verb, files, place);
	screen_end_line(&screen);
}

static int pack(const char *cpu_id, const char *path, struct tacho_error *err)
{
	auto_call(arena_free) struct arena arena = { 0 };
	auto_vec struct names names = { 0 };
	const char *cache = sources_cache(&arena);
	int status = cache ? tables_select_files(cache, cpu_id, &arena, &names, err) : 0;

	if (status == 0 && !names.len) {
		status = error_set(err, ENOENT, "the cache has no tables for %s",
				   cpu_id ?: "any CPU");
		error_remedy(err, "get them first: tacho tables fetch %s%s",
			     cpu_id ? "--cpu-id " : "--all", cpu_id ?: "");
	}
	status = status ?: pack_write(cache, &names, path, err);
	if (status == 0)
		say_done("Packed", names.len, path);
	return status;
}

static int bring_in(bool fetch, const char *cpu_id, char *const *places, struct tacho_error *err)
{
	auto_stage struct stage stage;
	int status = stage_open(&stage, err);

	progress = progress_open();
	for (char *const *place = places; status == 0 && *place; place++)
		status = fetch ? fetch_tables(&stage, *place, cpu_id, show_progress, err) :
				 pack_read(&stage, *place, *place, err);
	progress_clear(&progress);

	int files = status ?: stage_commit(&stage, cpu_id, err);

	if (files == 0)
		return error_set(err, ENOENT, "found no tables for %s in %s", cpu_id ?: "any CPU",
				 places[1] ? "those sources" : places[0]);
	if (files > 0)
		say_done("Installed", (size_t)files, stage.cache);
	return min_of(files, 0);
}

int transfer_run(int argc, char **argv)
{
	static char *const upstreams[] = { INTEL_UPSTREAM, LINUX_UPSTREAM, NULL };
	bool fetch = argc > 2 && text_equal(argv[1], "fetch");
	struct tacho_error err;
	int status;

	if (!fetch &&
	    (argc < 4 || !(text_equal(argv[1], "pack") || text_equal(argv[1], "install")))) {
		error_describe(&err, EINVAL, "this program is a part of 'tacho tables'");
		return fail_usage(&err);
	}

	const char *cpu_id = text_equal(argv[2], TRANSFER_ALL_CPUS) ? NULL : argv[2];

	if (text_equal(argv[1], "pack"))
		status = pack(cpu_id, argv[3], &err);
	else
		status = bring_in(fetch, cpu_id, argv[3] ? argv + 3 : upstreams, &err);
	return status < 0 ? fail(&err) : EXIT_SUCCESS;
}
