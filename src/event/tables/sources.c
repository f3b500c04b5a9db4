#include "event/tables/sources.h"

#include <fnmatch.h>
#include <pwd.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/text.h"
#include "event/tables/cpu_id.h"
#include "event/tables/mapfile.h"

#define CACHE_FOLDER "tacho/tables"
#define PMU_TOOLS_FOLDER "pmu-events"

struct search {
	const char *cpu_id;
	struct arena *arena;
	struct table_sources *sources;
	struct tacho_error *err;
	bool saw_tables; /* of any CPU */
};

const char *format_name(enum table_format format)
{
	static const char *const names[] = { "intel", "linux", "built-in" };

	return names[format];
}

enum table_part part_of_type(const char *type)
{
	static const struct {
		const char *pattern;
		enum table_part part;
	} types[] = {
		{ "core", PART_CORE },
		{ "hybridcore", PART_CORE },
		{ "metrics", PART_METRICS },
		{ "uncore", PART_UNCORE },
		{ "offcore", PART_MATRIX },
		{ "uncore*experimental", PART_EXPERIMENTAL },
		{ "retire*latency", PART_LATENCY },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (fnmatch(types[i].pattern, type, 0) == 0)
			return types[i].part;
	return 0;
}

static const char *role_of(const char *intel_role)
{
	if (!intel_role || !*intel_role)
		return NULL;
	if (text_equal(intel_role, "Core"))
		return "cpu_core";
	return text_equal(intel_role, "Atom") ? "cpu_atom" : "cpu_lowpower";
}

static bool exists(const char *path)
{
	return path && access(path, F_OK) == 0;
}

/* A source begins with its first file, so that none is empty. */
static int add_file(struct search *s, enum table_format format, const char *root,
		    struct table_file file)
{
	struct table_source *last = s->sources->len ? &s->sources->at[s->sources->len - 1] : NULL;

	if (!last || last->root != root)
		last = vec_extend(s->sources, 1);
	if (!last || !file.path || vec_push(&last->files, file) < 0)
		return error_no_memory(s->err);
	last->format = format;
	last->root = root;
	return 0;
}

static int add_intel_rows(struct search *s, const char *root, const struct map_rows *rows)
{
	int status = 0;

	vec_for_each(row, rows) {
		if (status < 0 || !cpu_id_matches(row->pattern, s->cpu_id))
			continue;

		struct table_file file = { arena_printf(s->arena, "%s/%s", root, row->path),
					   part_of_type(row->type), role_of(row->role),
					   row->version };

		if (file.part && exists(file.path))
			status = add_file(s, FORMAT_INTEL, root, file);
	}
	return status;
}

static int is_json(const struct dirent *entry)
{
	return fnmatch("*.json", entry->d_name, FNM_PERIOD) == 0;
}

/* Calls @add for each JSON file in @directory, in order. A missing directory has none. */
static int each_json(struct search *s, const char *root, const char *directory,
		     int (*add)(struct search *, const char *root, struct table_file),
		     struct table_file file)
{
	struct dirent **entries = NULL;
	int count = directory ? scandir(directory, &entries, is_json, versionsort) : 0, status = 0;

	if (count < 0 && errno != ENOENT && errno != ENOTDIR)
		return error_errno(s->err, "cannot read %s", directory);
	for (int i = 0; i < count; i++) {
		file.path = arena_printf(s->arena, "%s/%s", directory, entries[i]->d_name);
		if (status == 0)
			status = file.path ? add(s, root, file) : error_no_memory(s->err);
		free(entries[i]);
	}
	free(entries);
	return status;
}

static int add_linux_file(struct search *s, const char *root, struct table_file file)
{
	const char *name = text_basename(file.path);

	if (text_equal(name, "metricgroups.json") || text_equal(name, "counter.json"))
		return 0;
	if (!file.part && text_after(name, "uncore"))
		file.part = PART_UNCORE;
	if (!file.part)
		file.part = fnmatch("*metrics.json", name, 0) == 0 ? PART_METRICS : PART_CORE;
	return add_file(s, FORMAT_LINUX, root, file);
}

static int add_linux_rows(struct search *s, const char *root, const struct map_rows *rows)
{
	size_t before = s->sources->len;

	vec_for_each(row, rows) {
		if (!cpu_id_matches(row->pattern, s->cpu_id))
			continue;

		int status =
			each_json(s, root, arena_printf(s->arena, "%s/%s", root, row->path),
				  add_linux_file, (struct table_file){ .version = row->version });

		if (status < 0 || s->sources->len == before)
			return status;
		return each_json(s, root, root, add_linux_file,
				 (struct table_file){ .part = PART_STANDARD });
	}
	return 0;
}

/* Linux's map files name directories, and Intel's name files. */
static int add_mapped(struct search *s, const char *root)
{
	const char *path = root ? arena_printf(s->arena, "%s/" MAPFILE_NAME, root) : NULL;
	auto_vec struct map_rows rows = { 0 };

	if (!exists(path))
		return path ? 0 : error_no_memory(s->err);
	s->saw_tables = true;

	int status = mapfile_read(path, s->arena, &rows, s->err);

	if (status < 0 || !rows.len)
		return status;
	if (fnmatch("*.json", rows.at[rows.len - 1].path, 0) == 0)
		return add_intel_rows(s, root, &rows);
	return add_linux_rows(s, root, &rows);
}

/* pmu-tools names its files "CPU-TYPE.json" or "CPU-TYPE-ROLE.json". */
static int add_pmu_tools_file(struct search *s, const char *root, struct table_file file)
{
	char name[NAME_MAX + 1], *dash;

	text_copy(name, sizeof(name), text_basename(file.path));
	name[strlen(name) - strlen(".json")] = '\0';
	for (int i = 0; i < 2 && !file.part && (dash = strrchr(name, '-')); i++) {
		*dash = '\0';
		file.part = part_of_type(dash + 1);
		if (!file.part)
			file.role = role_of(dash + 1);
	}
	s->saw_tables |= file.part != 0;
	if (!file.part || !cpu_id_matches(name, s->cpu_id))
		return 0;
	return add_file(s, FORMAT_INTEL, root, file);
}

static int add_pmu_tools(struct search *s, const char *root)
{
	return each_json(s, root, root, add_pmu_tools_file, (struct table_file){ 0 });
}

static int add_tree(struct search *s, const char *directory)
{
	static const char *const linux_roots[] = { "", "arch/", LINUX_FOLDER "/arch/",
						   "tools/perf/pmu-events/arch/" };
	int status = add_mapped(s, directory) ?:
			     add_mapped(s, arena_printf(s->arena, "%s/" INTEL_FOLDER, directory));

	for (size_t i = 0; status == 0 && i < ARRAY_SIZE(linux_roots); i++) {
		const char *above = arena_printf(s->arena, "%s/%s", directory, linux_roots[i]);
		const char *own = cpu_id_is_arm(s->cpu_id) ? "arm64" : "x86";
		const char *other = cpu_id_is_arm(s->cpu_id) ? "x86" : "arm64";

		if (!above)
			return error_no_memory(s->err);
		s->saw_tables |= exists(arena_printf(s->arena, "%s%s/" MAPFILE_NAME, above, other));
		status = add_mapped(s, arena_printf(s->arena, "%s%s", above, own));
	}
	return status;
}

static int add_given_tree(struct search *s, const char *directory)
{
	auto_closedir DIR *readable = opendir(directory);

	if (!readable)
		return error_errno(s->err, "cannot read the tables in %s", directory);

	int status = add_tree(s, directory);

	if (status == 0 && !s->sources->len)
		status = add_pmu_tools(s, directory);
	if (status < 0 || s->saw_tables)
		return status;
	error_describe(s->err, EINVAL, "%s holds no tables: it has no " MAPFILE_NAME, directory);
	error_remedy(s->err, "name a copy of Intel's perfmon, or Linux's tools/perf/pmu-events");
	return -EINVAL;
}

static const char *variable(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? value : NULL;
}

const char *sources_cpu_override(void)
{
	const char *map = variable("EVENTMAP");
	char id[CPU_ID_SIZE];

	return map && !exists(map) && cpu_id_normalise(map, id, NULL) == 0 ? map : NULL;
}

static const char *home_cache(struct arena *arena)
{
	return variable("HOME") ? arena_printf(arena, "%s/.cache", variable("HOME")) : NULL;
}

const char *sources_cache(struct arena *arena)
{
	const char *base = variable("XDG_CACHE_DIR") ?: variable("XDG_CACHE_HOME");

	base = base ?: home_cache(arena);
	return base ? arena_printf(arena, "%s/" CACHE_FOLDER, base) : NULL;
}

/* Tables are fetched without privilege, and then often used with it. */
static const char *sudo_cache(struct arena *arena)
{
	const char *name = variable("SUDO_USER");
	struct passwd entry, *user = NULL;
	char strings[1024];

	if (name && geteuid() == 0)
		getpwnam_r(name, &entry, strings, sizeof(strings), &user);
	return user ? arena_printf(arena, "%s/.cache", user->pw_dir) : NULL;
}

/* The first cache that has anything for this CPU. */
static int add_caches(struct search *s)
{
	const char *bases[] = { variable("XDG_CACHE_DIR"), variable("XDG_CACHE_HOME") };
	size_t before = s->sources->len;
	int status = 0;

	if (!bases[0] && !bases[1]) {
		bases[0] = home_cache(s->arena);
		bases[1] = sudo_cache(s->arena);
	}
	for (size_t i = 0; status == 0 && s->sources->len == before && i < ARRAY_SIZE(bases); i++) {
		if (!bases[i])
			continue;

		const char *own = arena_printf(s->arena, "%s/" CACHE_FOLDER, bases[i]);
		const char *theirs = arena_printf(s->arena, "%s/" PMU_TOOLS_FOLDER, bases[i]);

		if (exists(own))
			status = add_tree(s, own);
		if (status == 0 && exists(theirs))
			status = add_pmu_tools(s, theirs);
	}
	return status;
}

/* Each of pmu-tools' variables names one file. */
static int add_variables(struct search *s)
{
	static const char root[] = "the environment";
	static const struct {
		const char *name;
		enum table_part part;
	} variables[] = {
		{ "EVENTMAP", PART_CORE },
		{ "OFFCORE", PART_MATRIX },
		{ "UNCORE", PART_UNCORE },
	};
	int status = 0;

	for (size_t i = 0; status == 0 && i < ARRAY_SIZE(variables); i++) {
		const char *path = variable(variables[i].name);
		char id[CPU_ID_SIZE];

		if (exists(path))
			status = add_file(s, FORMAT_INTEL, root,
					  (struct table_file){ path, variables[i].part });
		else if (path && cpu_id_normalise(path, id, NULL) < 0)
			status = error_set(s->err, EINVAL, "%s is '%s', which is no file or CPU id",
					   variables[i].name, path);
	}
	vec_for_each(source, s->sources)
		source->overrides = true;
	return status;
}

int sources_find(const char *cpu_id, const char *directory, struct arena *arena,
		 struct table_sources *sources, struct tacho_error *err)
{
	struct search s = { cpu_id, arena, sources, err };

	directory = directory ?: variable("TACHO_TABLES");
	if (!directory)
		return add_variables(&s) ?: add_caches(&s);
	directory = arena_string(arena, directory);
	return directory ? add_given_tree(&s, directory) : error_no_memory(err);
}

int sources_find_in(const char *cpu_id, const char *directory, struct arena *arena,
		    struct table_sources *sources, struct tacho_error *err)
{
	return add_tree(&(struct search){ cpu_id, arena, sources, err }, directory);
}

void sources_free(struct table_sources *sources)
{
	vec_for_each(source, sources)
		vec_free(&source->files);
	vec_free(sources);
}
