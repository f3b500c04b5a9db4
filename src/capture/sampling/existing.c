#include "capture/sampling/existing.h"

#include <limits.h>
#include <sys/mman.h>

#include "host/files.h"
#include "host/task.h"
#include "symbol/elf/build_id.h"

struct describer {
	const struct perf_event_attr *attr;
	struct encoder *out;
	bool data_maps;
};

static void add_kernel_map(const struct describer *describer, struct record_map map)
{
	struct record record = { RECORD_MAP, .misc = PERF_RECORD_MISC_KERNEL, .task = { -1, 0 },
				 .map = map };

	encode_record(describer->out, describer->attr, &record);
}

/* What follows @count fields and the spaces after them. */
static char *skip_fields(char *text, int count)
{
	while (count-- > 0) {
		text += strcspn(text, " ");
		text += strspn(text, " ");
	}
	return text;
}

/*
 * The address of the kernel's first symbol of code, which is near the top of the slow, long list;
 * 0 if it is hidden. x86-64 lists both names, but arm64 may list only the second.
 */
static uint64_t kernel_start(const char **map_name)
{
	static const char *const names[] = { RECORDED_KERNEL "_text", RECORDED_KERNEL "_stext" };
	auto_close int fd = host_open(HOST_PROC, "kallsyms");
	auto_fclose FILE *list = fd < 0 ? NULL : fdopen(fd, "r");
	char line[1024];

	*map_name = names[0];
	if (!list)
		return 0;
	take_fd(&fd);
	while (fgets(line, sizeof(line), list)) {
		line[strcspn(line, "\n")] = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			if (text_equal(skip_fields(line, 2), names[i] + strlen(RECORDED_KERNEL))) {
				*map_name = names[i];
				return strtoull(line, NULL, 16);
			}
		}
	}
	return 0;
}

/* Adds the modules, and lowers *@end to the first of them that lies above @start. */
static void add_modules(const struct describer *describer, uint64_t start, uint64_t *end)
{
	auto_free char *text = NULL;

	if (host_read_all(&text, HOST_PROC, "modules") < 0)
		return;
	/* name size users dependants state address */
	for (char *rest = text, *line; (line = strtok_r(rest, "\n", &rest));) {
		char name[NAME_MAX];
		struct record_map map = {
			.start = strtoull(skip_fields(line, 5), NULL, 16),
			.size = strtoull(skip_fields(line, 1), NULL, 10),
			.path = name,
		};

		snprintf(name, sizeof(name), "[%.*s]", (int)strcspn(line, " "), line);
		if (map.start > start)
			*end = min_of(*end, map.start);
		if (map.start)
			add_kernel_map(describer, map);
	}
}

static void add_kernel(const struct describer *describer)
{
	auto_call(encoder_free) struct encoder modules = { 0 };
	const char *name;
	uint64_t start = kernel_start(&name);
	uint64_t end = UINT64_MAX;

	add_modules(&(struct describer){ describer->attr, &modules }, start, &end);
	add_kernel_map(describer, (struct record_map){ start, end - start, start, name });
	encode_bytes(describer->out, modules.bytes.at, modules.bytes.len);
	describer->out->failed |= modules.failed;
}

static void add_names(const struct describer *describer, pid_t pid, const struct ids *tids)
{
	vec_for_each(tid, tids) {
		char name[TASK_NAME_SIZE + 1];
		struct record record = { .kind = RECORD_NAME, .task = { pid, *tid }, .name = name };

		if (host_read(name, sizeof(name), HOST_TASKS, "%d/task/%d/comm", pid, *tid) < 0)
			continue;
		name[TASK_NAME_SIZE - 1] = '\0';
		encode_record(describer->out, describer->attr, &record);
	}
}

bool existing_next_map(char **text, bool with_data, struct record *record,
		       struct map_origin *origin)
{
	/* start-end permissions offset major:minor inode path */
	for (char *line, *next; (line = strtok_r(*text, "\n", text));) {
		const char *permissions = skip_fields(line, 1), *path = skip_fields(line, 5);
		uint64_t start = strtoull(line, &next, 16);

		if (*next != '-' || strcspn(permissions, " ") != 4 || strlen(path) >= PATH_MAX ||
		    (permissions[2] != 'x' && !with_data))
			continue;
		record->misc = PERF_RECORD_MISC_USER |
			       (permissions[2] == 'x' ? 0 : PERF_RECORD_MISC_MMAP_DATA);
		record->map = (struct record_map){
			.start = start,
			.size = strtoull(next + 1, NULL, 16) - start,
			.offset = strtoull(skip_fields(line, 2), NULL, 16),
			.path = *path ? path : "//anon",
		};
		*origin = (struct map_origin){
			.major = (uint32_t)strtoul(skip_fields(line, 3), &next, 16),
			.inode = strtoull(skip_fields(line, 4), NULL, 10),
			.protection = (permissions[0] == 'r' ? PROT_READ : 0) |
				      (permissions[1] == 'w' ? PROT_WRITE : 0) |
				      (permissions[2] == 'x' ? PROT_EXEC : 0),
			.flags = permissions[3] == 's' ? MAP_SHARED : MAP_PRIVATE,
		};
		origin->minor = (uint32_t)strtoul(next + (*next == ':'), NULL, 16);
		return true;
	}
	return false;
}

static struct build_id read_build_id(pid_t pid, const char *path)
{
	char root[32];
	char inside[sizeof(root) + PATH_MAX];

	if (text_after(path, RECORDED_KERNEL))
		return build_id_of_kernel();
	if (text_equal(path, "[vdso]"))
		return build_id_of_vdso();
	if (path[0] != '/')
		return (struct build_id){ 0 };
	snprintf(root, sizeof(root), "/proc/%d/root", pid);
	snprintf(inside, sizeof(inside), "%s%s", root, path);
	return build_id_of_file(access(root, F_OK) == 0 ? inside : path);
}

struct recorded_id existing_build_id(const struct record *map)
{
	struct recorded_id recorded = { 0 };

	if (map->misc & PERF_RECORD_MISC_MMAP_DATA)
		return recorded;

	struct build_id id = read_build_id(map->task.pid, map->map.path);

	recorded.size = id.size;
	memcpy(recorded.bytes, id.bytes, id.size);
	return recorded;
}

/* False if the thread shows none, as a first thread does once it has ended before the others. */
static bool add_maps(const struct describer *describer, pid_t pid, pid_t tid)
{
	auto_free char *text = NULL;
	struct record record = { .kind = RECORD_MAP, .task = { pid, tid } };
	struct map_origin origin;

	if (host_read_all(&text, HOST_TASKS, "%d/task/%d/maps", pid, tid) <= 0)
		return false;
	for (char *rest = text; existing_next_map(&rest, describer->data_maps, &record, &origin);)
		encode_map(describer->out, describer->attr, &record, &origin);
	return true;
}

static void add_process(const struct describer *describer, pid_t pid)
{
	auto_vec struct ids tids = { 0 };

	host_list_ids(&tids, HOST_TASKS, "%d/task", pid);
	add_names(describer, pid, &tids);
	if (add_maps(describer, pid, pid))
		return;
	vec_for_each(tid, &tids)
		if (*tid != pid && add_maps(describer, pid, *tid))
			return;
}

static void add_processes(const struct describer *describer, const struct target *target)
{
	const struct target_spec *spec = target_spec(target);
	auto_vec struct ids pids = { 0 };

	if (target_kind(target) == TARGET_CPUS)
		host_list_ids(&pids, HOST_TASKS, ".");
	vec_for_each(pid, &spec->pids)
		describer->out->failed |= vec_push(&pids, task_process_of(*pid)) < 0;
	vec_for_each(tid, &spec->tids)
		describer->out->failed |= vec_push(&pids, task_process_of(*tid)) < 0;
	ids_sort(&pids);
	vec_for_each(pid, &pids)
		add_process(describer, *pid);
}

void existing_encode(const struct target *target, const struct recording *recording,
		     struct encoder *out)
{
	struct describer describer = { &recording->events.at[0].attr, out };
	bool samples_kernel = false;

	vec_for_each(event, &recording->events) {
		samples_kernel |= !event->attr.exclude_kernel;
		describer.data_maps |= event->attr.mmap_data;
	}
	if (samples_kernel)
		add_kernel(&describer);
	add_processes(&describer, target);
}
