#include "capture/sampling/known.h"

#include <zlib.h>

#include "base/clock.h"
#include "host/files.h"
#include "resolve/maps.h"

/* A new library is found at once if a sample is in it, and otherwise within this time. */
#define MAPS_LIFETIME_NS (50 * NS_PER_MS)

struct known_process {
	struct maps maps; /* in place of a module, each one's place tells its file and offset */
	uint64_t read_ns;
};

static uint64_t hash_text(const char *text)
{
	return crc32(1, (const Bytef *)text, (uInt)strlen(text));
}

static void read_maps(const struct known *known, struct known_process *process, struct task_id id,
		      uint64_t time, struct encoder *out)
{
	auto_free char *text = NULL;
	struct record record = { RECORD_MAP, .misc = PERF_RECORD_MISC_USER, .time = time,
				 .task = { id.pid, id.pid } };
	struct map_origin origin;

	process->read_ns = time;
	if (host_read_all(&text, HOST_TASKS, "%d/task/%d/maps", id.pid, id.tid) < 0)
		return;
	for (char *rest = text; existing_next_map(&rest, known->data_maps, &record, &origin);) {
		const struct record_map *map = &record.map;
		struct mapping now = { map->start, map->start + map->size,
				       hash_text(map->path) << 32 ^ map->offset };
		const struct mapping *before = maps_find(&process->maps, now.start);

		if (before && before->start == now.start && before->end == now.end &&
		    before->place == now.place)
			continue;
		out->failed |= maps_insert(&process->maps, &now) < 0;
		record.map.id = existing_build_id(&record);
		encode_map(out, known->attr, &record, &origin);
	}
}

void known_update(struct known *known, struct task_id id, const char *name, uint64_t ip,
		  uint64_t time, struct encoder *out)
{
	struct map_entry *entry = map_put(&known->processes, (uint64_t)id.pid);
	struct map_entry *told = map_put(&known->names, (uint64_t)id.tid);

	if (entry && !entry->pointer)
		entry->pointer = calloc(1, sizeof(struct known_process));
	if (!entry || !entry->pointer || !told) {
		out->failed = true;
		return;
	}

	struct known_process *process = entry->pointer;
	bool renamed = told->number != hash_text(name);

	told->number = hash_text(name);
	if (renamed)
		encode_record(out, known->attr,
			      &(struct record){ RECORD_NAME, .time = time,
						.task = { id.pid, id.tid }, .name = name });
	/* A new name is the only sign of an exec. */
	if ((renamed && id.tid == id.pid) || time - process->read_ns > MAPS_LIFETIME_NS ||
	    (ip && !maps_find(&process->maps, ip)))
		read_maps(known, process, id, time, out);
}

static void free_process(struct known_process *process)
{
	if (process)
		maps_free(&process->maps);
	free(process);
}

void known_forget(struct known *known, struct task_id id)
{
	map_remove(&known->names, (uint64_t)id.tid);
	if (id.tid != id.pid)
		return;
	free_process(map_pointer(&known->processes, (uint64_t)id.pid));
	map_remove(&known->processes, (uint64_t)id.pid);
}

void known_free(struct known *known)
{
	map_for_each(entry, &known->processes)
		free_process(entry->pointer);
	map_free(&known->processes);
	map_free(&known->names);
}
